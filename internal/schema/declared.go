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

// Target returns the name of the definition that name is, in the end, another name for.
func (s *Set) Target(name string) string {
	for hops := 0; hops < len(s.Definitions) && s.Definitions[name] != nil && s.Definitions[name].Ref != ""; hops++ {
		name = s.Definitions[name].Ref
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
