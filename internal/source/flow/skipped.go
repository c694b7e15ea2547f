package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/ssaform"
)

// skippedWrites finds the variables that stay zero when a part changes, since a test then
// skips the write: the `if wire.X != nil { model.X = … }` of a converter.
type skippedWrites struct {
	*scope
	values   *valueTable
	branches *branches
}

// storeSkippedWhen returns zeroIf atoms for the parts whose change skips a store.
func (w *skippedWrites) storeSkippedWhen(store *ssa.Store) value {
	base := ssaform.BaseOf(store.Addr)
	t := store.Val.Type()
	zeroIsHarmless := ssaform.IsBool(t) || ssaform.IsError(t)
	isUntested := len(w.here.facts) == 0 && len(w.branches.undecoded) == 0
	if isUntested || ssaform.Is[*ssa.IndexAddr](base) || ssaform.IsZero(store.Val) || zeroIsHarmless {
		return nil
	}
	causes := w.skippedWhen(base, t, func() ssaform.Blocks { return ssaform.StoresTo(store.Addr, base) })
	for _, cause := range causes {
		if cause.when == finding.OtherMedia {
			cause.place.Origin.SkipsOtherMedia = true
		}
	}
	variable, isLocal := base.(*ssa.Alloc)
	// What another function made may have had a value before.
	if !isLocal || base != store.Addr && ssaform.IsAssigned(variable) {
		return causes.doubtful()
	}
	return causes
}

// updateSkippedWhen does the same for an entry of a map that this function made.
func (w *skippedWrites) updateSkippedWhen(update *ssa.MapUpdate) value {
	key, isConst := ssaform.StringOf(update.Key)
	if !ssaform.Is[*ssa.MakeMap](update.Map) || !isConst {
		return nil
	}
	return w.skippedWhen(update.Map, update.Value.Type(), func() ssaform.Blocks { return updatesOf(update.Map, key) })
}

// updatesOf returns the blocks that may set a key of a map.
func updatesOf(entries ssa.Value, key string) ssaform.Blocks {
	blocks := ssaform.Blocks{}
	for _, use := range *entries.Referrers() {
		if update, ok := use.(*ssa.MapUpdate); ok {
			if updated, isConst := ssaform.StringOf(update.Key); updated == key || !isConst {
				blocks[update.Block()] = true
			}
		}
	}
	return blocks
}

// skippedWhen returns the causes of each way around the current block that gets to the same
// code, or returns base, without passing another of the blocks that assign to it.
func (w *skippedWrites) skippedWhen(base ssa.Value, t types.Type, assigning func() ssaform.Blocks) (causes value) {
	current := w.at.Block()
	start := w.fn.Blocks[0]
	if made, ok := base.(ssa.Instruction); ok {
		start = made.Block()
	}
	bypasses := w.bypasses(start, current, t)
	if len(bypasses) == 0 {
		return nil
	}
	w.budget.spend(len(w.fn.Blocks))
	assigns := assigning()
	for block := range assigns {
		if block != current && block.Dominates(current) {
			return nil // it has a value already
		}
	}
	after := ssaform.BlocksFrom(current, func(next *ssa.BasicBlock) bool { return next == start })
	stops := func(next *ssa.BasicBlock) bool { return next == start || assigns[next] }
	for _, way := range bypasses {
		for reached := range ssaform.BlocksFrom(way.to, stops) {
			if after[reached] || ssaform.ReturnsValue(reached, base) {
				w.values.join(&causes, way.causes.succeeding().ofType(t)...)
				break
			}
		}
	}
	return causes
}

// bypass is the other branch of a test, which the changes in causes take.
type bypass struct {
	to     *ssa.BasicBlock
	causes value
}

// bypasses lists those of the tests between two blocks, for a write of type t.
func (w *skippedWrites) bypasses(start, end *ssa.BasicBlock, t types.Type) (found []bypass) {
	for test, other := range ssaform.TestsAbove(start, end) {
		causes := w.branches.edge(test, other).causes
		if ssaform.IsPointer(t) {
			// Whatever tells the code that a loop found nothing is in memory too, where tests of it are not followed.
			inLoop := w.branches.emptyLoop(endedLoop(test, other), t).doubtful()
			causes = slices.Concat(causes, inLoop, w.branches.undecoded[test])
		}
		if len(causes) > 0 {
			found = append(found, bypass{to: other, causes: causes})
		}
	}
	return found
}
