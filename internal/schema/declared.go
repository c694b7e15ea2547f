package schema

import (
	"cmp"
	"fmt"
)

// Declaration is what a schema can say of a value, and samples cannot.
type Declaration struct {
	// Ref names the definition that has the value's type and children. The
	// node itself then only adds what differs from one use to the next.
	Ref string `json:"ref,omitzero"`
	// Output marks the top of what is only ever read.
	Output     bool    `json:"output,omitzero"`
	Nesting    Nesting `json:"nesting,omitzero"`
	Syntax     Syntax  `json:"syntax,omitzero"`
	MinItems   int32   `json:"min_items,omitzero"`
	MaxItems   int32   `json:"max_items,omitzero"`
	ReadOnly   bool    `json:"read_only,omitzero"`
	Computed   bool    `json:"computed,omitzero"`
	WriteOnly  bool    `json:"write_only,omitzero"`
	Deprecated bool    `json:"deprecated,omitzero"`
	// CreateOnly marks a value that cannot change without replacing its resource.
	CreateOnly bool `json:"create_only,omitzero"`
	// Default is what a Pulumi package fills in for an input that is left unset.
	Default Default `json:"default,omitzero"`
	// MustSend marks an optional key that only answers may lack.
	MustSend bool `json:"must_send,omitzero"`
	// Named is the value's type, where requests must spell that name, as in GraphQL.
	Named string `json:"named,omitzero"`
	// Partial marks map values that describe only the keys which fit a pattern.
	Partial bool `json:"partial,omitzero"`
	// Merged marks elements or map values that stand for several declarations, such as the positions of a tuple.
	Merged bool `json:"-"`
	// Origin names the type that a member of a combination was declared in.
	Origin string `json:"from,omitzero"`
	// Constraints are kept only for what is written.
	Constraints *Constraints `json:"constraints,omitzero"`
}

// SeveralOrigins is the Origin of a member that more than one type declares.
const SeveralOrigins = "*"

// Constraints are what a value must satisfy, apart from its type.
type Constraints struct {
	Value      Range `json:"value,omitzero"`
	Length     Range `json:"length,omitzero"`
	Properties Range `json:"properties,omitzero"`
	// Checks are those that cannot be ordered by strictness, such as patterns and CEL rules, sorted.
	Checks []string `json:"checks,omitempty"`
}

// Range has a nil end where it is open.
type Range struct {
	Min *Bound `json:"min,omitzero"`
	Max *Bound `json:"max,omitzero"`
}

// Bound is one end of a Range.
type Bound struct {
	At        float64 `json:"at"`
	Exclusive bool    `json:"exclusive,omitzero"`
}

// Intersect returns the range of what both allow. It keeps r's own ends unless other's are stricter.
func (r Range) Intersect(other Range) Range {
	return Range{Min: stricter(r.Min, other.Min, +1), Max: stricter(r.Max, other.Max, -1)}
}

// stricter picks one of two ends of a range. inward is +1 if a higher value is stricter, and -1 if a lower one is.
func stricter(a, b *Bound, inward int) *Bound {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	excludesMore := a.At == b.At && b.Exclusive && !a.Exclusive
	if cmp.Compare(b.At, a.At) == inward || excludesMore {
		return b
	}
	return a
}

// Nesting is the kind of a Terraform collection: list, set, map, tuple or single.
type Nesting string

// Syntax is how a Terraform value is declared; empty for a plain attribute.
type Syntax string

// The syntaxes. A Member of an object type has no flags of its own.
const (
	Block      Syntax = "block"
	NestedType Syntax = "nested"
	Member     Syntax = "member"
)

// The fields under which a Pulumi resource or function has its two sides.
const (
	Inputs  = "inputs"
	Outputs = "outputs"
)

// ProviderCode is the input and output in which a dynamic resource has its provider.
const ProviderCode = "__provider"

// Resolve follows n's reference, if it has one. The result shares its
// children with the definition, and has no type if that is unknown.
func (s *Set) Resolve(n *Node) *Node {
	for hops := 0; n != nil && n.Ref != ""; hops++ {
		resolved := Node{}
		if definition := s.Definitions[n.Ref]; definition != nil && hops <= len(s.Definitions) {
			resolved = *definition
		}
		n = n.overlay(resolved)
	}
	return n
}

// Target follows a chain of definitions that only refer to another, and returns the name of the last.
func (s *Set) Target(name string) string {
	for range len(s.Definitions) { // a longer chain is a loop
		definition := s.Definitions[name]
		if definition == nil || definition.Ref == "" {
			break
		}
		name = definition.Ref
	}
	return name
}

// overlay returns definition with what n, one use of it, adds.
func (n *Node) overlay(definition Node) *Node {
	if definition.Types != 0 || definition.Ref != "" {
		definition.Types |= n.Types
	}
	definition.Optional = n.Optional
	definition.Output = definition.Output || n.Output
	definition.Sensitive = definition.Sensitive || n.Sensitive
	definition.Deprecated = definition.Deprecated || n.Deprecated
	definition.ReadOnly = definition.ReadOnly || n.ReadOnly
	definition.WriteOnly = definition.WriteOnly || n.WriteOnly
	definition.Computed = n.Computed
	definition.CreateOnly = n.CreateOnly
	definition.Default = n.Default
	definition.MustSend = n.MustSend
	definition.Constraints = cmp.Or(n.Constraints, definition.Constraints)
	return &definition
}

// adoptDefinitions moves other's definitions into s, renaming those whose
// names are taken.
func (s *Set) adoptDefinitions(other *Set) {
	renamed := map[string]string{}
	for name := range other.Definitions {
		if s.Definitions[name] != nil {
			renamed[name] = fmt.Sprintf("%s~%d", name, len(s.Contracts))
		}
	}
	rename := func(_ Path, n *Node) { n.Ref = cmp.Or(renamed[n.Ref], n.Ref) }
	for name, definition := range other.Definitions {
		definition.Walk(rename)
		s.Definitions[cmp.Or(renamed[name], name)] = definition
	}
	if len(renamed) > 0 {
		for _, c := range other.Contracts {
			c.Root.Walk(rename)
		}
	}
}

// OwnConstraints returns a copy of the node's constraints, which is empty if it has none.
func (n *Node) OwnConstraints() Constraints {
	if n.Constraints == nil {
		return Constraints{}
	}
	return *n.Constraints
}
