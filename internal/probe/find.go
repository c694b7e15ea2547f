package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/disk"
)

// Find lists, in order and once each, the files that patterns name, leaving out the
// folder skip. links are the linked folders that a pattern reached, and did not enter.
func Find(dir string, patterns []string, skip string) (files []File, links []string, errs []error) {
	var search search
	for _, pattern := range patterns {
		found, err := search.findFiles(dir, pattern, skip)
		if err != nil {
			errs = append(errs, finding.About(finding.FileSubject, pattern, err))
		}
		files = append(files, found...)
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	files = slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name && a.url == b.url })
	return files, search.unread(files), errs
}

// findFiles expands a file, folder or glob. What exists is taken literally,
// so brackets in a folder's name are no pattern.
func (s *search) findFiles(dir, pattern, skip string) ([]File, error) {
	if pattern == "-" {
		return []File{Named(pattern)}, nil
	}
	if IsURL(pattern) {
		return []File{{Name: shownURL(pattern), url: pattern, Named: true}}, nil
	}
	name := pattern
	if !filepath.IsAbs(pattern) {
		name = filepath.Join(dir, pattern)
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && !info.IsDir():
		return []File{Named(name)}, nil
	case err == nil:
		return s.glob(name, "**", skip)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	case !strings.ContainsAny(pattern, "*?[{"):
		return nil, fmt.Errorf("%s: there is no such file or folder; check the path", name)
	}
	base := filepath.Dir(name)
	for ; !disk.IsDir(base) && base != filepath.Dir(base); base = filepath.Dir(base) {
		continue
	}
	rest, err := filepath.Rel(base, name)
	if err != nil {
		return nil, err
	}
	return s.glob(base, filepath.ToSlash(rest), skip)
}

func (s *search) glob(base, pattern, skip string) ([]File, error) {
	s.noteLinks(base, pattern)
	matches, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(),
		doublestar.WithNoHidden(), doublestar.WithNoFollow(), doublestar.WithCaseInsensitive())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(base, pattern), err)
	}
	var files []File
	for _, match := range matches {
		if name := filepath.Join(base, match); !disk.IsDir(name) && !isIn(name, skip) {
			files = append(files, File{Name: name, Relative: match, root: base})
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no file matches; check the path", filepath.Join(base, pattern))
	}
	return files, nil
}

// isIn reports whether a file lies in the folder of snapshots, or is a part of one there.
func isIn(name, snapshots string) bool {
	dir := filepath.Dir(name)
	return snapshots != "" && (dir == filepath.Clean(snapshots) || filepath.Dir(dir) == filepath.Clean(snapshots) && snapshot.IsStored(name))
}

// skippedFolders hold other people's files.
var skippedFolders = []string{"vendor", "node_modules"}

// Walk visits a repository's own files below dir.
func Walk(dir string, visit func(name string)) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(relative string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && relative != "." && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(skippedFolders, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular():
			visit(filepath.Join(dir, relative))
		}
		return nil
	})
}
