// Package discovery reads the discovery documents that Google publishes for its APIs. It takes one version of one
// API, and gives two contracts for each method: its answer and its request. It assumes that any field of an answer
// may be missing, since Google leaves out default values.
package discovery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// Format is the description of one version of one API.
var Format = document.Format{
	Name: document.Name(schema.Discovery), Matches: matches, Read: read, Keywords: keywords,
}

func matches(outline *document.Outline) bool {
	saysSo := outline.Value("kind") == "discovery#restDescription"
	return outline.JSON && (saysSo || outline.Has("discoveryVersion", "schemas", "resources"))
}

type description struct {
	Name        string           `json:"name"`
	Version     string           `json:"version"`
	ServicePath *string          `json:"servicePath"`
	BasePath    string           `json:"basePath"`
	Features    []string         `json:"features"`
	Schemas     map[string]shape `json:"schemas"`
	resource
}

type resource struct {
	Methods    map[string]method   `json:"methods"`
	Resources  map[string]resource `json:"resources"`
	Deprecated bool                `json:"deprecated"`
}

type method struct {
	HTTPMethod string           `json:"httpMethod"`
	Path       string           `json:"path"`
	FlatPath   string           `json:"flatPath"`
	Parameters map[string]shape `json:"parameters"`
	Request    *shape           `json:"request"`
	Response   *shape           `json:"response"`
	Deprecated bool             `json:"deprecated"`
}

type reader struct {
	*description
	types
	// routes has each call so far.
	routes map[string]bool
}

func read(doc *document.Document) ([]*schema.Set, error) {
	api, err := document.DecodeJSON[description](doc)
	if err != nil {
		return nil, err
	}
	set := schema.NewSet(schema.Discovery)
	r := &reader{
		description: api,
		types:       types{set: set, service: document.Word(api.Name + ":" + api.Version), declared: api.Schemas},
		routes:      map[string]bool{},
	}
	if err := cmp.Or(r.resource("", api.resource), r.finish()); err != nil {
		return nil, err
	}
	set.Notes = []string{"these parts of a discovery document are not compared: " +
		"path parameters, those that all methods share, patterns, scopes, media transfers"}
	if len(set.Contracts) == 0 {
		set.Notes = append(set.Notes, doc.Name()+" has no method to inspect")
	}
	return []*schema.Set{set}, nil
}

func (r *reader) resource(prefix string, parent resource) error {
	for _, name := range slices.Sorted(maps.Keys(parent.Methods)) {
		m := parent.Methods[name]
		m.Deprecated = m.Deprecated || parent.Deprecated
		if err := r.method(prefix+document.Word(name), m); err != nil {
			return fmt.Errorf("the method %s: %w", prefix+name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parent.Resources)) {
		child := parent.Resources[name]
		child.Deprecated = child.Deprecated || parent.Deprecated
		if err := r.resource(prefix+document.Word(name)+".", child); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) method(name string, m method) error {
	call, err := document.NewCall(m.HTTPMethod, r.route(m))
	if err != nil {
		return err
	}
	// Methods that only their body or query tells apart share a URL.
	if r.routes[call.String()] {
		call.Route += "?" + name
	}
	r.routes[call.String()] = true

	answer := &schema.Contract{ID: call.Answered(document.AnySuccess), Traits: schema.Traits{Deprecated: m.Deprecated}}
	answer.ID.Service = r.service
	if m.Response != nil {
		answer.Root = r.body(m.Response)
		answer.Root.Output = true
	}
	r.set.Add(answer)
	requestID := schema.ID{Sort: schema.RequestSort, Subject: cmp.Or(name, "*"), Service: r.service}
	r.set.Add(&schema.Contract{ID: requestID, Root: r.request(m)})
	return nil
}

func (r *reader) request(m method) *schema.Node {
	root := document.NewObject()
	query := document.NewObject()
	for name, parameter := range m.Parameters {
		if parameter.Location != "path" {
			query.SetChild(schema.Field(name), r.field(&parameter))
		}
	}
	root.SetChild(schema.Field(document.Query), query)
	if m.Request != nil {
		body := r.body(m.Request)
		body.Optional = true
		root.SetChild(schema.Field(document.Body), body)
	}
	return root
}

func (r *reader) body(s *shape) *schema.Node {
	if slices.Contains(r.Features, "dataWrapper") {
		return document.Wrap("data", r.node(s))
	}
	return r.node(s)
}

var (
	// reserved is a parameter that spans segments, as {+name} does.
	reserved = lazy.Regexp(`\{\+(\w+)\}`)
	// segments matches a pattern that only spells out such a parameter's segments, as ^projects/[^/]+$ does.
	segments = lazy.Regexp(`^\^((?:[\w/-]|\[\^/\]\+)+)\$$`)
)

// route returns the method's path on the wire. Older documents have no flatPath.
func (r *reader) route(m method) string {
	path := cmp.Or(m.FlatPath, reserved().ReplaceAllStringFunc(m.Path, func(parameter string) string {
		name := strings.Trim(parameter, "{+}")
		if match := segments().FindStringSubmatch(m.Parameters[name].Pattern); match != nil {
			return strings.ReplaceAll(match[1], "[^/]+", "{id}")
		}
		return "{" + name + "}"
	}))
	if strings.HasPrefix(path, "/") {
		return path
	}
	return *cmp.Or(r.ServicePath, &r.BasePath) + path
}
