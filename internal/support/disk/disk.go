// Package disk says what is at a path. It follows symbolic links, and takes a path that cannot be examined for a
// missing one; whoever goes on to open it gets the real error.
package disk

import (
	"os"
	"path/filepath"
	"strings"
)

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

// Resolve returns the path that a setting names, as a program in dir would take it. ~ is the user's home.
func Resolve(dir, name string) string {
	if rest, isInHome := strings.CutPrefix(name, "~/"); isInHome {
		home, _ := os.UserHomeDir() // without one, the file is not found
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	absolute, _ := filepath.Abs(filepath.Join(dir, name)) // fails only without a working folder
	return absolute
}

// Shortest names a file from the working folder, if it lies below that.
func Shortest(name string) string {
	relative, err := filepath.Rel(Resolve(".", "."), Resolve(".", name))
	if err != nil || !filepath.IsLocal(relative) {
		return name
	}
	return relative
}

// ReadSmall returns the content of a regular file of the size of some settings, and nothing for any other name.
func ReadSmall(name string) []byte {
	const largest = 4 << 20
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	content, _ := os.ReadFile(name) // whoever needs it reports that
	return content
}
