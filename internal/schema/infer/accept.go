package infer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/collect"
)

// Accept turns observed into the baseline that results from accepting it over known, which it uses up.
// What was contradicted is replaced, and what was merely not seen this time is kept.
func Accept(known, observed *schema.Contract) {
	if known.Root != nil && observed.Root != nil && known.XML != observed.XML {
		known.Root = nil
	}
	if known.Root != nil && observed.Root != nil {
		align(known.Root, observed.Root, alignment{markup: observed.XML})
		observed.Root.SplitVariants()
	}
	root := accept(known.Root, observed.Root, acceptance{})
	observed.XML = observed.XML || observed.Root == nil && known.XML

	// With the trees out of the way, Merge joins only what the contracts say apart from them.
	known.Root = nil
	observed.Root = nil
	known.Gaps = 0
	known.Announced = schema.Announcement{} // it may have been put off, or withdrawn
	observed.Merge(known)
	observed.Root = root

	// The observations describe only part of what is now known.
	root.Walk(func(_ schema.Path, n *schema.Node) { n.Seen = nil })
	root.SplitVariants()
	NoteHabits(root, observed.Behaviours)
}

// acceptance is where an observed node lies in its tree.
type acceptance struct {
	scope schema.UnionScope
	// depth counts the objects around it.
	depth   int
	isField bool
}

// accept returns the node that takes the place of known. Either may be nil.
func accept(known, observed *schema.Node, at acceptance) *schema.Node {
	if known == nil || observed == nil {
		return cmp.Or(known, observed)
	}
	if isRetyped(known, observed) {
		observed.Types |= known.Types & schema.Null
		observed.Optional = observed.Optional || known.Optional
		observed.SetVariants(nil)
		return observed
	}
	support := schema.MergedSupport(known, observed)
	support.Variants = acceptVariants(known, observed, at)
	noLongerLone := len(observed.Fields) > 1 && observed.Support().Union != schema.LoneKey
	if known.Support().Union == schema.LoneKey && noLongerLone {
		support.Union = observed.Support().Union
	}

	below := acceptance{scope: at.scope.Below(observed, at.depth), depth: at.depth}
	if observed.Types.Has(schema.Object) {
		support.Gone = acceptMembers(known, observed, below)
	}
	known.Elem = accept(known.Elem, observed.Elem, below)
	known.Embedded = accept(known.Embedded, observed.Embedded, below)
	acceptStrings(known, observed)
	known.Facts = schema.MergedFacts(known.Facts, observed.Facts)
	known.Normalise()

	support.OneValue = support.OneValue && known.Format.Specific()
	support.Several = support.Several && len(support.Tests) < schema.SeveralTests
	if support.Union != schema.LoneKey {
		support.Union = acceptDiscriminator(known, observed, support.Union)
	}
	known.SetSupport(support)
	return known
}

// isRetyped reports whether both nodes have had values other than null, and never of the same kind.
func isRetyped(known, observed *schema.Node) bool {
	was := known.Types.Kinds()
	is := observed.Types.Kinds()
	return was != 0 && is != 0 && !was.Has(is)
}

// acceptDiscriminator returns key if it still names the variants of known, and otherwise "".
func acceptDiscriminator(known, observed *schema.Node, key string) string {
	field := known.Fields[key]
	if key == "" || field == nil {
		return ""
	}
	if field.Enum == nil && observed.Support().Union == key {
		field.Enum = observed.Fields[key].Enum
	}
	if field.Enum == nil {
		return ""
	}
	return key
}

func acceptStrings(known, observed *schema.Node) {
	sawStrings := observed.Format != ""
	switch {
	case known.Format == "":
		known.Enum = observed.Enum
	case sawStrings:
		known.Enum = schema.UnionEnums(known.Enum, observed.Words())
	}
	if known.Format.Specific() && observed.Format.Specific() && !known.Format.Covers(observed.Format) {
		known.Format = observed.Format
	}
	if sawStrings && observed.Embedded == nil {
		known.Embedded = nil
	}
}

// acceptVariants adds the observed shapes to the known ones. observed may be nil.
func acceptVariants(known, observed *schema.Node, at acceptance) map[string]schema.VariantShape {
	shapes := maps.Clone(known.Support().Variants)
	seen := observed.Support().Variants
	if shapes == nil {
		return seen
	}
	for _, variant := range at.scope.Variants {
		was, wasThere := shapes[variant]
		is, isThere := seen[variant]
		switch {
		case isThere:
			shapes[variant] = schema.VariantShape{
				Types:    (was.Types | is.Types).Normal(),
				Optional: was.Optional || is.Optional,
			}
		case wasThere && at.isField:
			shapes[variant] = schema.VariantShape{Types: was.Types, Optional: true}
		}
	}
	return shapes
}

// acceptMembers accepts the fields and map values of an object, and returns the keys whose removal has been accepted.
func acceptMembers(known, observed *schema.Node, below acceptance) (gone []string) {
	atValues := acceptance{scope: below.scope, depth: below.depth + 1}
	atField := atValues
	atField.isField = true

	// A missing key proves its removal, and a new one that it is always there,
	// only if all that the baseline rests on was asked for again.
	askedAgain := observed.Support().Tests.Covers(known.Support().Tests) && showsSameWords(known, observed)
	gone = known.Support().Gone
	for name, field := range known.Fields {
		if observed.Fields[name] != nil {
			continue
		}
		if askedAgain && !field.Optional {
			delete(known.Fields, name)
			gone = collect.SortedUnion(gone, []string{name})
			continue
		}
		field.SetVariants(acceptVariants(field, nil, atField))
		field.MarkMissing()
	}
	for name, field := range observed.Fields {
		isNew := known.Fields[name] == nil && known.Types.Has(schema.Object)
		switch {
		case isNew && slices.Contains(gone, name):
			field.MarkMissing()
			field.SetVariants(nil)
		case isNew && !askedAgain:
			field.MarkMissing()
		case !field.Optional && known.Fields[name].Support().SelectedBy != nil:
			field.EditSupport(func(s *schema.Support) { s.SelectedBy = observed.Support().Tests })
		}
		known.SetChild(schema.Field(name), accept(known.Fields[name], field, atField))
	}

	isRecord := observed.Keying() == schema.KeyedByName
	if isRecord {
		known.Values = nil
	}
	known.Values = accept(known.Values, observed.Values, atValues)
	if known.IsMap() || observed.IsMap() && !isRecord {
		known.FoldFields()
		return nil
	}
	return without(gone, func(name string) bool { return known.Fields[name] != nil })
}

// showsSameWords reports whether observed shows every variant and stage of the known object.
func showsSameWords(known, observed *schema.Node) bool {
	for key, field := range known.Fields {
		seen := observed.Fields[key]
		if seen == nil {
			continue
		}
		decidesKeys := naming.IsKind(key) || naming.IsStage(key) || key == known.Support().Union
		isUnseen := func(word string) bool { return !slices.Contains(seen.Words(), word) }
		if decidesKeys && slices.ContainsFunc(field.Enum, isUnseen) {
			return false
		}
	}
	return true
}

// without returns a sorted copy of words that lacks those to drop. It is nil if none is left.
func without(words []string, drop func(string) bool) []string {
	return collect.SortedUnion(slices.DeleteFunc(slices.Clone(words), drop))
}
