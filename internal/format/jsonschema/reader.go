package jsonschema

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Lookup finds what a $ref points to, from within the document called base.
// name must be the same for every way of writing one target. A nil schema
// with no error is a target that is not followed.
type Lookup func(ref, base string) (name string, target *Schema, targetBase string, err error)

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

	pending    map[string]func() *schema.Node
	depth      int
	unfollowed map[string]bool
	err        error
}

// NewReader returns a Reader that adds its definitions to set.
func NewReader(set *schema.Set, lookup Lookup) *Reader {
	return &Reader{set: set, lookup: lookup, pending: map[string]func() *schema.Node{}, unfollowed: map[string]bool{}}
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
	var n *schema.Node
	switch composed := len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) > 0; {
	case s.wrapped() != nil:
		n = r.Node(s.wrapped(), at.below("only"))
		n.Types |= s.nullAlternative()
	case composed || s.Ref != "" && len(s.Properties)+len(s.Required) > 0:
		n = r.define(at.Name+"/composed", func() *schema.Node { return r.compose(s, at) })
	case s.Ref != "":
		n = r.reference(s.Ref, at.Base)
	default:
		n = r.plain(s, at)
	}
	if s.Nullable || s.SwaggerNullable {
		n.Types |= schema.Null
	}
	n.Deprecated, n.Sensitive = n.Deprecated || bool(s.Deprecated || s.DeprecationMessage), bool(s.Secret)
	return n
}

func (r *Reader) plain(s *Schema, at Place) *schema.Node {
	n := &schema.Node{Facts: schema.Facts{Types: s.types()}}
	if n.Types.IsAny() {
		return n
	}
	n.MinItems, n.MaxItems = int32(min(s.MinItems, math.MaxInt32)), int32(min(s.MaxItems, math.MaxInt32))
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
	n.Enum = slices.Compact(slices.Sorted(slices.Values(n.Enum)))
	r.addChildren(n, s, at)
	return n
}

func (r *Reader) addChildren(n *schema.Node, s *Schema, at Place) {
	required := map[string]bool{}
	for _, name := range s.Required {
		required[name] = true
	}
	for name, property := range s.Properties {
		field := r.Node(property, at.below("properties/"+name))
		// A password may be required, and still never be sent back.
		field.Optional = !required[name] || property != nil && (bool(property.WriteOnly) || r.DefaultsFill && property.Default != nil)
		n.SetChild(schema.Field(name), field)
	}
	values := s.AdditionalProperties
	if values == nil && s.Properties == nil {
		values = r.MapValues
	}
	if s.PreserveUnknown {
		values = &Schema{}
	}
	if values != nil && !values.boolean && n.Types.Has(schema.Object) {
		n.Values = r.Node(values, at.below("values"))
	}
	if n.Types.Has(schema.Array) {
		n.Elem = r.Node(s.Items, at.below("items"))
	}
}

func (r *Reader) reference(ref, base string) *schema.Node {
	name, target, targetBase, err := r.lookup(ref, base)
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return &schema.Node{}
	}
	if target == nil {
		r.NotFollowed(name)
		return &schema.Node{}
	}
	return r.define(name, func() *schema.Node { return r.Node(target, Place{targetBase, name}) })
}

// NotFollowed notes an outside reference that was left alone.
func (r *Reader) NotFollowed(name string) { r.unfollowed[name] = true }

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
	if names := slices.Sorted(maps.Keys(r.unfollowed)); len(names) > 0 {
		r.set.Notes = append(r.set.Notes, fmt.Sprintf("outside references were not followed, so what they describe is not inspected (%d, such as %s)", len(names), names[0]))
	}
	return r.err
}

// ErrNoTarget is for a Lookup to wrap.
var ErrNoTarget = errors.New("points to nothing in the document; correct it, or get the document again")
