//go:build !linux

package process

import "context"

// Offline is only Command, since no other system gives a program a network of its own.
func Offline(ctx context.Context, env Environment, name string, args ...string) *Group {
	return Command(ctx, env, name, args...)
}
