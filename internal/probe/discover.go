package probe

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
)

// skippedFolders hold other people's files.
var skippedFolders = []string{"vendor", "node_modules"}

// Found is a file of a known format.
type Found struct {
	Path   string
	Format document.Name
}

// Discover lists the files below dir that are in one of the formats, by their content.
func Discover(dir string, formats ...document.Name) ([]Found, error) {
	var found []Found
	err := Walk(dir, func(name string) {
		if !dataExtension.MatchString(name) {
			return
		}
		if is := formatOf(name); slices.Contains(formats, is) {
			found = append(found, Found{name, is})
		}
	})
	return found, err
}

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

func formatOf(name string) document.Name {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	return format.Identify(file)
}

// ReadAll reads files that were discovered.
func (r *Runner) ReadAll(ctx context.Context, found []Found) Observation {
	var names []string
	for _, each := range found {
		names = append(names, filepath.Clean(each.Path))
	}
	options := r.config.Options(nil)
	seen := r.files(ctx, ".", names, options, "")
	seen.settle(options.Inference)
	return seen
}
