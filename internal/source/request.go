package source

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
)

// response is a decoded response, with what is known of its request.
type response struct {
	*flow.Origin
	routes  [][]string
	methods []string
	texts   []string
}

var (
	httpMethods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	notARoute   = regexp.MustCompile(`\s|^(?:application|text|multipart)/`)
	wildcard    = regexp.MustCompile(`[\x00{%]|^:`)
)

func isRoute(text string) bool {
	return strings.Contains(text, "/") && !notARoute.MatchString(text) && slices.ContainsFunc(segmentsOf(text), func(s string) bool { return s != "" })
}

// segmentsOf splits a URL or a template for one; a wildcard becomes "".
func segmentsOf(text string) []string {
	segments := route.Split(strings.TrimSuffix(route.PathOf(text), ".json"))
	for i, segment := range segments {
		if trimmed := strings.Trim(segment, flow.Hole); i == 0 && strings.HasPrefix(segment, flow.Hole) || i == len(segments)-1 && len(trimmed) > 2 && !strings.HasPrefix(segment, flow.Hole) {
			segment = trimmed // a base URL before it, or a query after it
		}
		if segments[i] = segment; wildcard.MatchString(segment) {
			segments[i] = ""
		}
	}
	return segments
}

func newResponse(origin *flow.Origin) *response {
	r := &response{Origin: origin, texts: origin.Texts(isRoute)}
	for _, text := range r.texts {
		if isRoute(text) {
			r.routes = append(r.routes, segmentsOf(text))
		} else if slices.Contains(httpMethods, text) {
			r.methods = append(r.methods, text)
		}
	}
	return r
}

// routeScore is above 0 if the request is for endpoint, 0 if it may be, and
// below if it is for something else.
func (r *response) routeScore(endpoint schema.Call) int {
	if endpoint.Operation != "" && slices.Contains(r.texts, endpoint.Operation[strings.LastIndex(endpoint.Operation, ".")+1:]) {
		return 100
	}
	seen := segmentsOf(endpoint.Route)
	literals := slices.DeleteFunc(slices.Clone(seen), func(s string) bool { return s == "" })
	if len(r.routes) == 0 || len(literals) == 0 {
		return 0
	}
	best := -1
	for _, template := range r.routes {
		if slices.Contains(template, literals[len(literals)-1]) {
			best = max(best, 0)
		}
		if score := matchEnd(template, seen); score > 0 && (len(r.methods) == 0 || slices.Contains(r.methods, endpoint.Method)) {
			best = max(best, score)
		}
	}
	return best
}

// matchEnd counts the literal segments in which template ends seen. What comes
// before is the client's base URL.
func matchEnd(template, seen []string) int {
	for len(template) > 0 && template[0] == "" {
		template = template[1:]
	}
	if len(template) > len(seen) {
		return 0
	}
	score := 0
	for i, segment := range seen[len(seen)-len(template):] {
		switch {
		case template[i] == "" && (segment == "" || route.CouldBeName(segment)):
		case segment == "" && route.CouldBeName(template[i]): // an id that the code spells out
		case strings.EqualFold(template[i], segment):
			score++
		default:
			return 0
		}
	}
	return score
}
