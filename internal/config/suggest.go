package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/drift/drift/internal/support/stream"
)

// Suggest offers the candidate that word is most likely a typo of, or else the fallback advice.
func Suggest(word string, candidates []string, fallback string) string {
	const longWord = 6 // from this length on a word may have two wrong letters, and below it one
	mostEdits := 1
	if len(word) >= longWord {
		mostEdits = 2
	}
	advice := fallback
	for _, candidate := range candidates {
		edits := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if strings.Contains(candidate, word) {
			edits = min(edits, 2) // as with "webhook" for "webhook_url"
		}
		if edits <= mostEdits {
			advice = fmt.Sprintf("use %q", candidate)
			mostEdits = edits - 1
		}
	}
	return advice
}

// refuseUnknownKey quotes a key only up to a colon or equals sign. What follows is a value, and may be a secret.
func (d *decoder) refuseUnknownKey(member stream.Member, at position) {
	key, _, runsIntoValue := strings.Cut(member.Key.Value, ":")
	if runsIntoValue {
		d.fail(member.Key, at, "the key %q runs into its value; put a space after the colon", key)
		return
	}
	d.fail(member.Key, at, "unknown key %q; %s", strings.SplitAfter(key, "=")[0], d.advise(member.Name))
}

// advise says what to write instead of an unknown key.
func (d *decoder) advise(key string) string {
	known := slices.Sorted(maps.Keys(keysOf(d.owners[len(d.owners)-1])))
	if len(d.owners) > 1 {
		if _, above := keysOf(d.owners[len(d.owners)-2])[key]; above {
			return "it belongs one level up, so indent it less"
		}
	}
	return Suggest(key, known, "the keys here are "+strings.Join(known, ", "))
}
