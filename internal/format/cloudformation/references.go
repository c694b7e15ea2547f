package cloudformation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
)

// files are a resource's schema, which is the file "", and those that it refers to.
type files struct {
	open document.Opener
	read map[string]*resource
}

// lookup names each definition after its resource, so that many schemas can share a set.
func (f files) lookup(ref, base string) (*jsonschema.Schema, jsonschema.Place, error) {
	file, pointer, _ := strings.Cut(ref, "#")
	file = jsonschema.ResolveFile(base, file)
	own := f.read[""]
	r, err := f.resource(file)
	if err != nil {
		// Schemas refer to themselves under a name that no file has.
		if target := own.find(pointer); target != nil && pointer != "" {
			return target, jsonschema.Place{Name: own.TypeName + "#" + pointer}, nil
		}
		return nil, jsonschema.Place{}, fmt.Errorf("its $ref to %s: %w", jsonschema.WithoutCredentials(file), err)
	}
	if r.TypeName == own.TypeName {
		file = ""
	}
	target := r.find(pointer)
	if target == nil {
		err := fmt.Errorf("the $ref %.100q %w", jsonschema.WithoutCredentials(ref), jsonschema.ErrNoTarget)
		return nil, jsonschema.Place{}, err
	}
	name := own.TypeName + jsonschema.WithoutCredentials(file) + "#" + pointer
	return target, jsonschema.Place{Base: file, Name: name}, nil
}

func (f files) resource(file string) (*resource, error) {
	if r := f.read[file]; r != nil {
		return r, nil
	}
	if len(f.read) > document.MaxParts {
		return nil, fmt.Errorf("that is past the limit of %d other documents; bundle them", document.MaxParts)
	}
	value, err := f.open.JSON(file)
	if err != nil {
		return nil, err
	}
	r, err := decodeValue(value)
	if err == nil {
		f.read[file] = r
	}
	return r, err
}

// find returns the schema at a pointer, or nil.
func (r *resource) find(pointer string) *jsonschema.Schema {
	if pointer == "" {
		return r.root
	}
	tokens := slices.Collect(jsontext.Pointer(pointer).Tokens())
	if len(tokens) == 0 {
		return nil
	}
	at := &jsonschema.Schema{Properties: r.root.Properties}
	for len(tokens) > 0 && at != nil {
		key := tokens[0]
		switch {
		case key == "items":
			at = at.Items
			tokens = tokens[1:]
		case key == "properties" && len(tokens) > 1:
			at = at.Properties[tokens[1]]
			tokens = tokens[2:]
		case key == "definitions" && len(tokens) > 1:
			at = r.Definitions[tokens[1]]
			tokens = tokens[2:]
		default:
			at = nil
		}
	}
	return at
}
