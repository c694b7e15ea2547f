package bind

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/support/collect"
)

// ByRequest reports whether the contract is known to be the answer to this very call, and not only to look like it.
func (t Tie) ByRequest() bool { return t.Strength >= Likely && t.match > maybe }

// Allows reports whether a template of the call fits an endpoint, whatever stands in its holes.
// That alone is too little for a tie, since a word there may belong to another route.
func (r *Response) Allows(endpoint schema.Call) bool {
	seen := segmentsOf(endpoint.Route)
	return (len(r.methods) == 0 || slices.Contains(r.methods, endpoint.Method)) && slices.ContainsFunc(r.routes, func(template []string) bool {
		return len(literalsOf(template)) > 1 && len(template) <= len(seen) &&
			slices.EqualFunc(template, seen[len(seen)-len(template):], func(want, got string) bool { return want == "" || want == got })
	})
}

// Request spells the method and the most telling URL template of the call. It is empty if no such template is known.
func (r *Response) Request() string {
	best, most := "", 0
	for _, text := range slices.Sorted(slices.Values(r.texts)) {
		if !urltext.IsRoute(text) {
			continue
		}
		if count := len(literalsOf(segmentsOf(text))); count > most {
			best = text
			most = count
		}
	}
	if best == "" {
		return ""
	}
	// A query may hold a value, and is no part of a contract's name.
	best, _, _ = strings.Cut(strings.ReplaceAll(best, urltext.Hole, "{}"), "?")
	methods := collect.SortedUnion(r.methods)
	return strings.TrimSpace(strings.Join(methods, "|") + " " + best)
}
