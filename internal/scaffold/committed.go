package scaffold

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/pulumi"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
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
func (p *plan) addCommitted(ctx context.Context, r *repository, found []observe.Found) (recorded recordings) {
	const mostProbes = 4
	tapes := map[string][]observe.Found{}
	schemas := map[string][]observe.Found{}
	for _, file := range found {
		if dir := filepath.Dir(file.Path); isRecording(file) {
			tapes[dir] = append(tapes[dir], file)
		} else if !isFixture(file.Path) {
			schemas[strings.TrimSuffix(file.Path, filepath.Ext(file.Path))] = []observe.Found{file}
		}
	}
	if len(tapes) > mostProbes {
		tapes = regroup(tapes, func(observe.Found) string { return "" })
	}
	if len(schemas) > mostProbes {
		schemas = regroup(schemas, func(file observe.Found) string { return string(file.Format) })
	}
	for _, groups := range []map[string][]observe.Found{tapes, schemas} {
		for _, key := range slices.Sorted(maps.Keys(groups)) {
			files := groups[key]
			planned := filesProbe{Name: p.name(key, "recordings"), what: phrase.Plural(len(files), string(files[0].Format)+" file")}
			r.progress("reading " + planned.what)
			switch seen := r.observer.ReadAll(ctx, files); {
			case len(seen.Errors) > 0:
				planned.Off = seen.Errors[0].Error()
			case len(seen.Sets) != 1 || !seen.Sets[0].HasTree():
				planned.Off = "none of its responses is JSON or XML"
			case isRecording(files[0]):
				recorded = append(recorded, recording{seen.Sets[0], files})
			}
			planned.Files = patterns(files)
			p.Committed = append(p.Committed, planned)
		}
	}
	return recorded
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

// patterns names the files by as few globs as take in no others, so that later ones count too.
func patterns(files []observe.Found) (globs []string) {
	if len(files) == 1 && !isRecording(files[0]) {
		return []string{literal(filepath.ToSlash(files[0].Path))}
	}
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[filepath.ToSlash(file.Path)] = true
	}
	covered := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if covered[name] {
			continue
		}
		best := name
		most := []string{name}
		for _, glob := range globsFor(name) {
			found, _, _ := probe.Find(".", []string{glob}, "") // a glob that fails is not taken
			var matches []string
			for _, f := range found {
				matches = append(matches, filepath.ToSlash(f.Name))
			}
			if !slices.ContainsFunc(matches, func(match string) bool { return !wanted[match] }) && (len(matches) > len(most) || len(matches) == 1 && best == name) {
				best = glob
				most = matches
			}
		}
		for _, match := range most {
			covered[match] = true
		}
		globs = append(globs, literal(best))
	}
	return globs
}

// globsFor has a wildcard in the file's own name, and then also in the name of one folder, the narrowest first.
func globsFor(name string) (globs []string) {
	dir, base := path.Split(name)
	folders := strings.Split(dir, "/")
	for wild := len(folders) - 1; wild >= 0; wild-- {
		spelled := slices.Clone(folders)
		if wild < len(folders)-1 {
			spelled[wild] = "*"
		}
		// The ending may have two parts, as .cassette.yaml has.
		for _, ending := range slices.Compact([]string{base[max(0, strings.Index(base, ".")):], path.Ext(base)}) {
			globs = append(globs, strings.Join(spelled, "/")+"*"+ending)
		}
	}
	return globs
}
