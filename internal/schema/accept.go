package schema

import (
	"maps"
	"slices"
)

// Accept makes c the baseline that results from accepting it over known: what
// was contradicted is replaced, and what was merely not seen this time is kept.
// It uses up known.
func (c *Contract) Accept(known *Contract) {
	if c.Root != nil && known.Root != nil && c.XML != known.XML {
		known.Root = nil
	}
	if known.Root != nil && c.Root != nil {
		align(known.Root, c.Root, alignment{markup: c.XML})
		c.Root.SplitVariants()
	}
	root := accept(known.Root, c.Root, acceptance{})
	c.XML = c.XML || c.Root == nil && known.XML
	known.Root = nil
	c.Root = nil
	known.Gaps = 0
	c.Merge(known)
	c.Root = root
	// The observations describe only part of what is now known.
	c.Root.Walk(func(_ Path, n *Node) { n.Seen = nil })
	c.Root.SplitVariants()
}

type acceptance struct {
	// scope is that of the observed node, and depth counts the objects around it.
	scope UnionScope
	depth int
	field bool
}

func accept(known, observed *Node, at acceptance) *Node {
	if known == nil {
		return observed
	}
	if observed == nil {
		return known
	}
	if was, is := known.Types.Kinds(), observed.Types.Kinds(); was != 0 && is != 0 && !was.Has(is) {
		observed.Types |= known.Types & Null
		observed.Optional = observed.Optional || known.Optional
		observed.editSupport(func(s *Support) { s.Variants = nil })
		return observed
	}
	support := unionSupport(known, observed)
	support.Variants = acceptVariants(known, observed, at)
	if known.Support().Union == LoneKey && len(observed.Fields) > 1 && observed.Support().Union != LoneKey {
		support.Union = observed.Support().Union
	}
	below := acceptance{scope: at.scope.Below(observed, at.depth), depth: at.depth}
	if observed.Types.Has(Object) {
		support.Gone = acceptFields(known, observed, acceptance{below.scope, at.depth + 1, true})
	}
	known.Elem, known.Embedded = accept(known.Elem, observed.Elem, below), accept(known.Embedded, observed.Embedded, below)
	acceptStrings(known, observed)
	known.Facts = known.union(observed.Facts)
	known.normalise()
	support.OneValue = support.OneValue && known.Format.Specific()
	support.Several = support.Several && len(support.Tests) < SeveralTests
	if support.Union != LoneKey {
		support.Union = acceptDiscriminator(known, observed, support.Union)
	}
	known.SetSupport(support)
	return known
}

// acceptDiscriminator returns key if it still names the variants of known, and otherwise "".
func acceptDiscriminator(known, observed *Node, key string) string {
	field := known.Fields[key]
	if field != nil && field.Enum == nil && observed.Support().Union == key {
		field.Enum = observed.Fields[key].Enum
	}
	if key == "" || field == nil || field.Enum == nil {
		return ""
	}
	return key
}

func acceptStrings(known, observed *Node) {
	switch {
	case known.Format == "":
		known.Enum = observed.Enum
	case observed.Format != "":
		known.Enum = unionEnums(known.Enum, observed.Words())
	}
	if known.Format.Specific() && observed.Format.Specific() && !known.Format.Covers(observed.Format) {
		known.Format = observed.Format
	}
	if observed.Format != "" && observed.Embedded == nil {
		known.Embedded = nil
	}
}

// acceptVariants adds the observed shapes to the known ones. observed may be nil.
func acceptVariants(known, observed *Node, at acceptance) map[string]VariantShape {
	shapes := maps.Clone(known.Support().Variants)
	seen := observed.Support().Variants
	if shapes == nil {
		return seen
	}
	for _, variant := range at.scope.Variants {
		was, wasThere := shapes[variant]
		if is, isThere := seen[variant]; isThere {
			shapes[variant] = VariantShape{(was.Types | is.Types).Normal(), was.Optional || is.Optional}
		} else if wasThere && at.field {
			shapes[variant] = VariantShape{was.Types, true}
		}
	}
	return shapes
}

// acceptFields returns the keys that are gone. A key is dropped only if all that
// showed it was asked again, and required only if that holds and it never went before.
func acceptFields(known, observed *Node, at acceptance) []string {
	gone := known.Support().Gone
	askedAgain := observed.Support().Tests.Covers(known.Support().Tests) && wordsCovered(known, observed)
	for name, field := range known.Fields {
		switch {
		case observed.Fields[name] != nil:
		case !field.Optional && askedAgain:
			delete(known.Fields, name)
			gone = sortedUnion(gone, []string{name})
		default:
			variants := acceptVariants(field, nil, at)
			field.editSupport(func(s *Support) { s.Variants = variants })
			field.Optional = true
		}
	}
	for name, field := range observed.Fields {
		if known.Fields[name] == nil && known.Types.Has(Object) && (!askedAgain || slices.Contains(gone, name)) {
			field.Optional = true
			if slices.Contains(gone, name) {
				field.editSupport(func(s *Support) { s.Variants = nil })
			}
		}
		known.SetChild(Field(name), accept(known.Fields[name], field, at))
	}
	if observed.keying() == keyedByName {
		known.Values = nil
	}
	at.field = false
	known.Values = accept(known.Values, observed.Values, at)
	if known.IsMap() || observed.IsMap() && observed.keying() != keyedByName {
		known.foldFields()
		return nil
	}
	return sortedUnion(slices.DeleteFunc(slices.Clone(gone), func(name string) bool { return known.Fields[name] != nil }), nil)
}

// wordsCovered reports whether observed shows every variant and stage of known.
func wordsCovered(known, observed *Node) bool {
	for key, field := range known.Fields {
		if is := observed.Fields[key]; is != nil && (NamesKind(key) || NamesStage(key) || key == known.Support().Union) {
			if slices.ContainsFunc(field.Enum, func(word string) bool { return !slices.Contains(is.Words(), word) }) {
				return false
			}
		}
	}
	return true
}
