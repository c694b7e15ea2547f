package bind

import (
	"go/token"
	"go/types"
	"net/http"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/collect"
)

// Response is a place where the provider decodes a response, with what is known of its request.
type Response struct {
	*flow.Origin
	// Generic means that one type holds the responses of many requests, as Vault's Secret does.
	// Only what the code reads inside it tells them apart.
	Generic bool
	// texts are the strings that went into the request; routes and methods are among them.
	texts   []string
	routes  []template
	methods []string
}

var httpMethods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func responsesOf(origins []*flow.Origin) (responses []*Response) {
	atPosition := map[token.Pos]int{}
	for _, origin := range origins {
		if origin.Host == "" {
			responses = append(responses, newResponse(origin))
			atPosition[origin.Pos]++
		}
	}
	for _, r := range responses {
		fields := r.fields()
		isMap := len(fields) == 0 && wire.Natural(r.Root.Type).Has(schema.Object)
		holdsAnything := isMap || slices.ContainsFunc(fields, isDynamic)
		r.Generic = atPosition[r.Pos] > 1 && holdsAnything && !isIdentified(fields)
	}
	return responses
}

func newResponse(origin *flow.Origin) *Response {
	r := &Response{Origin: origin, texts: origin.Texts()}
	for _, text := range r.texts {
		if urltext.IsRoute(text) {
			r.routes = append(r.routes, templateOf(text))
		} else if slices.Contains(httpMethods, text) {
			r.methods = append(r.methods, text)
		}
	}
	return r
}

func isDynamic(field wire.Field) bool {
	entries, isMap := field.Type().Underlying().(*types.Map)
	return wire.IsRaw(field.Type()) || ssaform.IsAny(field.Type()) || isMap && ssaform.IsAny(entries.Elem())
}

func (r *Response) fields() []wire.Field { return r.Root.Mapper.Fields(r.Root.Type) }

// isEnvelope reports whether the type is a struct that a generic client puts around every answer.
func (r *Response) isEnvelope() bool { return r.Generic && len(r.fields()) > 0 }

func (r *Response) decodesInto(typeName string) bool {
	own := strings.TrimLeft(TypeName(r.Root.Mapper.Unwrap(r.Root.Type)), "[]*")
	return own == typeName || strings.HasSuffix(own, "."+typeName)
}

// TypeName spells a type with the names of its packages.
func TypeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string { return pkg.Name() })
}

// routeTexts returns the texts that may be the URL, sorted.
func (r *Response) routeTexts() []string {
	return slices.DeleteFunc(collect.SortedUnion(r.texts), func(text string) bool { return !urltext.IsRoute(text) })
}

// Route returns the first of the templates for the request's URL; ok is false if none is known.
func (r *Response) Route() (route string, ok bool) {
	texts := r.routeTexts()
	if len(texts) == 0 {
		return "", false
	}
	return urltext.Show(texts[0]), true
}

// Request is a call as the source spells it.
type Request struct {
	// Methods is empty if none is known.
	Methods []string
	// Route has {} for each part that is only known at run time.
	Route string
}

func (r Request) String() string {
	return strings.TrimSpace(strings.Join(r.Methods, "|") + " " + r.Route)
}

// IsOpenEnded reports whether the route is short and ends in a hole, as "v1/{}" does, so that it may be many calls.
func (r Request) IsOpenEnded() bool {
	const mostSlashes = 2
	route := r.Route
	if len(r.Methods) == 0 {
		route = strings.TrimLeft(route, "/")
	}
	return strings.HasSuffix(route, "{}") && strings.Count(route, "/") <= mostSlashes
}

// Request returns the call under the template that has most fixed words; ok is false if none has any.
func (r *Response) Request() (request Request, ok bool) {
	most := 0
	for _, text := range r.routeTexts() {
		if count := len(templateOf(text).literals()); count > most {
			most = count
			// A query may hold a value, and is no part of a contract's name.
			request.Route, _, _ = strings.Cut(urltext.Show(text), "?")
		}
	}
	request.Methods = collect.SortedUnion(r.methods)
	return request, most > 0
}
