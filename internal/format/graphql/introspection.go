package graphql

import (
	"cmp"
	"errors"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// Introspection is the answer to an introspection query, with or without the "data" around it.
var Introspection = document.Format{
	Name: "graphql-introspection",
	Matches: func(outline *document.Outline) bool {
		return outline.Has("data.__schema") || outline.Has("__schema.types")
	},
	Read: readIntrospection,
}

type introspection struct {
	Schema *struct {
		Query        *typeRef   `json:"queryType"`
		Mutation     *typeRef   `json:"mutationType"`
		Subscription *typeRef   `json:"subscriptionType"`
		Types        []fullType `json:"types"`
	} `json:"__schema"`
	Data *introspection `json:"data"`
}

type fullType struct {
	Kind          ast.DefinitionKind `json:"kind"`
	Name          string             `json:"name"`
	Fields        []entry            `json:"fields"`
	InputFields   []entry            `json:"inputFields"`
	EnumValues    []entry            `json:"enumValues"`
	Interfaces    []typeRef          `json:"interfaces"`
	PossibleTypes []typeRef          `json:"possibleTypes"`
}

// entry is a field, an argument or a value of an enum.
type entry struct {
	Name       string   `json:"name"`
	Type       *typeRef `json:"type"`
	Arguments  []entry  `json:"args"`
	Default    *string  `json:"defaultValue"`
	Deprecated bool     `json:"isDeprecated"`
}

type typeRef struct {
	Kind   string   `json:"kind"`
	Name   string   `json:"name"`
	OfType *typeRef `json:"ofType"`
}

func readIntrospection(doc *document.Document) ([]*schema.Set, error) {
	answer, err := document.DecodeJSON[introspection](doc)
	if err != nil {
		return nil, err
	}
	described := cmp.Or(answer.Data, answer).Schema
	if described == nil || len(described.Types) == 0 {
		return nil, errors.New("this GraphQL introspection result lists no types; send the whole introspection query")
	}
	parsed := &ast.SchemaDocument{}
	roots := &ast.SchemaDefinition{}
	for operation, root := range map[ast.Operation]*typeRef{
		ast.Query:        described.Query,
		ast.Mutation:     described.Mutation,
		ast.Subscription: described.Subscription,
	} {
		if root != nil {
			definition := &ast.OperationTypeDefinition{Operation: operation, Type: root.Name}
			roots.OperationTypes = append(roots.OperationTypes, definition)
		}
	}
	if len(roots.OperationTypes) > 0 {
		parsed.Schema = append(parsed.Schema, roots)
	}
	parsed.Position = &ast.Position{Src: &ast.Source{Name: doc.Name()}}
	for _, t := range described.Types {
		parsed.Definitions = append(parsed.Definitions, t.definition(parsed.Position))
	}
	set := schema.NewSet(schema.GraphQL)
	set.Draft = draft{parsed}
	return []*schema.Set{set}, nil
}

func (t *fullType) definition(at *ast.Position) *ast.Definition {
	d := &ast.Definition{Kind: t.Kind, Name: t.Name, Position: at}
	for _, e := range append(t.Fields, t.InputFields...) {
		field := &ast.FieldDefinition{
			Name: e.Name, Type: e.Type.parsed(), DefaultValue: e.defaultValue(), Directives: e.directives(),
		}
		for _, a := range e.Arguments {
			field.Arguments = append(field.Arguments, &ast.ArgumentDefinition{
				Name: a.Name, Type: a.Type.parsed(), DefaultValue: a.defaultValue(), Directives: a.directives(),
			})
		}
		d.Fields = append(d.Fields, field)
	}
	for _, e := range t.EnumValues {
		d.EnumValues = append(d.EnumValues, &ast.EnumValueDefinition{Name: e.Name})
	}
	for _, implemented := range t.Interfaces {
		d.Interfaces = append(d.Interfaces, implemented.Name)
	}
	for _, possible := range t.PossibleTypes {
		d.Types = append(d.Types, possible.Name)
	}
	return d
}

func (e *entry) defaultValue() *ast.Value {
	if e.Default == nil {
		return nil
	}
	return &ast.Value{Raw: *e.Default}
}

func (e *entry) directives() ast.DirectiveList {
	if !e.Deprecated {
		return nil
	}
	return ast.DirectiveList{{Name: deprecated}}
}

// parsed has no name where the introspection query did not go deep enough.
func (r *typeRef) parsed() *ast.Type {
	switch {
	case r == nil:
		return &ast.Type{}
	case r.Kind == "LIST":
		return &ast.Type{Elem: r.OfType.parsed()}
	case r.Kind == "NON_NULL":
		t := r.OfType.parsed()
		t.NonNull = true
		return t
	}
	return &ast.Type{NamedType: r.Name}
}
