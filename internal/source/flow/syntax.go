package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
)

// These read SSA as it stands, without any value.

func isZero(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && (c.Value == nil || c.Value.ExactString() == `""` || c.Value.ExactString() == "0")
}

var errorType = types.Universe.Lookup("error").Type()

func isError(t types.Type) bool { return types.Identical(t, errorType) }

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isString(t types.Type) bool { return isBasic(t, types.IsString) }

// holdsText reports whether t is a string or a list of them.
func holdsText(t types.Type) bool {
	list, isList := t.Underlying().(*types.Slice)
	return isString(t) || isList && isString(list.Elem())
}

func lengthOf(v ssa.Value) ssa.Value {
	if call, ok := v.(*ssa.Call); ok {
		if builtin, ok := call.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "len" {
			return call.Call.Args[0]
		}
	}
	return nil
}

func intOf(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}

func isStore(instruction ssa.Instruction) bool {
	_, is := instruction.(*ssa.Store)
	return is
}

// lastStored sees through a variable that is kept in memory, such as a named result
// or a captured error: for a load, it returns what the same block has just stored there.
func lastStored(v ssa.Value) ssa.Value {
	load, ok := v.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return v
	}
	before := load.Block().Instrs[:slices.Index(load.Block().Instrs, ssa.Instruction(load))]
	for _, instruction := range slices.Backward(before) {
		if store, ok := instruction.(*ssa.Store); ok && store.Addr == load.X {
			return lastStored(store.Val)
		}
	}
	return v
}

// isNilTest recognises the helper that tests for a typed nil by reflection.
func isNilTest(fn *ssa.Function) bool {
	if len(fn.Params) != 1 || fn.Signature.Results().Len() != 1 || !isBasic(fn.Signature.Results().At(0).Type(), types.IsBoolean) {
		return false
	}
	for instruction := range program.Instructions(fn) {
		if call, ok := instruction.(*ssa.Call); ok && call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(reflect.Value).IsNil" {
			return !slices.ContainsFunc(*call.Referrers(), func(use ssa.Instruction) bool {
				_, isNegated := use.(*ssa.UnOp)
				return isNegated
			})
		}
	}
	return false
}

// reversePostorder lists blocks so that each comes after all that lead to it, loops aside.
func reversePostorder(fn *ssa.Function) (order []*ssa.BasicBlock) {
	seen := make([]bool, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		if !seen[block.Index] {
			seen[block.Index] = true
			for _, next := range slices.Backward(block.Succs) {
				visit(next)
			}
			order = append(order, block)
		}
	}
	visit(fn.Blocks[0])
	slices.Reverse(order)
	return order
}
