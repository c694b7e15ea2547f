package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
)

// storeSkippedWhen returns zeroIf atoms for the parts whose change skips a store, and so
// leaves its variable or field zero: the `if wire.X != nil { model.X = … }` of a converter.
func (f *frame) storeSkippedWhen(store *ssa.Store) value {
	base := baseOf(store.Addr)
	_, isElement := base.(*ssa.IndexAddr)
	if len(f.here.facts) == 0 || isElement || isZero(store.Val) || isBasic(store.Val.Type(), types.IsBoolean) || isError(store.Val.Type()) {
		return nil
	}
	fresh, isFresh := base.(*ssa.Alloc)
	causes := f.skippedWhen(base, func() map[*ssa.BasicBlock]bool { return storesTo(store.Addr, base) }).ofType(store.Val.Type())
	for i := range causes {
		// What another function made may have had a value before.
		causes[i].uncertain = causes[i].uncertain || !isFresh || isAssigned(fresh) && base != store.Addr
	}
	return causes
}

// updateSkippedWhen does the same for an entry of a map that this function made.
func (f *frame) updateSkippedWhen(update *ssa.MapUpdate) value {
	key, isConst := program.StringOf(update.Key)
	if _, isFresh := update.Map.(*ssa.MakeMap); !isFresh || !isConst {
		return nil
	}
	return f.skippedWhen(update.Map, func() map[*ssa.BasicBlock]bool {
		blocks := map[*ssa.BasicBlock]bool{}
		for _, use := range *update.Map.Referrers() {
			if other, ok := use.(*ssa.MapUpdate); ok {
				if otherKey, isConst := program.StringOf(other.Key); otherKey == key || !isConst {
					blocks[other.Block()] = true
				}
			}
		}
		return blocks
	}).ofType(update.Value.Type())
}

// skippedWhen returns the causes of each way around the current block, from where base is
// made, that gets to the same code without passing another of the blocks that assign.
func (f *frame) skippedWhen(base ssa.Value, assigning func() map[*ssa.BasicBlock]bool) (causes value) {
	born := f.fn.Blocks[0]
	here := f.at.Block()
	if made, ok := base.(ssa.Instruction); ok {
		born = made.Block()
	}
	var assigns, after map[*ssa.BasicBlock]bool
	for block := here; block != born && block.Idom() != nil; block = block.Idom() {
		test := block.Idom()
		if len(test.Succs) != 2 || len(block.Preds) != 1 {
			continue
		}
		bypass := test.Succs[1-slices.Index(test.Succs, block)]
		if len(f.edge(test, bypass).causes) == 0 {
			continue
		}
		if assigns == nil {
			f.spend(len(f.fn.Blocks))
			assigns = assigning()
			after = blocksFrom(here, func(next *ssa.BasicBlock) bool { return next == born })
		}
		for reached := range blocksFrom(bypass, func(next *ssa.BasicBlock) bool { return next == born || assigns[next] }) {
			if after[reached] || returnsValue(reached, base) {
				f.join(&causes, f.edge(test, bypass).causes.succeeding()...)
				break
			}
		}
	}
	for block := range assigns {
		if block != here && block.Dominates(here) {
			return nil
		}
	}
	return causes
}

// baseOf returns the variable that an address is a field of, however deep.
func baseOf(address ssa.Value) ssa.Value {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return baseOf(field.X)
	}
	return address
}

func sameField(a, b ssa.Value) bool {
	x, isField := a.(*ssa.FieldAddr)
	y, isOtherField := b.(*ssa.FieldAddr)
	return a == b || isField && isOtherField && x.Field == y.Field && sameField(x.X, y.X)
}

// storesTo returns the blocks that store something other than zero at an address.
func storesTo(address, base ssa.Value) map[*ssa.BasicBlock]bool {
	blocks := map[*ssa.BasicBlock]bool{}
	for queue := []ssa.Value{base}; len(queue) > 0 && queue[0].Referrers() != nil; queue = queue[1:] {
		for _, use := range *queue[0].Referrers() {
			if field, ok := use.(*ssa.FieldAddr); ok {
				queue = append(queue, field)
			} else if store, ok := use.(*ssa.Store); ok && sameField(store.Addr, address) && !isZero(store.Val) {
				blocks[store.Block()] = true
			}
		}
	}
	return blocks
}

// isAssigned reports whether a variable is given a whole value that is not zero.
func isAssigned(variable *ssa.Alloc) bool {
	return slices.ContainsFunc(*variable.Referrers(), func(use ssa.Instruction) bool {
		store, ok := use.(*ssa.Store)
		return ok && store.Addr == variable && !isZero(store.Val)
	})
}

// blocksFrom returns the blocks that can be reached from start without entering one that stops.
func blocksFrom(start *ssa.BasicBlock, stops func(*ssa.BasicBlock) bool) map[*ssa.BasicBlock]bool {
	reached := map[*ssa.BasicBlock]bool{}
	for queue := []*ssa.BasicBlock{start}; len(queue) > 0; queue = queue[1:] {
		if block := queue[0]; !reached[block] && !stops(block) {
			reached[block] = true
			queue = append(queue, block.Succs...)
		}
	}
	return reached
}

// returnsValue reports whether a block returns a variable, or its address, and no error.
func returnsValue(block *ssa.BasicBlock, variable ssa.Value) bool {
	exit, returns := block.Instrs[len(block.Instrs)-1].(*ssa.Return)
	if !returns || len(exit.Results) == 0 {
		return false
	}
	load, isLoad := exit.Results[0].(*ssa.UnOp)
	last := exit.Results[len(exit.Results)-1]
	return (exit.Results[0] == variable || isLoad && load.X == variable) && (!isError(last.Type()) || isZero(last))
}
