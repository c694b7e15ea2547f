package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema"
)

const plainJSON = "application/json"

// response has its schema in itself in 2.0, and under a media type in 3.
type response struct {
	Schema  *jsonschema.Schema `json:"schema"`
	Content members            `json:"content"`
	Headers present            `json:"headers"`
}

type media struct {
	Schema *jsonschema.Schema `json:"schema"`
	// ItemSchema describes each value of a stream.
	ItemSchema *jsonschema.Schema `json:"itemSchema"`
}

// response adds a contract for the first JSON media type, and one named after each further one.
func (r reader) response(id schema.ID, raw jsontext.Value, in inherited) error {
	contract := &schema.Contract{ID: id, Traits: in.Traits}
	r.set.Contracts[id] = contract
	answer, file, err := follow[response](r, raw, in.file, id.String())
	if err != nil {
		return err
	}
	r.note("response headers", answer.Headers)
	mediaTypes := answer.jsonTypes()
	switch {
	case len(mediaTypes) > 0:
	case answer.Schema != nil:
		contract.Root = r.output(answer.Schema, file, id)
	case len(answer.Content) > 0:
		contract.Opaque = schema.TextBody
	}
	for i, mediaType := range mediaTypes {
		name := strings.ToLower(strings.Join(strings.Fields(mediaType), ""))
		if i > 0 {
			id.Operation = name
			contract = &schema.Contract{ID: id, Traits: in.Traits}
			r.set.Contracts[id] = contract
		}
		if name != plainJSON {
			contract.Media = name
		}
		contract.Root, err = r.body(id, answer.Content[mediaType], file)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r reader) body(id schema.ID, raw jsontext.Value, file string) (*schema.Node, error) {
	m, file, err := follow[media](r, raw, file, id.String())
	if err != nil {
		return nil, err
	}
	return r.output(cmp.Or(m.Schema, m.ItemSchema), file, id), nil
}

func (r reader) output(s *jsonschema.Schema, file string, id schema.ID) *schema.Node {
	root := r.schemas.Node(s, jsonschema.Place{Base: file, Name: id.String()})
	root.Output = true
	return root
}

// jsonTypes lists the media types that can be JSON, application/json first and streams last.
func (r *response) jsonTypes() []string {
	var found []string
	all := slices.Sorted(maps.Keys(r.Content))
	for _, wanted := range []string{plainJSON, "json", "*/*", "application/*"} {
		for _, mediaType := range all {
			if strings.Contains(strings.ToLower(mediaType), wanted) && !slices.Contains(found, mediaType) {
				found = append(found, mediaType)
			}
		}
	}
	for _, mediaType := range all {
		if slices.Contains(found, mediaType) {
			continue
		}
		m, err := jsonschema.Decode[members](r.Content[mediaType], mediaType)
		if err == nil && (*m)["itemSchema"] != nil {
			found = append(found, mediaType)
		}
	}
	return found
}
