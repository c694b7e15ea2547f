package diff

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

const (
	// mostRenamePairs bounds the work for one object. Past it, keys are reported as removed and added.
	mostRenamePairs = 10_000
	// lettersPerEdit is how long a name must be for each letter that differs, as in colour and color.
	lettersPerEdit = 4
)

// findRenames gives the new name of each required field that went, where a new one has the same type. Their
// names must be alike, unless the shape is distinctive and nothing else came or went.
func findRenames(before, after *schema.Node, gone, fresh []string) map[string]string {
	if len(gone) == 0 || len(gone)*len(fresh) > mostRenamePairs {
		return nil
	}
	isOnlyPair := len(gone) == 1 && len(fresh) == 1
	renames := map[string]string{}
	taken := map[string]bool{}
	for _, from := range gone {
		was := before.Fields[from]
		for _, to := range fresh {
			is := after.Fields[to]
			if taken[to] || !haveSameShape(was, is) {
				continue
			}
			if namesAlike(from, to) || isOnlyPair && isDistinctive(was, is) {
				renames[from] = to
				taken[to] = true
				break
			}
		}
	}
	return renames
}

func haveSameShape(was, is *schema.Node) bool {
	return was.Types.Kinds() == is.Types.Kinds() && was.Format == is.Format && !was.Optional && !is.Optional
}

// isDistinctive reports whether two values of one shape are unlikely to have it by chance.
func isDistinctive(was, is *schema.Node) bool {
	return was.Format.Specific() || len(was.Fields) > 0 && slices.Equal(was.FieldNames(), is.FieldNames())
}

func namesAlike(a, b string) bool {
	a = strings.Join(naming.Words(a), "")
	b = strings.Join(naming.Words(b), "")
	if a == "" || b == "" {
		return false
	}
	if strings.Contains(a, b) || strings.Contains(b, a) {
		return true
	}
	return levenshtein.ComputeDistance(a, b)*lettersPerEdit <= max(len(a), len(b))
}
