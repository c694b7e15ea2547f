package graphql

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

const (
	deprecated = "deprecated"
	// typeName is the field that names an object's type. Its values are a type's possible types.
	typeName = "__typename"
	// fragments has the possible types again, as an input. Losing one breaks a query with "... on" that type, while
	// gaining one under typeName surprises a reader.
	fragments = "__fragments"
)

// rootsID is the contract that names the type of each kind of operation.
var rootsID = schema.ID{Subject: "schema"}

var (
	builtIn = map[string]schema.Types{
		"String": schema.String, "ID": schema.String, "Int": schema.Integer, "Float": schema.Number,
		"Boolean": schema.Bool,
	}
	validName = lazy.Regexp(`^\w+$`)
)

// draft is the files of one schema.
type draft []*ast.SchemaDocument

// Join implements schema.Draft.
func (d draft) Join(other schema.Draft) schema.Draft {
	more, _ := other.(draft)
	return append(d, more...)
}

// Fill implements schema.Draft.
func (d draft) Fill(set *schema.Set) error {
	b := &builder{set: set, types: map[string]*ast.Definition{}, possible: map[string][]string{}}
	whole := &ast.SchemaDocument{}
	for _, part := range d {
		whole.Merge(part)
	}
	if err := b.gather(whole); err != nil {
		return err
	}
	b.index()
	for _, key := range slices.Sorted(maps.Keys(b.types)) {
		b.define(b.types[key])
	}
	b.roots(whole)
	set.Digests = digestsOf(b.types, whole)
	if b.err == nil && len(set.Contracts[rootsID].Root.Fields) == 0 {
		return fmt.Errorf("%s: this GraphQL schema has no Query type; name all of its files, as a folder or a glob",
			d[0].Position.Src.Name)
	}
	set.Notes = append(set.Notes, "these parts of a GraphQL schema are not compared: "+
		"directives, defaults' values, the deprecation of enum values, what custom scalars hold")
	return b.err
}

type builder struct {
	set   *schema.Set
	types map[string]*ast.Definition
	// possible lists the object types that each type stands for.
	possible map[string][]string
	// ofInterface holds the coordinate of each field of an interface.
	ofInterface map[coordinate]bool
	err         error
}

func where(d *ast.Definition) string {
	if d.Position.Line == 0 {
		return d.Position.Src.Name
	}
	return fmt.Sprintf("%s:%d", d.Position.Src.Name, d.Position.Line)
}

// gather joins each type with its extensions. One that is only extended counts as declared, as in a subgraph.
func (b *builder) gather(whole *ast.SchemaDocument) error {
	for i, d := range slices.Concat(whole.Definitions, whole.Extensions) {
		known := b.types[d.Name]
		isExtension := i >= len(whole.Definitions)
		switch {
		case !validName().MatchString(d.Name) || d.Kind == "":
			return fmt.Errorf("%s: a GraphQL type lacks its name or its kind; send the whole introspection query",
				where(d))
		case strings.HasPrefix(d.Name, "__") || builtIn[d.Name] != 0:
		case known == nil:
			b.types[d.Name] = d
		case !isExtension && d.Kind != ast.Scalar:
			return fmt.Errorf("%s: %s also declares the type %s; name only one schema, or use `extend`",
				where(d), where(known), d.Name)
		default:
			known.Fields = append(known.Fields, d.Fields...)
			known.EnumValues = append(known.EnumValues, d.EnumValues...)
			known.Interfaces = append(known.Interfaces, d.Interfaces...)
			known.Types = append(known.Types, d.Types...)
		}
	}
	return nil
}

// index notes which object types each type stands for, and which fields the interfaces declare.
func (b *builder) index() {
	b.ofInterface = map[coordinate]bool{}
	for _, d := range b.types {
		slices.Sort(d.Interfaces)
		b.possible[d.Name] = append(b.possible[d.Name], d.Types...)
		if d.Kind == ast.Object {
			for _, name := range append(slices.Clip(d.Interfaces), d.Name) {
				b.possible[name] = append(b.possible[name], d.Name)
			}
		}
		for _, field := range d.Fields {
			b.ofInterface[coordinate{d.Name, field.Name}] = d.Kind == ast.Interface
		}
	}
}

func (b *builder) roots(whole *ast.SchemaDocument) {
	names := map[ast.Operation]string{}
	if len(whole.Schema) == 0 {
		names = map[ast.Operation]string{ast.Query: "Query", ast.Mutation: "Mutation", ast.Subscription: "Subscription"}
	}
	for _, d := range slices.Concat(whole.Schema, whole.SchemaExtension) {
		for _, root := range d.OperationTypes {
			names[root.Operation] = root.Type
		}
	}
	root := document.NewObject()
	for operation, name := range names {
		if b.types[name] != nil {
			n := document.NewObject()
			n.Named = name
			n.Output = true
			root.SetChild(schema.Field(string(operation)), n)
		}
	}
	b.set.Add(&schema.Contract{ID: rootsID, Root: root})
}

func enumOf(words []string) *schema.Node {
	return &schema.Node{Facts: schema.Facts{Types: schema.String, Format: schema.Text}, Enum: collect.SortedUnion(words)}
}

func (b *builder) define(d *ast.Definition) {
	root := document.NewObject()
	switch d.Kind {
	case ast.Scalar:
		return
	case ast.Enum:
		var words []string
		for _, value := range d.EnumValues {
			words = append(words, value.Name)
		}
		b.set.Definitions[d.Name] = enumOf(words)
		b.set.Definitions[d.Name].Named = d.Name
		return
	case ast.InputObject:
		for _, field := range d.Fields {
			root.SetChild(schema.Field(field.Name), b.input(d, field.Type, field.DefaultValue, field.Directives))
		}
	case ast.Interface, ast.Union, ast.Object:
		root.SetChild(schema.Field(typeName), enumOf(b.possible[d.Name]))
		root.SetChild(schema.Field(fragments), enumOf(b.possible[d.Name]))
		root.Fields[typeName].Output = true
		for _, field := range d.Fields {
			b.addField(root, d, field)
		}
	}
	b.set.Add(&schema.Contract{ID: schema.TypeSort.Of(d.Name), Root: root})
}

// addField adds a field and its arguments. If an interface declares the field, that is its origin, so that a change
// to it in every implementation is one finding.
func (b *builder) addField(root *schema.Node, d *ast.Definition, field *ast.FieldDefinition) {
	owner := ""
	for _, candidate := range append(slices.Clip(d.Interfaces), d.Name) {
		if b.ofInterface[coordinate{candidate, field.Name}] {
			owner = cmp.Or(owner, candidate)
		}
	}
	add := func(key string, n *schema.Node) {
		root.SetChild(schema.Field(key), n)
		if owner != "" {
			n.Origin = owner + "." + key
		}
	}
	n := b.node(d, field.Type)
	n.Output = true
	n.Deprecated = field.Directives.ForName(deprecated) != nil
	add(field.Name, n)
	for _, argument := range field.Arguments {
		key := schema.ArgumentKey(field.Name, argument.Name)
		add(key, b.input(d, argument.Type, argument.DefaultValue, argument.Directives))
	}
}

// input converts an argument or an input field. One that is nullable may be left out, so it becomes optional.
func (b *builder) input(in *ast.Definition, t *ast.Type, byDefault *ast.Value, marks ast.DirectiveList) *schema.Node {
	n := b.node(in, t)
	n.Types &^= schema.Null
	n.Optional = !t.NonNull || byDefault != nil
	n.Deprecated = marks.ForName(deprecated) != nil
	return n
}

func (b *builder) node(in *ast.Definition, t *ast.Type) *schema.Node {
	n := &schema.Node{}
	target := b.types[t.NamedType]
	switch {
	case t.Elem != nil:
		n.Types = schema.Array
		n.Elem = b.node(in, t.Elem)
	case builtIn[t.NamedType] == schema.String:
		n.Types = schema.String
		n.Format = schema.Text
	case builtIn[t.NamedType] != 0:
		n.Types = builtIn[t.NamedType]
	case target == nil:
		b.err = cmp.Or(b.err, fmt.Errorf("%s: %s uses the type %.100q, which is not declared; "+
			"name all of the schema's files, as a folder or a glob", where(in), in.Name, t.NamedType))
	case target.Kind == ast.Enum:
		n.Ref = target.Name
	case target.Kind == ast.Scalar:
		n.Types = schema.Any &^ schema.Null
	default:
		n.Types = schema.Object
	}
	n.Named = t.NamedType
	if !t.NonNull {
		n.Types |= schema.Null
	}
	return n
}
