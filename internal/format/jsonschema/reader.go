package jsonschema

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Lookup finds what a $ref points to, from within the document called base.
// name must be the same for every way of writing one target. A nil schema
// with no error is a type of another package, which is no part of this one.
type Lookup func(ref, base string) (name string, target *Schema, targetBase string, err error)

// Library finds what a Lookup cannot.
type Library interface {
	// Properties is a Lookup for a reference that stands for an object's properties.
	Properties(ref, base string) (name string, properties Properties, targetBase string, err error)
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
	// Library is set for a dialect that has inheritance and shared properties.
	Library Library

	pending map[string]func() *schema.Node
	depth   int
	blends  int
	foreign map[string]bool
	unread  map[string]bool
	err     error
}

// NewReader returns a Reader that adds its definitions to set.
func NewReader(set *schema.Set, lookup Lookup) *Reader {
	return &Reader{
		set: set, lookup: lookup,
		pending: map[string]func() *schema.Node{}, foreign: map[string]bool{}, unread: map[string]bool{},
	}
}

// Place is where a schema stands: its document, and a name unique to it.
type Place struct{ Base, Name string }

func (p Place) below(key string) Place { return Place{p.Base, p.Name + "/" + key} }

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
	switch composed := len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) > 0; {
	case s.wrapped() != nil:
		n = r.Node(s.wrapped(), at.below("only"))
		n.Types |= s.nullAlternative()
	case composed || s.Ref != "" && len(s.Properties)+len(s.Required) > 0:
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
	if known := r.addFields(n, s, at); !known {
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
		// A password may be required, and still never be sent back.
		field.Optional = !required[name] || property != nil && (bool(property.WriteOnly) || r.DefaultsFill && property.Default != nil)
		n.SetChild(schema.Field(name), field)
	}
	if link := s.Properties[elsewhere]; link != nil {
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
		if name != elsewhere {
			add(name, property, r.Node(property, at.below("properties/"+name)))
		}
	}
	return true
}

func (r *Reader) sharedProperties(ref, base string) (Properties, Place) {
	const mostHops = 20
	for hops := 0; r.Library != nil && hops < mostHops; hops++ {
		name, properties, targetBase, err := r.Library.Properties(ref, base)
		r.err = cmp.Or(r.err, err)
		if properties[elsewhere] == nil {
			return properties, Place{targetBase, name}
		}
		ref = properties[elsewhere].Ref
		base = targetBase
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

// reference stands for a schema, and for its subtypes if it has a discriminator.
func (r *Reader) reference(ref, base string) *schema.Node {
	n, target, at := r.exactly(ref, base)
	if target == nil || target.Discriminator == nil || len(target.OneOf)+len(target.AnyOf) > 0 || r.Library == nil {
		return n
	}
	return r.define(at.Name+subtypesSuffix, func() *schema.Node { return r.withSubtypes(n, target.Discriminator, at) })
}

// exactly refers to a schema without its subtypes, as one that extends it does.
func (r *Reader) exactly(ref, base string) (*schema.Node, *Schema, Place) {
	name, target, targetBase, err := r.lookup(ref, base)
	at := Place{targetBase, name}
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return &schema.Node{}, nil, at
	}
	if target == nil {
		r.foreign[name] = true
		return &schema.Node{}, nil, at
	}
	return r.define(name, func() *schema.Node {
		n := r.Node(target, at)
		if len(target.AllOf) == 1 && target.wrapped() == target.AllOf[0] {
			n.Ref = strings.TrimSuffix(n.Ref, subtypesSuffix) // a subtype that adds nothing
		}
		return n
	}), target, at
}

// NotCompared notes a part of the document that drift does not read.
func (r *Reader) NotCompared(part string) { r.unread[part] = true }

// define returns a reference to name, which build works out when it is first needed.
func (r *Reader) define(name string, build func() *schema.Node) *schema.Node {
	const longestName = 120
	if len(name) > longestName {
		// Combinations of combinations would repeat their whole history.
		name = fmt.Sprintf("combined-%.8x", sha256.Sum256([]byte(name)))
	}
	if _, known := r.pending[name]; !known {
		r.pending[name] = build
	}
	n := &schema.Node{}
	n.Ref = name
	return n
}

// force works a definition out. One that is made of itself is left unknown there.
func (r *Reader) force(name string) {
	build := r.pending[name]
	if build == nil {
		return
	}
	r.pending[name] = nil
	if r.depth > schema.MaxDepth || len(r.pending) > schema.MaxPaths {
		r.err = cmp.Or(r.err, error(schema.LimitError(fmt.Sprintf("its schemas combine past the limit of %d levels or %d definitions", schema.MaxDepth, schema.MaxPaths))))
		return
	}
	r.depth++
	definition := build()
	r.set.Definitions[name] = definition
	r.force(definition.Ref)
	r.depth--
}

// Finish works out the definitions that the set's contracts reach, and those
// in keep, and drops the rest.
func (r *Reader) Finish(keep ...*schema.Node) error {
	for _, c := range r.set.Sorted() {
		keep = append(keep, c.Root)
	}
	reached := map[string]bool{}
	for i := 0; i < len(keep) && r.err == nil; i++ {
		keep[i].Walk(func(_ schema.Path, n *schema.Node) {
			if n.Ref != "" && !reached[n.Ref] {
				reached[n.Ref] = true
				r.force(n.Ref)
				keep = append(keep, r.set.Definitions[n.Ref])
			}
		})
	}
	maps.DeleteFunc(r.set.Definitions, func(name string, _ *schema.Node) bool { return !reached[name] })
	if names := slices.Sorted(maps.Keys(r.foreign)); len(names) > 0 {
		note := fmt.Sprintf("the types of other packages are not inspected (%d, such as %s)", len(names), names[0])
		r.set.Notes = append(r.set.Notes, note)
	}
	if parts := slices.Sorted(maps.Keys(r.unread)); len(parts) > 0 {
		r.set.Notes = append(r.set.Notes, "these parts of the description are not compared: "+strings.Join(parts, ", "))
	}
	return r.err
}

// ErrNoTarget is for a Lookup to wrap.
var ErrNoTarget = errors.New("points to nothing in the document; correct it, or get the document again")
