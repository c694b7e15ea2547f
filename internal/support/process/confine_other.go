//go:build !linux

package process

// Confined only runs start, since no other system lets a program restrict the connections of its children.
func Confined(_ []int, start func() error) error { return start() }
