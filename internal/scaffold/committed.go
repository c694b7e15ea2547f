package scaffold

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/pulumi"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/support/phrase"
)

// filesProbe is committed files, which change only when somebody commits.
type filesProbe struct {
	Name  string
	Files []string
	// Off says why the probe is switched off, if it is.
	Off string

	what string
}

func committedFormats() []document.Name {
	return append(format.Models(), vcr.Format.Name, har.Format.Name, pulumi.Format.Name)
}

func isRecording(file observe.Found) bool {
	return file.Format == vcr.Format.Name || file.Format == har.Format.Name
}

// addCommitted gives each folder of recordings a probe, and each schema, unless that makes too many to read.
func (p *proposal) addCommitted(ctx context.Context, r *repository, found []observe.Found) {
	const mostProbes = 4
	recordings := map[string][]observe.Found{}
	schemas := map[string][]observe.Found{}
	for _, file := range found {
		if isRecording(file) {
			dir := filepath.Dir(file.Path)
			recordings[dir] = append(recordings[dir], file)
		} else if !isFixture(file.Path) {
			schemas[strings.TrimSuffix(file.Path, filepath.Ext(file.Path))] = []observe.Found{file}
		}
	}
	if len(recordings) > mostProbes {
		recordings = regroup(recordings, func(observe.Found) string { return "" })
	}
	if len(schemas) > mostProbes {
		schemas = regroup(schemas, func(file observe.Found) string { return string(file.Format) })
	}
	for _, groups := range []map[string][]observe.Found{recordings, schemas} {
		for _, key := range slices.Sorted(maps.Keys(groups)) {
			p.addFiles(ctx, r, key, groups[key])
		}
	}
}

// addFiles adds one probe, which is off if its files do not read.
func (p *proposal) addFiles(ctx context.Context, r *repository, name string, files []observe.Found) {
	proposed := filesProbe{
		Name:  p.name(name, "recordings"),
		Files: patterns(files),
		what:  phrase.Plural(len(files), string(files[0].Format)+" file"),
	}
	r.progress("reading " + proposed.what)
	seen := r.observer.ReadAll(ctx, files)
	switch {
	case len(seen.Errors) > 0:
		proposed.Off = seen.Errors[0].Error()
	case len(seen.Sets) != 1 || !seen.Sets[0].HasTree():
		proposed.Off = "none of its responses is JSON or XML"
	}
	p.Committed = append(p.Committed, proposed)
}

func regroup(groups map[string][]observe.Found, key func(observe.Found) string) map[string][]observe.Found {
	joined := map[string][]observe.Found{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		for _, file := range groups[name] {
			joined[key(file)] = append(joined[key(file)], file)
		}
	}
	return joined
}
