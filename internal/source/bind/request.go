package bind

import (
	"go/types"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/traffic/route"
)

// Response is a decoded response, with what is known of its request.
type Response struct {
	*flow.Origin
	// Generic means that one type wraps the responses of many requests, so that only what is read inside it tells them apart.
	Generic bool
	routes  [][]string
	methods []string
	texts   []string
}

var (
	httpMethods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	wildcard    = regexp.MustCompile(`[\x00{%]|^:`)
)

func newResponse(origin *flow.Origin) *Response {
	r := &Response{Origin: origin, texts: origin.Texts()}
	for _, text := range r.texts {
		if urltext.IsRoute(text) {
			r.routes = append(r.routes, segmentsOf(text))
		} else if slices.Contains(httpMethods, text) {
			r.methods = append(r.methods, text)
		}
	}
	return r
}

// Route returns a template of the request's URL, or is empty.
func (r *Response) Route() string {
	routes := slices.DeleteFunc(slices.Clone(r.texts), func(text string) bool { return !urltext.IsRoute(text) })
	if len(routes) == 0 {
		return ""
	}
	return strings.ReplaceAll(slices.Min(routes), urltext.Hole, "{}")
}

var baseURL = regexp.MustCompile(`^(?:\x00|%[sv]|\{\{\w+\}\})+`)

// segmentsOf splits a URL or a template for one; a wildcard becomes "".
func segmentsOf(text string) []string {
	segments := route.Split(strings.TrimSuffix(route.PathOf(text), ".json"))
	for i, segment := range segments {
		if i == 0 {
			segment = baseURL.ReplaceAllString(segment, "")
		}
		if trimmed := strings.TrimSuffix(strings.TrimSuffix(segment, urltext.Hole), "%s"); i == len(segments)-1 && len(trimmed) > 2 {
			segment = trimmed // a query follows
		}
		segments[i] = segment
		if wildcard.MatchString(segment) {
			segments[i] = ""
		}
	}
	return segments
}

func literalsOf(segments []string) []string {
	return slices.DeleteFunc(slices.Clone(segments), func(s string) bool { return s == "" })
}

// operationOf returns the name that an SDK has for a call, which an answer in XML also gives in its root element.
func operationOf(contract schema.ID, root *schema.Node) string {
	if names := root.FieldNames(); contract.Operation == "" && len(route.Split(contract.Route)) == 0 && len(names) == 1 && strings.HasSuffix(names[0], "Response") {
		return strings.TrimSuffix(names[0], "Response")
	}
	return contract.Operation[strings.LastIndexAny(contract.Operation, ".= ")+1:]
}

// Operation describes the call that an SDK has under a name.
func Operation(name string) program.Call {
	return program.Call{Word: name, Operation: true, Match: func(literal string) int {
		if literal == name {
			return byOperation
		}
		return 0
	}}
}

// Calls describes how the source may name an endpoint: by its operation, or else by the
// last word of its route. If that could be the name of one resource, the word before it counts too.
func Calls(contract schema.ID, root *schema.Node) (calls []program.Call) {
	if operation := operationOf(contract, root); operation != "" {
		return []program.Call{Operation(operation)}
	}
	seen := segmentsOf(contract.Route)
	for _, word := range slices.Backward(literalsOf(seen)) {
		if !urltext.IsRoute("/" + word) {
			continue // any URL may have it
		}
		calls = append(calls, program.Call{Word: word, Segments: seen, Whole: endScore(len(literalsOf(seen))), Match: func(literal string) int { return matchWindow(segmentsOf(literal), seen, word) }})
		if len(calls) == 2 || !route.CouldBeName(word) {
			break
		}
	}
	return calls
}

// matchWindow is above 0 if a template is a part of a route that has word in it.
// It is higher the more of the route it spells, and highest if it ends where that does.
func matchWindow(template, seen []string, word string) (best int) {
	if !slices.Contains(template, word) {
		return 0
	}
	if score := matchEnd(template, seen); score > 0 && len(template) > 1 {
		return endScore(score)
	}
	for template[len(template)-1] == "" {
		template = template[:len(template)-1]
	}
	for end := range seen {
		best = max(best, matchEnd(template, seen[:end+1]))
	}
	return best
}

func endScore(literals int) int { return 2 * (literals + 1) }

// How well a request is known to be an endpoint's. In between, it is the number of literal segments that match.
const (
	otherRequest = -1
	maybe        = 0
	byOperation  = 100
	overridden   = 1000
)

// match scores a request against an endpoint, which an SDK may know under the given operations.
func (r *Response) match(endpoint schema.Call, operations []string) int {
	if slices.ContainsFunc(operations, func(operation string) bool { return slices.Contains(r.texts, operation) }) {
		return byOperation
	}
	seen := segmentsOf(endpoint.Route)
	literals := literalsOf(seen)
	if len(operations) > 0 && r.IsOperation {
		return otherRequest
	}
	if len(r.routes) == 0 || len(literals) == 0 {
		return maybe
	}
	best := otherRequest
	for _, template := range r.routes {
		score := matchEnd(template, seen)
		switch {
		case score > 0 && (len(r.methods) == 0 || slices.Contains(r.methods, endpoint.Method)):
			best = max(best, score)
		case score > 0 || matchWindow(template, seen, literals[len(literals)-1]) > 0 || isPrefix(template, seen):
			best = max(best, maybe)
		}
	}
	return best
}

// isPrefix reports whether a template matches an earlier part of a route, to which code that was not followed may add.
func isPrefix(template, seen []string) bool {
	for end := range seen {
		if matchEnd(template, seen[:end]) > 0 {
			return true
		}
	}
	return false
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

// isOfOtherService reports whether the response comes from the SDK of another service, which may have an operation of the same name.
func (r *Response) isOfOtherService(service string) bool {
	output, isNamed := wire.Deref(r.Root.Type).(*types.Named)
	if !r.IsOperation || service == "" || !isNamed || output.Obj().Pkg() == nil {
		return false
	}
	own := model.ServiceOf(output.Obj().Pkg().Path())
	return own != "" && own != service
}
