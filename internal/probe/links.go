package probe

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
)

// noteLinks looks for linked folders wherever the pattern would enter a folder.
func (s *search) noteLinks(base, pattern string) {
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		folders := strings.Join(segments[:i+1], "/")
		if segment == "**" {
			folders += "/*"
		} else if i == len(segments)-1 {
			break
		}
		// The search for the files reports any error.
		_ = doublestar.GlobWalk(os.DirFS(base), folders, func(match string, entry fs.DirEntry) error {
			name := filepath.Join(base, match)
			if entry.Type()&fs.ModeSymlink != 0 && disk.IsDir(name) {
				s.links = append(s.links, name)
			}
			return nil
		}, globOptions()...)
	}
}

// unread returns the links to folders that none of the files is from.
func (s *search) unread(files []File) []string {
	if len(s.links) == 0 {
		return nil
	}
	folders := map[string]bool{}
	for _, f := range files {
		folders[filepath.Dir(f.Name)] = true
	}
	read := map[string]bool{}
	for folder := range folders {
		for folder = resolved(folder); !read[folder]; folder = filepath.Dir(folder) {
			read[folder] = true
		}
	}
	return slices.DeleteFunc(collect.SortedUnion(s.links), func(link string) bool { return read[resolved(link)] })
}

// resolved returns an absolute path with its links followed, as far as that can be done.
func resolved(name string) string {
	absolute, _ := filepath.Abs(name) // fails only without a working folder
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return absolute
	}
	return target
}
