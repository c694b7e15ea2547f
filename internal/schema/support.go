package schema

import (
	"cmp"

	"github.com/drift/drift/internal/support/collect"
)

// How much it takes to call evidence independent of any one test or object.
const (
	SeveralTests   = 3
	SeveralObjects = 3
)

// Support is what a snapshot keeps of the evidence behind an inferred node.
type Support struct {
	// Tests are the tests that saw an object here. A field that is no object relies on the tests of its parent.
	Tests Tests `json:"tests,omitzero"`
	// Several is set if there are fewer than SeveralTests tests, but they saw SeveralObjects different objects.
	Several bool `json:"several,omitzero"`
	// OneValue is set if only one distinct string was seen, so that its format may be chance.
	OneValue bool `json:"one_value,omitzero"`
	// Echo is set if the value was only there when a request had sent it.
	Echo Echo `json:"echo,omitzero"`
	// KeyEcho says the same of the key, whose value may be null, "" or []. It is nil if it equals Echo.
	KeyEcho *Echo `json:"key_echo,omitzero"`
	// Replaced has the types of the sent values that did not come back as they were sent.
	Replaced Types `json:"replaced,omitzero"`
	// SelectedBy are the tests whose GraphQL queries asked for a key that some queries left out.
	SelectedBy Tests `json:"selected_by,omitzero"`
	// Usual marks an optional key that nearly all of several objects had.
	Usual bool `json:"usual,omitzero"`
	// Union is the key that names the object's variant, or LoneKey.
	Union string `json:"union,omitzero"`
	// Variants holds the value's shape in each variant of the nearest union around it. Variants that lack the
	// value are left out.
	Variants map[string]VariantShape `json:"variants,omitzero"`
	// Gone lists the keys whose removal was accepted. One that returns is optional.
	Gone []string `json:"gone,omitzero"`
	Habits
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

// EditSupport changes a copy of what stands behind n, and keeps that.
func (n *Node) EditSupport(edit func(*Support)) {
	s := n.Support()
	edit(&s)
	n.SetSupport(s)
}

// IsZero reports whether s says nothing.
func (s Support) IsZero() bool {
	return s.Tests == nil && !s.Several && !s.OneValue && s.Echo == Unsent && s.KeyEcho == nil && s.Replaced == 0 &&
		s.SelectedBy == nil && !s.Usual && s.Union == "" && s.Variants == nil && s.Gone == nil && s.isEmpty()
}

// EchoOfKey returns the lowest level at which the key had been sent when it came back.
func (s Support) EchoOfKey() Echo { return *cmp.Or(s.KeyEcho, &s.Echo) }

// WithEchoOfKey returns s with that level. Set Echo first.
func (s Support) WithEchoOfKey(level Echo) Support {
	s.KeyEcho = nil
	if level != s.Echo {
		s.KeyEcho = &level
	}
	return s
}

// MergedSupport returns the support of two nodes together. It leaves the variants out, since those of two trees
// need not be of one union.
func MergedSupport(a, b *Node) Support {
	ofA := a.Support()
	ofB := b.Support()
	merged := Support{
		Tests:    ofA.Tests.Union(ofB.Tests),
		Several:  ofA.Several || ofB.Several,
		Echo:     min(ofA.Echo, ofB.Echo),
		Replaced: (ofA.Replaced | ofB.Replaced).Normal(),
		Usual:    ofA.Usual && (ofB.Usual || !b.Optional) || ofB.Usual && !a.Optional,
		Union:    ofA.Union,
		Habits:   ofA.Merge(ofB.Habits),
		Gone:     collect.SortedUnion(ofA.Gone, ofB.Gone),
	}
	merged.SelectedBy = ofA.SelectedBy.Union(ofB.SelectedBy)
	hasManyValues := !ofA.OneValue && a.Format != "" || !ofB.OneValue && b.Format != ""
	merged.OneValue = (ofA.OneValue || ofB.OneValue) && !hasManyValues
	if !a.Types.Has(Object) || ofA.Union == "" && ofB.Union != LoneKey {
		merged.Union = ofB.Union
	}
	// A side that was always null says nothing about when there is a value.
	if a.Types.Kinds() == 0 || b.Types.Kinds() == 0 {
		merged.Echo = max(ofA.Echo, ofB.Echo)
	}
	return merged.WithEchoOfKey(min(ofA.EchoOfKey(), ofB.EchoOfKey()))
}

// MarkMissing records that some further samples all lacked the key.
func (n *Node) MarkMissing() {
	n.Optional = true
	if n.Support().Usual {
		n.EditSupport(func(s *Support) { s.Usual = false })
	}
}
