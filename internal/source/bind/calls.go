package bind

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/source/flow"
)

// ByRequest reports whether the contract is known to be the answer to this very call, and not only to look like it.
func (t Tie) ByRequest() bool { return t.Strength >= Likely && t.match > maybe }

// Request spells the method and the most telling URL template of the call. It is empty if no such template is known.
func (r *Response) Request() string {
	best, most := "", 0
	for _, text := range slices.Sorted(slices.Values(r.texts)) {
		if !flow.IsRoute(text) {
			continue
		}
		if count := len(literalsOf(segmentsOf(text))); count > most {
			best, most = text, count
		}
	}
	if best == "" {
		return ""
	}
	// A query may hold a value, and is no part of a contract's name.
	best, _, _ = strings.Cut(strings.ReplaceAll(best, flow.Hole, "{}"), "?")
	methods := slices.Compact(slices.Sorted(slices.Values(r.methods)))
	return strings.TrimSpace(strings.Join(methods, "|") + " " + best)
}
