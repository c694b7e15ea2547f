// Package ssaform answers questions about the form of SSA code and of Go types,
// such as "is this a call of len?". It takes instructions, values and types as
// they stand, keeps nothing, and knows nothing of responses.
package ssaform

import (
	"go/constant"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Instructions yields every instruction of fn.
func Instructions(fn *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

// FunctionIn returns the function that a value plainly is, or nil.
func FunctionIn(value ssa.Value) *ssa.Function {
	switch v := value.(type) {
	case *ssa.Function:
		return v
	case *ssa.MakeClosure:
		return FunctionIn(v.Fn)
	case *ssa.ChangeType:
		return FunctionIn(v.X)
	}
	return nil
}

// Callee returns the package and name of what a call runs, as far as it is declared.
func Callee(call *ssa.CallCommon) (pkg *types.Package, name string) {
	if fn := CalledFunc(call); fn != nil {
		return fn.Pkg(), fn.Name()
	}
	return nil, ""
}

// CalledFunc returns the function or interface method that a call names, or nil.
func CalledFunc(call *ssa.CallCommon) *types.Func {
	if call.IsInvoke() {
		return call.Method
	}
	if callee := call.StaticCallee(); callee != nil {
		fn, _ := callee.Object().(*types.Func)
		return fn
	}
	return nil
}

// StringOf returns a constant string.
func StringOf(value ssa.Value) (text string, ok bool) {
	if c, isConst := value.(*ssa.Const); isConst && c.Value != nil && c.Value.Kind() == constant.String {
		return constant.StringVal(c.Value), true
	}
	return "", false
}

// IsZero reports whether v is the constant nil, "", 0 or zero struct.
func IsZero(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && (c.Value == nil || c.Value.ExactString() == `""` || c.Value.ExactString() == "0")
}

// IsConst reports whether v is a constant.
func IsConst(v ssa.Value) bool { return Is[*ssa.Const](v) }

// Is reports whether a value or an instruction is a T, such as a *ssa.Store.
func Is[T any](node any) bool {
	_, is := node.(T)
	return is
}

// HasUse reports whether some instruction that uses v is a T.
func HasUse[T ssa.Instruction](v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool { return Is[T](use) })
}

// LengthOf returns x if v is len(x), and otherwise nil.
func LengthOf(v ssa.Value) ssa.Value {
	if call, ok := v.(*ssa.Call); ok {
		if builtin, ok := call.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "len" {
			return call.Call.Args[0]
		}
	}
	return nil
}

// IntOf returns a constant integer.
func IntOf(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}
