// Package openapi reads OpenAPI descriptions, from 2.0 to 3.2. It takes one description, with a way to open the
// files that it refers to, and gives a contract for each response of each operation. It assumes that only responses
// matter to a reader: parameters, request bodies and the like are named in the set's notes, and not compared.
package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// Format is an OpenAPI description, as JSON or YAML.
var Format = document.Format{
	Name: "openapi", Matches: matches, Read: read, Keywords: keywords,
}

// ErrNoOperation is for a description that has only components, if anything.
var ErrNoOperation = errors.New("this OpenAPI description has no operation to inspect; name the one with the paths")

var (
	versionNumber = lazy.Regexp(`^\d+(\.\d+)*(-\w+)?$`)
	status        = lazy.Regexp(`^(?i:[1-5](\d\d|XX)|default)$`)
	methods       = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}
)

func matches(outline *document.Outline) bool {
	return versionNumber().MatchString(cmp.Or(outline.Value("openapi"), outline.Value("swagger")))
}

type description struct {
	OpenAPI jsonschema.Names `json:"openapi"`
	Info    struct {
		Version jsonschema.Names `json:"version"`
	} `json:"info"`
	BasePath string         `json:"basePath"`
	Servers  servers        `json:"servers"`
	Paths    jsontext.Value `json:"paths"`
	// QueryPaths are Azure's, for operations that only their query tells apart.
	QueryPaths jsontext.Value `json:"x-ms-paths"`
	Webhooks   present        `json:"webhooks"`
}

type members = map[string]jsontext.Value

// present is set for a member that is there and not empty.
type present bool

func (p *present) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	*p = len(bytes.Trim(value, "{}[] \t\r\n")) > 0 && value.Kind() != 'n'
	return err
}

type pathItem struct {
	Servers    servers `json:"servers"`
	Parameters present `json:"parameters"`
	Additional members `json:"additionalOperations"`
}

type operation struct {
	Deprecated  jsonschema.Flag `json:"deprecated"`
	Servers     servers         `json:"servers"`
	Responses   jsontext.Value  `json:"responses"`
	Parameters  present         `json:"parameters"`
	RequestBody present         `json:"requestBody"`
	Callbacks   present         `json:"callbacks"`
}

// inherited is what an operation takes from the levels around it.
type inherited struct {
	// file is the document that it stands in.
	file string
	schema.Traits
}

type reader struct {
	set     *schema.Set
	files   *files
	schemas *jsonschema.Reader
}

func read(doc *document.Document) ([]*schema.Set, error) {
	values, err := doc.JSON()
	if err != nil {
		return nil, err
	}
	values = slices.DeleteFunc(values, func(value jsontext.Value) bool { return value.Kind() != '{' })
	if len(values) != 1 {
		return nil, errors.New("an OpenAPI file must hold one description; split it")
	}
	spec, err := jsonschema.Decode[description](values[0], "the description")
	if err != nil {
		return nil, err
	}
	version := strings.Join(spec.OpenAPI, "")
	if version != "" && !strings.HasPrefix(version, "3") {
		return nil, fmt.Errorf("this is OpenAPI %s, and drift reads 2.0 to 3.2", version)
	}
	r := reader{set: schema.NewSet(schema.OpenAPI), files: newFiles(values[0], doc.Open)}
	r.schemas = jsonschema.NewReader(r.set, r.files.lookup)
	r.schemas.BareRefs = version == "" || strings.HasPrefix(version, "3.0")
	r.schemas.Library = r.files
	r.set.Release = strings.Join(spec.Info.Version, "")
	r.set.BasePaths = spec.basePaths()
	r.note("webhooks", spec.Webhooks)
	traits := schema.Traits{Bases: spec.bases()}
	if err := r.paths(spec.Paths, traits); err != nil {
		return nil, err
	}
	if err := r.paths(spec.QueryPaths, traits); err != nil {
		return nil, err
	}
	if len(r.set.Contracts) == 0 {
		return nil, ErrNoOperation
	}
	return []*schema.Set{r.set}, r.schemas.Finish()
}

func (r reader) note(part string, there present) {
	if there {
		r.schemas.NotCompared(part)
	}
}

func (r reader) paths(raw jsontext.Value, traits schema.Traits) error {
	paths, file, err := follow[members](r, raw, "", "the paths")
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(*paths)) {
		if !strings.HasPrefix(path, "/") {
			continue
		}
		if err := r.path(path, (*paths)[path], inherited{file: file, Traits: traits}); err != nil {
			return err
		}
	}
	return nil
}

// path reads the item that a $ref names, and then the operations beside that.
func (r reader) path(path string, raw jsontext.Value, in inherited) error {
	target, file, err := follow[jsontext.Value](r, raw, in.file, path)
	if err == nil {
		err = r.item(path, *target, inherited{file: file, Traits: in.Traits})
	}
	if err != nil || !isReference(raw) {
		return err
	}
	return r.item(path, raw, in)
}

func (r reader) item(path string, raw jsontext.Value, in inherited) error {
	item, err := jsonschema.Decode[pathItem](raw, path)
	if err != nil {
		return err
	}
	all, err := jsonschema.Decode[members](raw, path)
	if err != nil {
		return err
	}
	r.note("parameters", item.Parameters)
	in.Bases = cmp.Or(item.Servers.bases(), in.Bases)
	operations := members{"query": (*all)["query"]}
	maps.Copy(operations, item.Additional)
	for _, method := range methods {
		operations[method] = (*all)[method]
	}
	for _, method := range slices.Sorted(maps.Keys(operations)) {
		call := schema.Call{Method: strings.ToUpper(method), Route: strings.ReplaceAll(path, " ", "%20")}
		switch {
		case operations[method] == nil:
		case !schema.IsMethod(call.Method):
			r.schemas.NotCompared("the method " + method)
		default:
			if err := r.operation(call, operations[method], in); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r reader) operation(call schema.Call, raw jsontext.Value, in inherited) error {
	op, file, err := follow[operation](r, raw, in.file, call.String())
	if err != nil {
		return err
	}
	r.note("parameters", op.Parameters)
	r.note("request bodies", op.RequestBody)
	r.note("callbacks", op.Callbacks)
	in.Deprecated = bool(op.Deprecated)
	in.Bases = cmp.Or(op.Servers.bases(), in.Bases)
	responses, file, err := follow[members](r, op.Responses, file, "the responses of "+call.String())
	if err != nil {
		return err
	}
	if len(*responses) == 0 {
		responses = &members{"default": jsontext.Value("{}")}
	}
	for _, code := range slices.Sorted(maps.Keys(*responses)) {
		if !status().MatchString(code) {
			continue
		}
		id := call.Answered(schema.ParseStatus(code))
		if err := r.response(id, (*responses)[code], inherited{file: file, Traits: in.Traits}); err != nil {
			return err
		}
	}
	return nil
}
