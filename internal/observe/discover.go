package observe

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
)

// Found is a file of a known format.
type Found struct {
	Path   string
	Format document.Name
}

// Discover lists the files below dir that are in one of the formats, by their content.
func Discover(dir string, formats ...document.Name) ([]Found, error) {
	var found []Found
	err := probe.Walk(dir, func(name string) {
		if !probe.IsDataFile(name) {
			return
		}
		if is := FormatOf(name); slices.Contains(formats, is) {
			found = append(found, Found{name, is})
		}
	})
	return found, err
}

// FormatOf names a file's format, and is empty if it has none.
func FormatOf(name string) document.Name {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	return format.Identify(file)
}

// ReadAll reads files that were discovered.
func (o *Observer) ReadAll(ctx context.Context, found []Found) Observation {
	var names []string
	for _, each := range found {
		names = append(names, filepath.Clean(each.Path))
	}
	options := o.config.Options(nil)
	seen := o.files(ctx, ".", names, options, "")
	seen.settle(options)
	return seen
}
