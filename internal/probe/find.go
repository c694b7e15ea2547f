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
// folder of snapshots. links are the linked folders that a pattern reached, and did not enter.
func Find(dir string, patterns []string, snapshots string) (files []File, links []string, errs []error) {
	search := search{snapshots: snapshots}
	for _, pattern := range patterns {
		found, err := search.findFiles(dir, pattern)
		if err != nil {
			errs = append(errs, finding.About(finding.FileSubject, pattern, err))
		}
		files = append(files, found...)
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	files = slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name && a.url == b.url })
	return files, search.unread(files), errs
}

// search is one run of Find.
type search struct {
	snapshots string
	// links are the linked folders that globs have passed by. A glob does not enter one,
	// since a link can lead in a circle, or out to the whole disk.
	links []string
}

func globOptions() []doublestar.GlobOption {
	return []doublestar.GlobOption{doublestar.WithNoHidden(), doublestar.WithNoFollow(), doublestar.WithCaseInsensitive()}
}

// findFiles expands a file, folder or glob. What exists is taken literally,
// so brackets in a folder's name are no pattern.
func (s *search) findFiles(dir, pattern string) ([]File, error) {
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
		return s.glob(name, "**")
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	case !strings.ContainsAny(pattern, "*?[{"):
		return nil, fmt.Errorf("%s: there is no such file or folder; check the path", name)
	}
	base := filepath.Dir(name)
	for !disk.IsDir(base) && base != filepath.Dir(base) {
		base = filepath.Dir(base)
	}
	rest, err := filepath.Rel(base, name)
	if err != nil {
		return nil, err
	}
	return s.glob(base, filepath.ToSlash(rest))
}

func (s *search) glob(base, pattern string) ([]File, error) {
	s.noteLinks(base, pattern)
	options := append(globOptions(), doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	matches, err := doublestar.Glob(os.DirFS(base), pattern, options...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(base, pattern), err)
	}
	var files []File
	for _, match := range matches {
		name := filepath.Join(base, match)
		if !disk.IsDir(name) && !s.isSnapshot(name) {
			files = append(files, File{Name: name, Relative: match, root: base})
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no file matches; check the path", filepath.Join(base, pattern))
	}
	return files, nil
}

// isSnapshot reports whether a file lies in the folder of snapshots, or is a part of a split snapshot there.
func (s *search) isSnapshot(name string) bool {
	if s.snapshots == "" {
		return false
	}
	dir := filepath.Dir(name)
	snapshots := filepath.Clean(s.snapshots)
	return dir == snapshots || filepath.Dir(dir) == snapshots && snapshot.IsStored(name)
}

// skippedFolders hold other people's files.
var skippedFolders = []string{"vendor", "node_modules"}

func isSkipped(folder string) bool {
	return strings.HasPrefix(folder, ".") || slices.Contains(skippedFolders, folder)
}

// Walk visits a repository's own files below dir.
func Walk(dir string, visit func(name string)) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(relative string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && relative != "." && isSkipped(entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			visit(filepath.Join(dir, relative))
		}
		return nil
	})
}
