package schema

import (
	"maps"
	"slices"
	"strings"
)

// How much it takes to call evidence independent of any one test or object.
const (
	SeveralTests   = 3
	SeveralObjects = 3
)

// Support is what a snapshot keeps of the evidence behind an inferred node.
type Support struct {
	// Tests are those that showed an object here. A field goes by its object's.
	Tests Tests `json:"tests,omitzero"`
	// Several is set where few tests showed several independent objects.
	Several bool `json:"several,omitzero"`
	// OneValue marks a format that only one distinct string has had.
	OneValue bool `json:"one_value,omitzero"`
	Echo     Echo `json:"echo,omitzero"`
	// Defaulted marks a value that was there even after a request had sent null for it.
	Defaulted bool `json:"defaulted,omitzero"`
	// Union is the key that names the object's variant, or LoneKey.
	Union string `json:"union,omitzero"`
	// Variants holds the value's shape in each variant, of the nearest union around it, that has it.
	Variants map[string]VariantShape `json:"variants,omitzero"`
	// Gone lists the keys whose removal was accepted. One that returns is optional.
	Gone []string `json:"gone,omitzero"`
}

// Support returns what stands behind n, which may be nil.
func (n *Node) Support() Support {
	if n == nil || n.support == nil {
		return Support{}
	}
	return *n.support
}

// SetSupport replaces what stands behind n. Clones share a Support, which is therefore never edited.
func (n *Node) SetSupport(s Support) {
	n.support = nil
	if !s.IsZero() {
		kept := s
		n.support = &kept
	}
}

func (n *Node) editSupport(edit func(*Support)) {
	s := n.Support()
	edit(&s)
	n.SetSupport(s)
}

// IsZero reports whether s says nothing.
func (s Support) IsZero() bool {
	return s.Tests == nil && !s.Several && !s.OneValue && s.Echo == Unsent && !s.Defaulted && s.Union == "" && s.Variants == nil && s.Gone == nil
}

// unionSupport leaves the variants out, since those of two trees need not be of one union.
func unionSupport(a, b *Node) Support {
	x := a.Support()
	y := b.Support()
	both := Support{
		Tests: x.Tests.Union(y.Tests), Several: x.Several || y.Several, Echo: min(x.Echo, y.Echo), Union: x.Union,
		OneValue:  (x.OneValue || a.Format == "") && (y.OneValue || b.Format == "") && (x.OneValue || y.OneValue),
		Defaulted: x.Defaulted || y.Defaulted,
		Gone:      sortedUnion(x.Gone, y.Gone),
	}
	if !a.Types.Has(Object) || x.Union == "" && y.Union != LoneKey {
		both.Union = y.Union
	}
	if a.Types.Kinds() == 0 || b.Types.Kinds() == 0 {
		both.Echo = max(x.Echo, y.Echo)
	}
	return both
}

func sortedUnion[S ~[]T, T ~string](a, b S) S {
	if len(a)+len(b) == 0 {
		return nil
	}
	union := slices.Concat(a, b)
	slices.Sort(union)
	return slices.Compact(union)
}

// Tests is a sorted set of tests.
type Tests []TestID

// Union returns the tests that are in either set.
func (t Tests) Union(other Tests) Tests { return sortedUnion(t, other) }

// Has reports whether the set holds a test.
func (t Tests) Has(test TestID) bool {
	_, found := slices.BinarySearch(t, test)
	return found
}

// Covers reports whether the set holds all of other.
func (t Tests) Covers(other Tests) bool {
	return !slices.ContainsFunc(other, func(test TestID) bool { return !t.Has(test) })
}

// MarshalText writes the ids with spaces between.
func (t Tests) MarshalText() (text []byte, _ error) {
	for i, test := range t {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, test...)
	}
	return text, nil
}

// UnmarshalText reads what MarshalText wrote.
func (t *Tests) UnmarshalText(text []byte) error {
	*t = Tests{}
	for _, id := range strings.Fields(string(text)) {
		*t = append(*t, TestID(id))
	}
	slices.Sort(*t)
	return nil
}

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

// RenameTest gives the set's only test the name of the only test of other.
func (s *Set) RenameTest(other *Set) {
	to := slices.Collect(maps.Keys(other.Tests))[0]
	for _, c := range s.Contracts {
		c.Questions = slices.Clone(c.Questions)
		for i := range c.Questions {
			c.Questions[i].Test = to
		}
		for _, reply := range c.Replies {
			reply.At.Test = to
		}
		c.Root.Walk(func(_ Path, n *Node) {
			if n.Support().Tests != nil {
				n.editSupport(func(s *Support) { s.Tests = Tests{to} })
			}
		})
	}
	s.Tests = maps.Clone(other.Tests)
}
