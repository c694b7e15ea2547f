package schema

import (
	"maps"
	"slices"
	"strings"
)

// A union is an object whose keys depend on the word under one of them, the discriminator. In
// {"type": "disk", "gb": 10} and {"type": "share", "host": "a"}, the discriminator is "type" and the
// variants are "disk" and "share". Each node below a union keeps its shape in each variant.

// LoneKey stands in for the discriminator of an object whose only key names its variant, as in {"disk": {…}}.
const LoneKey = "*"

// VariantShape is how a value looks in one variant.
type VariantShape struct {
	Types    Types
	Optional bool
}

const orAbsent = "|absent"

// MarshalText writes the shape as "string|null|absent".
func (s VariantShape) MarshalText() ([]byte, error) {
	if s.Optional {
		return []byte(s.Types.String() + orAbsent), nil
	}
	return s.Types.MarshalText()
}

// UnmarshalText reads what MarshalText wrote.
func (s *VariantShape) UnmarshalText(text []byte) error {
	types, optional := strings.CutSuffix(string(text), orAbsent)
	s.Optional = optional
	return s.Types.UnmarshalText([]byte(types))
}

// Discriminator returns the field whose word names the object's variant. It is nil if there is none.
func (n *Node) Discriminator() *Node {
	key := n.Support().Union
	if key == "" || key == LoneKey {
		return nil
	}
	return n.Fields[key]
}

// SetDiscriminator makes n a union over key. If that field has no known words, or key is empty, n is no union.
// Call SplitVariants afterwards.
func (n *Node) SetDiscriminator(key string) {
	n.EditSupport(func(s *Support) { s.Union = "" })
	if field := n.Fields[key]; field != nil && field.AllWords() != nil {
		field.Enum = field.AllWords()
		n.EditSupport(func(s *Support) { s.Union = key })
	}
	n.forgetVariantsBelow()
}

// SetVariants replaces the node's shape in each variant.
func (n *Node) SetVariants(shapes map[string]VariantShape) {
	n.EditSupport(func(s *Support) { s.Variants = shapes })
}

// forgetVariantsBelow clears the shapes that belong to n's union, or to one around it.
func (n *Node) forgetVariantsBelow() {
	for _, child := range n.UnsortedChildren {
		child.SetVariants(nil)
		if key := child.Support().Union; key == "" || key == LoneKey {
			child.forgetVariantsBelow()
		}
	}
}

// UnionScope is the nearest union around a node.
type UnionScope struct {
	// Key is the discriminator, and is empty outside any union.
	Key string
	// Depth is that of the union's object, as Context counts it.
	Depth int
	// Variants are those in which the node's parent is an object or an array.
	Variants []string
}

// Below returns the scope of the children of n, which lies in scope u with depth objects around it.
func (u UnionScope) Below(n *Node, depth int) UnionScope {
	if discriminator := n.Discriminator(); discriminator != nil {
		return UnionScope{Key: n.Support().Union, Depth: depth + 1, Variants: discriminator.Enum}
	}
	if u.Key == "" {
		return u
	}
	shapes := n.Support().Variants
	hasNoChildren := func(variant string) bool {
		types := shapes[variant].Types
		return types.Kinds() == 0 || n.Types.Has(Object) && !types.Has(Object)
	}
	u.Variants = slices.DeleteFunc(slices.Sorted(maps.Keys(shapes)), hasNoChildren)
	return u
}

// Holds reports whether an observation lies in the given variant.
func (u UnionScope) Holds(o Observation, variant string) bool {
	return o.At.Word(u.Depth, u.Key) == variant
}

// Uniform returns the shapes of a node that looks the same in all variants.
func (u UnionScope) Uniform(n *Node) map[string]VariantShape {
	if u.Key == "" {
		return nil
	}
	shapes := map[string]VariantShape{}
	for _, variant := range u.Variants {
		shapes[variant] = VariantShape{Types: n.Types, Optional: n.Optional}
	}
	return shapes
}

// observed returns the shapes that the observations of n show. objects counts its parents in each variant.
func (u UnionScope) observed(n *Node, step Step, objects map[string]int) map[string]VariantShape {
	present := n.Seen.Observations.CountByWord(u.Depth, u.Key, Observation.IsFirst)
	shapes := map[string]VariantShape{}
	for _, o := range n.Seen.Observations {
		variant := o.At.Word(u.Depth, u.Key)
		if slices.Contains(u.Variants, variant) {
			shapes[variant] = VariantShape{
				Types:    (shapes[variant].Types | o.Type).Normal(),
				Optional: step.Kind == FieldStep && present[variant] < objects[variant],
			}
		}
	}
	return shapes
}

// SplitVariants gives each node below a union its shape in each variant. That comes from the node's
// observations. A stored node keeps the shapes that it has, and if it has none it looks the same in all variants.
func (n *Node) SplitVariants() {
	if n != nil {
		n.splitChildren(UnionScope{}, 0)
	}
}

func (n *Node) splitChildren(scope UnionScope, depth int) {
	scope = scope.Below(n, depth)
	inUnion := scope.Key != ""
	var objects map[string]int
	if inUnion && len(n.Fields) > 0 {
		objects = n.Observations().CountByWord(scope.Depth, scope.Key, Observation.IsObject)
	}
	for step, child := range n.UnsortedChildren {
		hasShapes := child.Support().Variants != nil
		switch {
		case inUnion && child.Seen != nil:
			child.SetVariants(scope.observed(child, step, objects))
		case inUnion && !hasShapes:
			child.SetVariants(scope.Uniform(child))
		case !inUnion && hasShapes:
			child.SetVariants(nil)
		}
		child.splitChildren(scope, DepthBelow(depth, step))
	}
}
