package scaffold

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
)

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
		glob, matches := widestGlob(name, wanted)
		for _, match := range matches {
			covered[match] = true
		}
		globs = append(globs, literal(glob))
	}
	return globs
}

// widestGlob returns the glob that matches a file and the most other wanted ones, and nothing else. If every glob
// matches too much, it returns the file's own name.
func widestGlob(name string, wanted map[string]bool) (widest string, most []string) {
	for _, glob := range globsFor(name) {
		found, _, _ := probe.Find(".", []string{glob}, "") // a glob that fails is not taken
		var matches []string
		for _, file := range found {
			matches = append(matches, filepath.ToSlash(file.Name))
		}
		takesInOthers := slices.ContainsFunc(matches, func(match string) bool { return !wanted[match] })
		if !takesInOthers && len(matches) > len(most) {
			widest = glob
			most = matches
		}
	}
	if len(most) == 0 {
		return name, []string{name}
	}
	return widest, most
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
