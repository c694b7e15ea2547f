package program

import (
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// Instructions yields every instruction of fn.
func Instructions(fn *ssa.Function) func(yield func(ssa.Instruction) bool) {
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

// FieldOf returns the field that an instruction selects.
func FieldOf(address *ssa.FieldAddr) *types.Var {
	return address.X.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Struct).Field(address.Field)
}

// Callee returns the package and name of what a call runs, as far as it is declared.
func Callee(call *ssa.CallCommon) (pkg *types.Package, name string) {
	if fn := CalledFunc(call); fn != nil {
		return fn.Pkg(), fn.Name()
	}
	return nil, ""
}

// IsNamed reports whether t is, or points to, the given type.
func IsNamed(t types.Type, pkg, name string) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg
}

// StringOf returns a constant string.
func StringOf(value ssa.Value) (text string, ok bool) {
	if c, isConst := value.(*ssa.Const); isConst && c.Value != nil && c.Value.Kind() == constant.String {
		return constant.StringVal(c.Value), true
	}
	return "", false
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

// IsAny reports whether t is the empty interface, under no name of its own.
func IsAny(t types.Type) bool {
	contract, ok := types.Unalias(t).(*types.Interface)
	return ok && contract.Empty()
}
