package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const standardInput = "standard input"

// file is one file to read.
type file struct {
	name string
	// url is set for a download, whose name then leaves its credentials out.
	url string
	// relative is its path below the folder or glob that found it.
	relative string
	// named is set if the user asked for this very file.
	named bool
}

// findFiles expands a file, folder or glob. What exists is taken literally,
// so brackets in a folder's name are no pattern.
func findFiles(dir, pattern, skip string) ([]file, error) {
	if pattern == "-" {
		return []file{{name: standardInput, named: true}}, nil
	}
	if isURL(pattern) {
		return []file{{name: shownURL(pattern), url: pattern, named: true}}, nil
	}
	name := pattern
	if !filepath.IsAbs(pattern) {
		name = filepath.Join(dir, pattern)
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && !info.IsDir():
		return []file{{name: name, relative: filepath.Base(name), named: true}}, nil
	case err == nil:
		return glob(name, "**", skip)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	case !strings.ContainsAny(pattern, "*?[{"):
		return nil, fmt.Errorf("%s: there is no such file or folder; check the path", name)
	}
	base := filepath.Dir(name)
	for ; !isDir(base) && base != filepath.Dir(base); base = filepath.Dir(base) {
		continue
	}
	rest, err := filepath.Rel(base, name)
	if err != nil {
		return nil, err
	}
	return glob(base, filepath.ToSlash(rest), skip)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func glob(base, pattern, skip string) ([]file, error) {
	matches, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(),
		doublestar.WithNoHidden(), doublestar.WithNoFollow(), doublestar.WithCaseInsensitive())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(base, pattern), err)
	}
	var files []file
	for _, match := range matches {
		if name := filepath.Join(base, match); !isDir(name) && (skip == "" || filepath.Dir(name) != filepath.Clean(skip)) {
			files = append(files, file{name: name, relative: match})
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no file matches; check the path", filepath.Join(base, pattern))
	}
	return files, nil
}
