// Package route turns URL paths into templates, so that calls which differ
// only in ids, names, zones or regions fall under one contract.
package route

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

var (
	// keywords follow a collection without naming one of its members.
	keywords = naming.NewWordList(`search list find query filter lookup me self my current default latest all any
		count total detail summary info status health config configuration schema metadata usage quota history
		create new update delete get set batch bulk import export validate verify check sync refresh action
		availability available active public private global admin api rest graphql rpc token auth login logout
		compatibility stream feed preview recent top type billing pricing`)
	// uncountable words end in s without naming a collection.
	uncountable = naming.NewWordList(`status settings stats statistics analytics metrics apis dns aws tls https
		access address kubernetes preferences ops devops options compute services actions`)
	// forges address a repository by two names, its owner's and its own.
	forges = naming.NewWordList(`repos repositories`)
	places = map[string]string{"zones": "{zone}", "regions": "{region}", "locations": "{location}"}

	version     = regexp.MustCompile(`^(?i)(?:v\d{1,3}(?:[._]\d+)*(?:[a-z]+\d*){0,2}|v?\d{4}-?\d\d-?\d\d(?:-?(?:preview|beta))|v\d{4}-?\d\d-?\d\d|beta|alpha)$`)
	bareVersion = regexp.MustCompile(`^(?:\d(?:\.\d+)?|\d{4}-\d\d(?:-\d\d)?)$`)
	numbered    = regexp.MustCompile(`[-_.]\d|^\d`)
	// suffix is a file extension or a custom verb, which belongs to the route.
	suffix    = regexp.MustCompile(`(?:\.(?:json|xml|ya?ml|txt|csv)|:[a-z][A-Za-z]+)$`)
	parameter = regexp.MustCompile(`\{[^{}/]*\}`)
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
func (t Templater) Spelled(path string) string { return t.template(path, false) }

// Template also takes any word after a collection for a name. It is for URLs
// that must be named without their answers.
func (t Templater) Template(path string) string { return t.template(path, true) }

func (t Templater) template(path string, guess bool) string {
	segments := Split(path)
	template := t.fixedPrefix(segments)
	for _, segment := range segments[len(template):] {
		base, ending := cutSuffix(segment)
		switch {
		case parameter.MatchString(segment) && !strings.Contains(segment, `"`):
		case t.holdsSecret(segment):
			segment = parameterAfter(template)
		case isData(template, base, segments) || guess && namesCollection(last(template, 1)) && CouldBeName(base):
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
	if scheme, rest, absolute := strings.Cut(address, "://"); absolute && !strings.Contains(scheme, "/") {
		_, address, _ = strings.Cut(rest, "/")
	}
	return "/" + strings.Join(strings.Fields(strings.TrimPrefix(address, "/")), "%20")
}

// Split returns the segments of a path.
func Split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func cutSuffix(segment string) (base, ending string) {
	ending = suffix.FindString(segment)
	return strings.TrimSuffix(segment, ending), ending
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
		if len(parts) > len(best) || len(parts) == len(best) && parameters < bestParameters {
			best = parts
			bestParameters = parameters
		}
	}
	return best
}

func isData(prefix []string, segment string, all []string) bool {
	previous := last(prefix, 1)
	atStart := previous == "" || previous == "api" || previous == "rest"
	switch {
	case segment == "" || version.MatchString(segment) || atStart && bareVersion.MatchString(segment):
		return false
	case naming.IsData(segment) || numbered.MatchString(segment) || strings.ContainsAny(segment, "%@=("):
		return true
	case places[previous] != "" && !isPlural(segment):
		return true
	case forges[previous]:
		return !keywords.In(segment) && len(all) > len(prefix)+1 || CouldBeName(segment)
	case forges[last(prefix, 2)] && schema.IsParameter(previous):
		return !naming.IsData(all[len(prefix)-1]) || CouldBeName(segment)
	}
	return false
}

func namesCollection(segment string) bool {
	return isPlural(segment) && !uncountable[strings.ToLower(segment)]
}

// CouldBeName reports whether a segment might name one member of a collection.
func CouldBeName(segment string) bool {
	return !isPlural(segment) && !IsKeyword(segment)
}

// IsKeyword reports whether a segment is one that routes, not users, choose.
func IsKeyword(segment string) bool {
	words := naming.Words(segment)
	return len(words) == 0 || version.MatchString(segment) || !slices.ContainsFunc(words, func(word string) bool { return !keywords[word] })
}

func isPlural(segment string) bool {
	return strings.HasSuffix(segment, "s") && !strings.HasSuffix(segment, "ss") && !schema.IsParameter(segment)
}

func last(segments []string, n int) string {
	if len(segments) < n {
		return ""
	}
	return segments[len(segments)-n]
}

// parameterAfter names a parameter by its place alone, so that an id and a
// name in the same place give the same template.
func parameterAfter(prefix []string) string {
	if name := places[last(prefix, 1)]; name != "" {
		return name
	}
	return "{id}"
}

// WithoutNames returns a route with a parameter in the place of each segment that is a name.
func WithoutNames(route string, isName func(segment string) bool) string {
	segments := Split(route)
	for i, segment := range segments {
		if isName(segment) {
			segments[i] = parameterAfter(segments[:i])
		}
	}
	return "/" + strings.Join(segments, "/")
}
