package pulumi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/lazy"
)

// pathStep matches one step of a property path, such as tags["team"] or rules[0].port.
var pathStep = lazy.Regexp(`\["((?:[^"\\]|\\.)*)"\]|([^.\[\]]+)`)

func stepsOf(path string) provider.Steps {
	var steps provider.Steps
	for _, match := range pathStep().FindAllStringSubmatch(path, -1) {
		steps = append(steps, strings.ReplaceAll(match[1], `\"`, `"`)+match[2])
	}
	return steps
}

func stepsOfAll(paths []string) []provider.Steps {
	var all []provider.Steps
	for _, path := range paths {
		all = append(all, stepsOf(path))
	}
	return all
}

// spellPaths is the reverse of stepsOfAll.
func spellPaths(all []provider.Steps) []string {
	var paths []string
	for _, steps := range all {
		var path strings.Builder
		for _, step := range steps {
			_, err := strconv.Atoi(step)
			switch {
			case err == nil:
				path.WriteString("[" + step + "]")
			case strings.ContainsAny(step, `.[]"`):
				path.WriteString(`["` + strings.ReplaceAll(step, `"`, `\"`) + `"]`)
			default:
				path.WriteString("." + step)
			}
		}
		paths = append(paths, strings.TrimPrefix(path.String(), "."))
	}
	return paths
}

// covers reports whether a pattern, in which * is any step, leads to a path or into it.
func covers(pattern, path provider.Steps) bool {
	for i := range min(len(pattern), len(path)) {
		if pattern[i] != "*" && pattern[i] != path[i] {
			return false
		}
	}
	return true
}

// withOldAt returns a value that has the old one at a path, as ignoreChanges has the engine do.
func withOldAt(path provider.Steps, old, value any) any {
	if len(path) == 0 {
		return old
	}
	switch v := value.(type) {
	case properties:
		olds, _ := old.(properties)
		merged := with(v, nil)
		for key := range with(v, olds) {
			if !covers(path, provider.Steps{key}) {
				continue
			}
			merged[key] = withOldAt(path[1:], olds[key], v[key])
			if merged[key] == nil {
				delete(merged, key)
			}
		}
		return merged
	case []any:
		olds, _ := old.([]any)
		merged := slices.Clone(v)
		for i := range min(len(v), len(olds)) {
			if covers(path, provider.Steps{strconv.Itoa(i)}) {
				merged[i] = withOldAt(path[1:], olds[i], v[i])
			}
		}
		return merged
	}
	return value
}
