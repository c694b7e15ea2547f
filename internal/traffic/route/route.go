// Package route turns URL paths into templates, so that calls which differ only in ids, names, zones or regions
// fall under one contract: /v1/zones/fr-par-1/vms/17 becomes /v1/zones/{zone}/vms/{id}.
//
// It works in two passes. [Templater.Spelled] replaces the segments that are data by their spelling. Words that may
// be names, such as the "ann" of /users/ann, wait for [Templater.Learn], which sees what all the calls answered.
// Two recordings can still disagree, so [Overlapping] and [Siblings] list the routes that may be one.
//
// It assumes that a collection, named in the plural, comes before its member. The user's own routes always win.
package route

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// Templater makes templates. The zero value uses drift's own judgement.
type Templater struct {
	// Routes are the user's templates, which win wherever they match the start of a path.
	Routes []string
	// Secrets mark any segment that holds one as data.
	Secrets []string

	tree *Tree
}

// Indexed returns a templater that need not go through its routes for each URL.
func (t Templater) Indexed() Templater {
	if t.tree == nil {
		t.tree = &Tree{}
		for i, route := range t.Routes {
			t.tree.Add(Split(route), i)
		}
	}
	return t
}

// Spelled replaces each segment of an escaped URL path that is data by its
// spelling or its place. Learn decides the rest.
func (t Templater) Spelled(path string) string { return t.template(path, isData) }

// Template also takes any word after a collection for a name. It is for URLs
// that must be named without their answers.
func (t Templater) Template(path string) string { return t.template(path, isLikelyData) }

// segmentAt is a segment of a path, without its suffix.
type segmentAt struct {
	text string
	// before is the template of the segments before it, and path all segments as they were written.
	before, path []string
}

func (t Templater) template(path string, isParameter func(segmentAt) bool) string {
	segments := Split(path)
	template := t.fixedPrefix(segments)
	for _, segment := range segments[len(template):] {
		base, ending := cutSuffix(segment)
		// JSON in a URL has braces too, but also quotes.
		isTemplated := parameter().MatchString(segment) && !strings.Contains(segment, `"`)
		switch {
		case isTemplated:
		case t.holdsSecret(segment):
			segment = parameterAfter(template)
		case isParameter(segmentAt{text: base, before: template, path: segments}):
			segment = parameterAfter(template) + ending
		}
		template = append(template, segment)
	}
	return "/" + strings.Join(template, "/")
}

// PathOf returns the path of a URL, or of a template for one, with no white
// space in it. It takes any text, since recordings hold URLs that net/url refuses.
func PathOf(address string) string {
	address = strings.TrimSpace(address)
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	scheme, rest, absolute := strings.Cut(address, "://")
	if absolute && !strings.Contains(scheme, "/") {
		_, address, _ = strings.Cut(rest, "/")
	}
	return "/" + strings.Join(strings.Fields(strings.TrimPrefix(address, "/")), "%20")
}

func (t Templater) holdsSecret(segment string) bool {
	return slices.ContainsFunc(t.Secrets, func(secret string) bool { return strings.Contains(segment, secret) })
}

// fixedPrefix returns the user's route that covers most of segments, and of
// those the one with the fewest parameters.
func (t Templater) fixedPrefix(segments []string) []string {
	var best []string
	bestParameters := 0
	for _, i := range t.Indexed().tree.Prefixes(segments) {
		parts := Split(t.Routes[i])
		parameters := strings.Count(t.Routes[i], "{")
		isBetter := len(parts) > len(best) || len(parts) == len(best) && parameters < bestParameters
		if isBetter {
			best = parts
			bestParameters = parameters
		}
	}
	return best
}

// isData reports whether a segment is data by its spelling or its place.
func isData(s segmentAt) bool {
	previous := last(s.before, 1)
	atStart := previous == "" || previous == "api" || previous == "rest"
	switch {
	case s.text == "" || version().MatchString(s.text) || atStart && bareVersion().MatchString(s.text):
		return false
	case isGroup(s.path, len(s.before)):
		return false
	case naming.IsData(s.text) || numbered().MatchString(s.text) || strings.ContainsAny(s.text, "%@=("):
		return true
	case places[previous] != "" && !isPlural(s.text):
		return true
	case forges[previous]: // the owner, in /repos/OWNER/NAME
		isLast := len(s.path) == len(s.before)+1
		return !isLast && !keywords.In(s.text) || CouldBeName(s.text)
	case forges[last(s.before, 2)] && schema.IsParameter(previous): // the name, unless an id has addressed it already
		followsID := naming.IsData(s.path[len(s.before)-1])
		return !followsID || CouldBeName(s.text)
	}
	return false
}

func isLikelyData(s segmentAt) bool {
	return isData(s) || namesCollection(last(s.before, 1)) && CouldBeName(s.text)
}

// WithoutNames returns a route with a parameter in the place of each segment that is a name.
func WithoutNames(route string, isName func(segment string) bool) string {
	segments := Split(route)
	for i, segment := range segments {
		if isName(segment) && !isGroup(segments, i) {
			segments[i] = parameterAfter(segments[:i])
		}
	}
	return "/" + strings.Join(segments, "/")
}
