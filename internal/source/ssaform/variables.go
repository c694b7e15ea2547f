package ssaform

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// FieldOf returns the field that an instruction selects.
func FieldOf(address *ssa.FieldAddr) *types.Var {
	return address.X.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Struct).Field(address.Field)
}

// Slot returns the field or package variable that an address is of, or nil.
func Slot(address ssa.Value) types.Object {
	switch a := address.(type) {
	case *ssa.FieldAddr:
		return FieldOf(a)
	case *ssa.Global:
		return a.Object()
	}
	return nil
}

// LastStored sees through a variable that is kept in memory, such as a named result
// or a captured error: for a load, it returns what the same block has just stored there.
func LastStored(v ssa.Value) ssa.Value {
	load, ok := v.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return v
	}
	before := load.Block().Instrs[:slices.Index(load.Block().Instrs, ssa.Instruction(load))]
	for _, instruction := range slices.Backward(before) {
		if store, ok := instruction.(*ssa.Store); ok && store.Addr == load.X {
			return LastStored(store.Val)
		}
	}
	return v
}

// IsAssigned reports whether a variable is given a whole value that is not zero.
func IsAssigned(variable *ssa.Alloc) bool {
	return slices.ContainsFunc(*variable.Referrers(), func(use ssa.Instruction) bool {
		store, ok := use.(*ssa.Store)
		return ok && store.Addr == variable && !IsZero(store.Val)
	})
}

// BaseOf returns the variable that an address is a field of, however deep.
func BaseOf(address ssa.Value) ssa.Value {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return BaseOf(field.X)
	}
	return address
}

func sameField(a, b ssa.Value) bool {
	x, isField := a.(*ssa.FieldAddr)
	y, isOtherField := b.(*ssa.FieldAddr)
	return a == b || isField && isOtherField && x.Field == y.Field && sameField(x.X, y.X)
}

// StoresTo returns the blocks that store something other than zero at an address.
func StoresTo(address, base ssa.Value) Blocks {
	blocks := Blocks{}
	for queue := []ssa.Value{base}; len(queue) > 0 && queue[0].Referrers() != nil; queue = queue[1:] {
		for _, use := range *queue[0].Referrers() {
			if field, ok := use.(*ssa.FieldAddr); ok {
				queue = append(queue, field)
			} else if store, ok := use.(*ssa.Store); ok && sameField(store.Addr, address) && !IsZero(store.Val) {
				blocks[store.Block()] = true
			}
		}
	}
	return blocks
}
