package bind

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic/route"
)

// template is the segments of a route, from a contract or from the code. Each parameter or hole is a wildcard.
//
// route.Fits compares two whole routes. The code's template is often only a piece of one, since the client adds
// a base URL and other code may add more. So these count the segments that match, and compare pieces.
type template []string

const wildcard = "{}"

var (
	// variable matches a segment with a hole, a {name}, a verb of Sprintf or a :name.
	variable = lazy.Regexp(`[\x00{%]|^:`)
	// baseURL matches what stands for the client's base at the start of a URL.
	baseURL = lazy.Regexp(`^(?:\x00|%[sv]|\{\{\w+\}\})+`)
)

func templateOf(text string) template {
	const shortestWord = 3 // before a hole, anything shorter is the prefix of an id, as in "i-%s"
	segments := route.Split(strings.TrimSuffix(route.PathOf(text), ".json"))
	for i, segment := range segments {
		if i == 0 {
			segment = baseURL().ReplaceAllString(segment, "")
		}
		// A hole right after the last word is a query, as in "servers%s".
		word := strings.TrimSuffix(strings.TrimSuffix(segment, urltext.Hole), "%s")
		if i == len(segments)-1 && len(word) >= shortestWord {
			segment = word
		}
		if segment == "" || variable().MatchString(segment) {
			segment = wildcard
		}
		segments[i] = segment
	}
	return segments
}

func (t template) literals() []string { return slices.DeleteFunc(slices.Clone(t), schema.IsParameter) }

// matchEnd counts the fixed segments in which t ends seen, and is 0 if it does not end it.
// "servers/{}" matches "/v1/servers/{}" in one.
func (t template) matchEnd(seen template) (matching int) {
	for len(t) > 0 && t[0] == wildcard {
		t = t[1:]
	}
	if len(t) > len(seen) {
		return 0
	}
	for i, segment := range seen[len(seen)-len(t):] {
		switch {
		case t[i] == wildcard && (segment == wildcard || route.CouldBeName(segment)):
		case segment == wildcard && route.CouldBeName(t[i]): // an id that the code spells out
		case strings.EqualFold(t[i], segment):
			matching++
		default:
			return 0
		}
	}
	return matching
}

// matchAround is above 0 if t has word in it and is a piece of seen. It is higher
// the more of seen it spells, and highest if it ends where that does.
func (t template) matchAround(seen template, word string) (best int) {
	if !slices.Contains(t, word) {
		return 0
	}
	if matching := t.matchEnd(seen); matching > 0 && len(t) > 1 {
		return scoreAtEnd(matching)
	}
	for t[len(t)-1] == wildcard {
		t = t[:len(t)-1]
	}
	for end := range seen {
		best = max(best, t.matchEnd(seen[:end+1]))
	}
	return best
}

// scoreAtEnd ranks a piece that ends a route above a piece from its middle that has as many fixed segments.
func scoreAtEnd(matching int) int { return 2 * (matching + 1) }

// matchesEarlierPart reports whether t ends before seen does. Code that was not followed may add the rest.
func (t template) matchesEarlierPart(seen template) bool {
	for end := range seen {
		if t.matchEnd(seen[:end]) > 0 {
			return true
		}
	}
	return false
}

// allows reports whether t ends seen, with any word in its wildcards. One fixed segment is too few to tell.
func (t template) allows(seen template) bool {
	if len(t.literals()) < 2 || len(t) > len(seen) {
		return false
	}
	fits := func(want, got string) bool { return want == wildcard || want == got }
	return slices.EqualFunc(t, seen[len(seen)-len(t):], fits)
}
