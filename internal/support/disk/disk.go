// Package disk says what is at a path. It follows symbolic links, and takes a path that cannot be examined for a
// missing one; whoever goes on to open it gets the real error.
package disk

import "os"

// Exists reports whether anything is at the path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether a folder is at the path.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether something other than a folder is at the path.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
