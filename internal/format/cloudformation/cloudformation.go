// Package cloudformation reads the schemas of CloudFormation's resource types, which the Cloud Control API serves
// too. It takes the schema of one type, and gives one contract, whose properties are marked as read-only,
// create-only and so on. It assumes that those lists may name properties that no longer exist.
package cloudformation

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema"
)

// Format is the schema of one resource type, as JSON or YAML.
var Format = document.Format{
	Name: document.Name(schema.CloudFormation), Matches: matches, Read: read, Keywords: keywords,
}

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
	around := files{open: doc.Open, read: map[string]*resource{"": r}}
	schemas := jsonschema.NewReader(set, around.lookup)
	schemas.BareRefs = true
	root := schemas.Node(r.root, jsonschema.Place{Name: r.TypeName})
	contract := &schema.Contract{ID: schema.ResourceSort.Of(r.TypeName), Root: root}
	contract.Identifier = strings.ReplaceAll(strings.Join(r.Identifier, ", "), propertiesPointer, "")
	set.Add(contract)
	schemas.NotCompared("bounds and patterns, handlers, tagging, further identifiers, " +
		"conditionally create-only properties")
	if err := schemas.Finish(); err != nil {
		return nil, err
	}
	contract.Root = unshare(set, contract.Root)
	r.markProperties(set, contract.Root)
	return []*schema.Set{set}, nil
}

func (r *resource) markProperties(set *schema.Set, root *schema.Node) {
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
			if n := property(set, root, pointer); n != nil {
				list.mark(n)
			}
		}
	}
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

// property returns the node that a pointer names, or nil. It copies each shared type on the way, so that a mark on
// the node does not show in the other uses of those types.
func property(set *schema.Set, root *schema.Node, pointer string) *schema.Node {
	rest, isProperty := strings.CutPrefix(pointer, propertiesPointer)
	if !isProperty {
		return nil
	}
	n := root
	for token := range jsontext.Pointer("/" + rest).Tokens() {
		*n = *unshare(set, n)
		// The * that stands for a list's items is often left out.
		if n.Elem != nil && token != "*" && n.Fields[token] == nil {
			n = n.Elem
			*n = *unshare(set, n)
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

// unshare replaces a reference by a copy of its type, whose members still know where they were declared.
func unshare(set *schema.Set, use *schema.Node) *schema.Node {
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
