package observe

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/graphql"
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
	options := o.Config.Options(nil)
	seen := o.files(ctx, ".", names, options, "")
	seen.finish(options)
	return seen
}

// readModels reads the published models that were found in a checkout, each as a set that names its file. Nobody
// asked for these by name, so one that cannot be read is only noted. The files of SDL are one schema.
func (o *Observer) readModels(ctx context.Context, dir string, found []Found) (models Observation) {
	var groups [][]Found
	var sdl []Found
	for _, each := range found {
		if each.Format == graphql.Format.Name {
			sdl = append(sdl, each)
		} else {
			groups = append(groups, []Found{each})
		}
	}
	if len(sdl) > 0 {
		groups = append(groups, sdl)
	}
	for _, group := range groups {
		seen := o.ReadAll(ctx, group)
		for _, err := range seen.Errors {
			if !errors.Is(err, errOnlyOperations) {
				models.Notices = append(models.Notices, "a model in the source was not used: "+err.Error())
			}
		}
		if len(seen.Errors) > 0 || len(seen.Sets) == 0 {
			continue
		}
		seen.Sets[0].File = filepath.Clean(group[0].Path)
		if len(group) > 1 {
			seen.Sets[0].File = "the GraphQL schema in " + filepath.Clean(dir)
		}
		models.Sets = append(models.Sets, seen.Sets[0])
	}
	return models
}
