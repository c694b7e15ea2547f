package source

import (
	"go/types"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/wire"
)

// One endpoint may give several variants of an object, such as {"type": "disk", …} and {"type": "share", …}. Code
// has a struct for each. A change in one variant says nothing of the others' structs.

// openUnion is one that a trace has entered, with the steps of the change's path that were then still to take.
type openUnion struct {
	of        types.Type
	stepsLeft int
}

// isInside reports whether the trace is already among a type's variants at this place. A decoder may try its own type.
func (r *trace) isInside(v bind.View, path schema.Path) bool {
	return slices.ContainsFunc(r.unions, func(open openUnion) bool {
		return open.stepsLeft == len(path) && types.Identical(open.of, v.Unwrap(v.Type))
	})
}

// descendVariants follows a change into each struct of a union that the changed answers can have been decoded into.
// They fail to decode only if they do in all of those.
func (r *trace) descendVariants(v bind.View, variants []wire.Variant, path schema.Path, d decoder) (kept bool) {
	var outcomes []effects
	for _, variant := range r.variantsSeen(variants, path) {
		one := r.fork()
		one.unions = append(slices.Clip(r.unions), openUnion{of: v.Unwrap(v.Type), stepsLeft: len(path)})
		kept = one.descend(v.As(variant), path, d) || kept
		outcomes = append(outcomes, one.effects)
	}
	someDecode := slices.ContainsFunc(outcomes, func(e effects) bool { return len(e.failures) == 0 })
	for _, outcome := range outcomes {
		if someDecode && len(outcome.failures) > 0 {
			r.addPossible(&r.effects, outcome, "if it is of that variant")
		} else {
			r.add(outcome)
		}
	}
	if kept {
		r.passOver(v)
	}
	return kept
}

// variantsSeen leaves out the variants that are chosen by words which the answers with the change do not have.
// path leads on from the union.
func (r *trace) variantsSeen(variants []wire.Variant, path schema.Path) []wire.Variant {
	words := r.wordsSeen(path)
	isSeen := func(variant wire.Variant) bool {
		return slices.ContainsFunc(variant.Words, func(word string) bool { return slices.Contains(words, word) })
	}
	if !slices.ContainsFunc(variants, isSeen) {
		return variants
	}
	return slices.DeleteFunc(slices.Clone(variants), func(variant wire.Variant) bool { return !isSeen(variant) })
}

// wordsSeen returns the words that may name the variant of a changed object.
func (r *trace) wordsSeen(path schema.Path) (words []string) {
	if r.change.NewContract == nil {
		return nil
	}
	object := r.change.NewContract.Root.At(r.above(path))
	if object == nil {
		return nil
	}
	if object.Discriminator() != nil && r.change.New != nil && !r.event.Has(finding.Absent) {
		return r.variantsShowing()
	}
	for _, field := range object.Fields {
		words = append(words, field.AllWords()...)
	}
	return words
}

// variantsShowing returns the words of the variants in which the changed value is there, with its new type.
func (r *trace) variantsShowing() (words []string) {
	for word, shape := range r.change.New.Support().Variants {
		lacksNull := r.event == finding.Null && !shape.Types.Has(schema.Null)
		lacksKind := r.event == finding.Retyped && shape.Types.Kinds()&gainedKinds(r.change) == 0
		if !lacksNull && !lacksKind {
			words = append(words, word)
		}
	}
	return words
}

// isForOtherReader reports whether the answers that crash one reader of a request may be meant for another.
// That takes an answer with variants, and a second type for the same request that does not crash.
func isForOtherReader(crashing *trace, all []*trace) bool {
	return isInUnion(crashing.change) && slices.ContainsFunc(all, func(other *trace) bool {
		b := other.binding
		isReader := b.Strength == bind.Certain && b.ByRequest() && !isFailure(b.Response)
		isOtherType := !types.Identical(wire.Deref(b.Root.Type), wire.Deref(crashing.binding.Root.Type))
		return isReader && isOtherType && !other.crashes()
	})
}

func isInUnion(change finding.Change) bool {
	if change.NewContract == nil {
		return false
	}
	for depth := range change.Path {
		if change.NewContract.Root.At(change.Path[:depth]).Discriminator() != nil {
			return true
		}
	}
	return false
}
