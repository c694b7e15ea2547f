// Package openapi reads the operations and response schemas of OpenAPI 2.0,
// 3.0 and 3.1 descriptions.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
)

// Format is an OpenAPI description, as JSON or YAML.
var Format = document.Format{Name: "openapi", Matches: matches, Read: read}

var (
	versionNumber = regexp.MustCompile(`^\d+(\.\d+)*(-\w+)?$`)
	status        = regexp.MustCompile(`^(?i:[1-5](\d\d|XX)|default)$`)
	methods       = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}
)

func matches(outline *document.Outline) bool {
	return versionNumber.MatchString(cmp.Or(outline.Value("openapi"), outline.Value("swagger")))
}

type description struct {
	OpenAPI jsonschema.Names `json:"openapi"`
	Info    struct {
		Version jsonschema.Names `json:"version"`
	} `json:"info"`
	BasePath string `json:"basePath"`
	Servers  []struct {
		URL string `json:"url"`
	} `json:"servers"`
	Paths map[string]jsontext.Value `json:"paths"`
}

type operation struct {
	Deprecated jsonschema.Flag           `json:"deprecated"`
	Responses  map[string]jsontext.Value `json:"responses"`
}

type media struct {
	Schema *jsonschema.Schema `json:"schema"`
}

// response has its schema in itself in 2.0, and under a media type in 3.
type response struct {
	media
	Content map[string]media `json:"content"`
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
		return nil, fmt.Errorf("this is OpenAPI %s, and drift reads 2.0, 3.0 and 3.1", version)
	}
	r := reader{set: schema.NewSet(schema.OpenAPI), files: newFiles(values[0], doc.Open)}
	r.schemas = jsonschema.NewReader(r.set, r.files.lookup)
	r.schemas.BareRefs = version == "" || strings.HasPrefix(version, "3.0")
	r.set.Release, r.set.BasePaths = strings.Join(spec.Info.Version, ""), spec.basePaths()
	for _, path := range slices.Sorted(maps.Keys(spec.Paths)) {
		if strings.HasPrefix(path, "/") {
			if err := r.path(path, spec.Paths[path]); err != nil {
				return nil, err
			}
		}
	}
	if len(r.set.Contracts) == 0 {
		return nil, errors.New("this OpenAPI description has no operation to inspect; if its paths are in other files, pass --follow-refs")
	}
	return []*schema.Set{r.set}, r.schemas.Finish()
}

func (d *description) basePaths() []string {
	paths := []string{route.PathOf(d.BasePath)}
	for _, server := range d.Servers {
		paths = append(paths, route.PathOf(server.URL))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "/" })
}

func (r reader) path(path string, raw jsontext.Value) error {
	item, base, err := follow[map[string]jsontext.Value](r, raw, "", path)
	if item == nil {
		return err
	}
	for _, method := range methods {
		if (*item)[method] == nil {
			continue
		}
		call := schema.Call{Method: strings.ToUpper(method), Route: strings.ReplaceAll(path, " ", "%20")}
		op, err := jsonschema.Decode[operation]((*item)[method], call.String())
		if err != nil {
			return err
		}
		if err := r.operation(call, op, base); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) operation(call schema.Call, op *operation, base string) error {
	if len(op.Responses) == 0 {
		op.Responses = map[string]jsontext.Value{"default": jsontext.Value("{}")}
	}
	for _, code := range slices.Sorted(maps.Keys(op.Responses)) {
		if !status.MatchString(code) {
			continue
		}
		contract := &schema.Contract{ID: call.Answered(schema.ParseStatus(code))}
		contract.Deprecated = bool(op.Deprecated)
		answer, base, err := follow[response](r, op.Responses[code], base, contract.ID.String())
		switch {
		case err != nil:
			return err
		case answer == nil:
			contract.Root = &schema.Node{}
		case answer.jsonSchema() != nil:
			contract.Root = r.schemas.Node(answer.jsonSchema(), jsonschema.Place{Base: base, Name: contract.ID.String()})
			contract.Root.Output = true
		case len(answer.Content) > 0:
			contract.Opaque = schema.TextBody
		}
		r.set.Contracts[contract.ID] = contract
	}
	return nil
}

// jsonSchema prefers application/json to any other media type that can be JSON.
func (r *response) jsonSchema() *jsonschema.Schema {
	for _, wanted := range []string{"application/json", "json", "*/*"} {
		for _, mediaType := range slices.Sorted(maps.Keys(r.Content)) {
			if strings.Contains(strings.ToLower(mediaType), wanted) {
				return cmp.Or(r.Content[mediaType].Schema, &jsonschema.Schema{})
			}
		}
	}
	return r.Schema
}

// follow decodes a path item or response, which may be a reference to one.
// It returns nil for an outside reference that is not followed.
func follow[T any](r reader, raw jsontext.Value, base, what string) (*T, string, error) {
	const mostHops = 20
	for range mostHops {
		link, err := jsonschema.Decode[struct {
			Ref string `json:"$ref"`
		}](raw, what)
		if err != nil {
			return nil, "", err
		}
		if link.Ref == "" {
			value, err := jsonschema.Decode[T](raw, what)
			return value, base, err
		}
		var name string
		if name, raw, base, err = r.files.find(link.Ref, base); raw == nil {
			r.schemas.NotFollowed(name)
			return nil, "", err
		}
	}
	return nil, "", fmt.Errorf("the references of %s go round in a circle; correct them", what)
}
