package jsonschema

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Lookup finds what a $ref points to, from within the document called base. The place's name must be the same for
// every way of writing one target. A nil schema with no error is a type of another package, which is not inspected.
type Lookup func(ref, base string) (*Schema, Place, error)

// Library finds what a Lookup cannot.
type Library interface {
	// Properties is a Lookup for a reference that stands for an object's properties.
	Properties(ref, base string) (Properties, Place, error)
	// Subtypes returns references, from within base, to the schemas that extend the one called name.
	Subtypes(name string, discriminator *Discriminator, base string) []string
}

// Reader converts schemas for one set. Whatever refers to or combines other
// schemas becomes a definition, worked out once and only when it is needed,
// so cycles end and no tree grows with the number of ways through it.
type Reader struct {
	set    *schema.Set
	lookup Lookup
	// DefaultsFill is set where a default makes a required property optional to write.
	DefaultsFill bool
	// BareRefs is set for the drafts that ignore whatever stands beside a $ref.
	BareRefs bool
	// MapValues is the type of a map's values where a dialect leaves it unsaid.
	MapValues *Schema
	// Constrained is set where values are written, so that what they must satisfy matters.
	Constrained bool
	// KeepsDefaults is set where the client fills them in, so that a new one changes what is sent.
	KeepsDefaults bool
	// Library is set for a dialect that has inheritance and shared properties.
	Library Library

	// pending has a builder for each definition, which is nil once it has been started.
	pending map[string]func() *schema.Node
	// depth counts the builders that are running, and merges the combinations that were worked out.
	depth  int
	merges int
	// otherPackages and unread are what the notes will say was not compared.
	otherPackages map[string]bool
	unread        map[string]bool
	err           error
}

// NewReader returns a Reader that adds its definitions to set.
func NewReader(set *schema.Set, lookup Lookup) *Reader {
	return &Reader{
		set: set, lookup: lookup,
		pending: map[string]func() *schema.Node{}, otherPackages: map[string]bool{}, unread: map[string]bool{},
	}
}

// Place is where a schema stands: its document, and a name unique to it.
type Place struct{ Base, Name string }

func (p Place) below(key string) Place { return Place{Base: p.Base, Name: p.Name + "/" + key} }

// Node converts a schema. Its references hold once Finish has run.
func (r *Reader) Node(s *Schema, at Place) *schema.Node {
	if s == nil {
		s = &Schema{}
	}
	if s.Ref != "" && r.BareRefs {
		return r.reference(s.Ref, at.Base)
	}
	r.noteUnread(s)
	var n *schema.Node
	composed := len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) > 0
	extendsReference := s.Ref != "" && len(s.Properties)+len(s.Required) > 0
	switch {
	case s.wrapped() != nil:
		n = r.Node(s.wrapped(), at.below("only"))
		n.Types |= s.nullAlternative()
	case composed || extendsReference:
		n = r.define(at.Name+"/composed", func() *schema.Node { return r.compose(s, at) })
	case s.Ref != "":
		n = r.reference(s.Ref, at.Base)
	case s.DynamicRef != "":
		n = r.reference(s.DynamicRef, at.Base)
	default:
		n = r.plain(s, at)
	}
	if r.Constrained {
		n.Constraints = s.constraints()
	}
	if s.Nullable || s.SwaggerNullable {
		n.Types |= schema.Null
	}
	n.Deprecated = n.Deprecated || bool(s.Deprecated || s.DeprecationMessage)
	n.Sensitive = bool(s.Secret)
	n.CreateOnly = bool(s.WillReplaceOnChanges || s.ReplaceOnChanges)
	if r.KeepsDefaults {
		n.Default = s.canonicalDefault()
	}
	return n
}

func (r *Reader) noteUnread(s *Schema) {
	if s.Then || s.Else {
		r.NotCompared("if/then/else")
	}
	if s.DependentSchemas {
		r.NotCompared("dependentSchemas")
	}
	if s.ContentSchema {
		r.NotCompared("contentSchema")
	}
	if r.Constrained && s.hasUnreadBound() {
		r.NotCompared("bounds that are not written as numbers")
	}
}

// plain converts the keywords of a schema that neither refer to others nor combine them.
func (r *Reader) plain(s *Schema, at Place) *schema.Node {
	n := &schema.Node{Facts: schema.Facts{Types: s.types()}}
	if n.Types.IsAny() && s.impliedTypes() != 0 {
		n.Types = s.impliedTypes()
	}
	if n.Types.IsAny() {
		// Beside a $ref or properties, an unknown type loses nothing, and Pulumi writes such.
		for _, name := range s.Type {
			if name != "" && typesByName[name] == 0 {
				r.NotCompared(fmt.Sprintf("the unknown type %.40q", name))
			}
		}
		return n
	}
	n.MinItems = int32(min(s.MinItems, math.MaxInt32))
	n.MaxItems = int32(min(s.MaxItems, math.MaxInt32))
	if n.Types.Has(schema.String) {
		n.Format = cmp.Or(formats[s.Format], schema.Format(s.Format))
	}
	if n.Types.Has(schema.Integer) && s.Format != "int32" {
		n.Width = schema.Int64
	}
	for _, member := range s.members() {
		if member.Kind() != 'n' {
			n.Enum = append(n.Enum, text(member))
		}
	}
	n.Enum = collect.SortedUnion(n.Enum)
	fieldsKnown := r.addFields(n, s, at)
	if !fieldsKnown {
		return &schema.Node{}
	}
	if n.Types.Has(schema.Object) {
		n.Values = r.values(s, at.below("values"))
	}
	if n.Types.Has(schema.Array) {
		n.Elem = r.elements(s, at.below("items"))
	}
	return n
}

// addFields reports false if the fields are behind a reference that leads nowhere.
func (r *Reader) addFields(n *schema.Node, s *Schema, at Place) bool {
	required := map[string]bool{}
	for _, name := range s.Required {
		required[name] = true
	}
	add := func(name string, property *Schema, field *schema.Node) {
		field.Optional = !required[name] || r.mayBeMissing(property)
		n.SetChild(schema.Field(name), field)
	}
	if link := s.Properties[sharedPropertiesKey]; link != nil {
		shared, from := r.sharedProperties(link.Ref, at.Base)
		if shared == nil {
			return false
		}
		for name, property := range shared {
			place := from.below(name)
			add(name, property, r.define(place.Name, func() *schema.Node { return r.Node(property, place) }))
		}
	}
	for name, property := range s.Properties {
		if name != sharedPropertiesKey {
			add(name, property, r.Node(property, at.below("properties/"+name)))
		}
	}
	return true
}

// mayBeMissing reports whether a property can be left out though it is required. A password, say, is never sent back.
func (r *Reader) mayBeMissing(property *Schema) bool {
	if property == nil {
		return false
	}
	isFilledIn := r.DefaultsFill && property.Default != nil
	return bool(property.WriteOnly) || isFilledIn
}

// sharedProperties follows a reference that stands for an object's properties. They are nil if it leads nowhere.
func (r *Reader) sharedProperties(ref, base string) (Properties, Place) {
	for hops := 0; r.Library != nil && hops < MostHops; hops++ {
		properties, at, err := r.Library.Properties(ref, base)
		r.err = cmp.Or(r.err, err)
		if properties[sharedPropertiesKey] == nil {
			return properties, at
		}
		ref = properties[sharedPropertiesKey].Ref
		base = at.Base
	}
	err := fmt.Errorf("the $ref %.100q does not lead to an object's properties; write them out", WithoutCredentials(ref))
	r.err = cmp.Or(r.err, err)
	return nil, Place{}
}

// values describes the members that have no property, and is nil if nothing does.
func (r *Reader) values(s *Schema, at Place) *schema.Node {
	values := s.AdditionalProperties
	if values == nil && s.Properties == nil {
		values = r.MapValues
	}
	if s.PreserveUnknown {
		values = &Schema{}
	}
	rest := cmp.Or(values, s.UnevaluatedProperties)
	if len(s.PatternProperties) == 0 && (rest == nil || rest.boolean) {
		return nil
	}
	alternatives := []*Schema{rest}
	for _, pattern := range slices.Sorted(maps.Keys(s.PatternProperties)) {
		alternatives = append(alternatives, s.PatternProperties[pattern])
	}
	n := r.Node(anyOf(alternatives), at)
	if len(s.PatternProperties) > 0 || values == nil {
		n.Merged = true
		n.Partial = rest == nil || rest.boolean && !rest.allowsNothing
	}
	return n
}

// elements merges the positions of a tuple.
func (r *Reader) elements(s *Schema, at Place) *schema.Node {
	if len(s.PrefixItems) == 0 {
		return r.Node(s.Items, at)
	}
	n := r.Node(anyOf(append(slices.Clone(s.PrefixItems), s.Items)), at)
	n.Merged = true
	return n
}
