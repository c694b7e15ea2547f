// Package cloudformation reads the schemas of CloudFormation's resource types,
// which the Cloud Control API serves too.
package cloudformation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema"
)

// Format is the schema of one resource type, as JSON or YAML.
var Format = document.Format{Name: document.Name(schema.CloudFormation), Matches: matches, Read: read}

func matches(outline *document.Outline) bool {
	return strings.Contains(outline.Value("typeName"), "::") && outline.Has("properties", "primaryIdentifier")
}

// resource has what a resource's schema adds to JSON Schema. Its lists hold pointers to properties.
type resource struct {
	TypeName    string                `json:"typeName"`
	Definitions jsonschema.Properties `json:"definitions"`
	Identifier  []string              `json:"primaryIdentifier"`
	ReadOnly    []string              `json:"readOnlyProperties"`
	WriteOnly   []string              `json:"writeOnlyProperties"`
	CreateOnly  []string              `json:"createOnlyProperties"`
	Deprecated  []string              `json:"deprecatedProperties"`
	root        *jsonschema.Schema
}

const propertiesPointer = "/properties/"

func read(doc *document.Document) ([]*schema.Set, error) {
	r, err := decode(doc)
	if err != nil {
		return nil, err
	}
	set := schema.NewSet(schema.CloudFormation)
	schemas := jsonschema.NewReader(set, files{open: doc.Open, read: map[string]*resource{"": r}}.lookup)
	schemas.BareRefs = true
	contract := &schema.Contract{ID: schema.ResourceSort.Of(r.TypeName), Root: schemas.Node(r.root, jsonschema.Place{Name: r.TypeName})}
	contract.Identifier = strings.ReplaceAll(strings.Join(r.Identifier, ", "), propertiesPointer, "")
	set.Add(contract)
	schemas.NotCompared("bounds and patterns, handlers, tagging, further identifiers, conditionally create-only properties")
	if err := schemas.Finish(); err != nil {
		return nil, err
	}
	contract.Root = own(set, contract.Root)
	for _, list := range []struct {
		pointers []string
		mark     func(*schema.Node)
	}{
		{r.ReadOnly, func(n *schema.Node) { n.ReadOnly = true }},
		{r.WriteOnly, func(n *schema.Node) { n.WriteOnly = true }},
		{r.CreateOnly, func(n *schema.Node) { n.CreateOnly = true }},
		{r.Deprecated, func(n *schema.Node) { n.Deprecated = true }},
	} {
		for _, pointer := range list.pointers {
			// Published lists outlive the properties that they name.
			if n := property(set, contract.Root, pointer); n != nil {
				list.mark(n)
			}
		}
	}
	return []*schema.Set{set}, nil
}

func decode(doc *document.Document) (*resource, error) {
	values, err := doc.JSON()
	if err != nil {
		return nil, err
	}
	if len(values) != 1 {
		return nil, errors.New("a CloudFormation file must hold one resource schema; split it")
	}
	return decodeValue(values[0])
}

func decodeValue(value jsontext.Value) (*resource, error) {
	r, err := jsonschema.Decode[resource](value, "the schema")
	if err != nil {
		return nil, err
	}
	r.TypeName = document.Word(r.TypeName)
	r.root, err = jsonschema.Decode[jsonschema.Schema](value, "the schema")
	return r, err
}

// files are a resource's schema, which is the file "", and those that it refers to.
type files struct {
	open document.Opener
	read map[string]*resource
}

// lookup names each definition after its resource, so that many schemas can share a set.
func (f files) lookup(ref, base string) (string, *jsonschema.Schema, string, error) {
	file, pointer, _ := strings.Cut(ref, "#")
	file = jsonschema.ResolveFile(base, file)
	own := f.read[""]
	r, err := f.resource(file)
	if err != nil {
		// Schemas refer to themselves under a name that no file has.
		if target := own.find(pointer); target != nil && pointer != "" {
			return own.TypeName + "#" + pointer, target, "", nil
		}
		return "", nil, "", fmt.Errorf("its $ref to %s: %w", jsonschema.WithoutCredentials(file), err)
	}
	if r.TypeName == own.TypeName {
		file = ""
	}
	target := r.find(pointer)
	if target == nil {
		return "", nil, "", fmt.Errorf("the $ref %.100q %w", jsonschema.WithoutCredentials(ref), jsonschema.ErrNoTarget)
	}
	return own.TypeName + jsonschema.WithoutCredentials(file) + "#" + pointer, target, file, nil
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
	var target *jsonschema.Schema
	for at := (&jsonschema.Schema{Properties: r.root.Properties}); len(tokens) > 0 && at != nil; target = at {
		switch key := tokens[0]; {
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
	return target
}

// property returns the node that a pointer names, or nil. What leads to it is no longer shared with other uses of its type.
func property(set *schema.Set, root *schema.Node, pointer string) *schema.Node {
	rest, isProperty := strings.CutPrefix(pointer, propertiesPointer)
	if !isProperty {
		return nil
	}
	n := root
	for token := range jsontext.Pointer("/" + rest).Tokens() {
		*n = *own(set, n)
		// The * that stands for a list's items is often left out.
		if n.Elem != nil && token != "*" && n.Fields[token] == nil {
			n = n.Elem
			*n = *own(set, n)
		}
		next := n.Fields[token]
		if next == nil && token == "*" {
			next = cmp.Or(n.Elem, n.Values)
		}
		n = next
		if n == nil {
			return nil
		}
	}
	return n
}

// own replaces a reference by a copy of its type, whose members still know where they were declared.
func own(set *schema.Set, use *schema.Node) *schema.Node {
	if use.Ref == "" {
		return use
	}
	n := set.Resolve(use).Clone()
	for _, child := range n.Children {
		child.Origin = cmp.Or(child.Origin, set.Target(use.Ref))
	}
	n.Origin = use.Origin
	return n
}
