package ssaform

import "go/types"

var errorType = types.Universe.Lookup("error").Type()

// IsError reports whether t is the type error itself.
func IsError(t types.Type) bool { return types.Identical(t, errorType) }

// IsDiagnostics reports whether t is the list that the plugin SDKs return in the place of an error.
func IsDiagnostics(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Diagnostics"
}

// IsBasic reports whether t is a basic type with any of the given properties.
func IsBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// IsString reports whether t is a string of any name.
func IsString(t types.Type) bool { return IsBasic(t, types.IsString) }

// IsBool reports whether t is a boolean of any name.
func IsBool(t types.Type) bool { return IsBasic(t, types.IsBoolean) }

// IsPointer reports whether t is a pointer of any name.
func IsPointer(t types.Type) bool { return Is[*types.Pointer](t.Underlying()) }

// IsMap reports whether t is a map of any name.
func IsMap(t types.Type) bool { return Is[*types.Map](t.Underlying()) }

// HoldsText reports whether t is a string or a list of them.
func HoldsText(t types.Type) bool {
	list, isList := t.Underlying().(*types.Slice)
	return IsString(t) || isList && IsString(list.Elem())
}

// IsNamed reports whether t is, or points to, the given type.
func IsNamed(t types.Type, pkg, name string) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg
}

// IsAny reports whether t is the empty interface, under no name of its own.
func IsAny(t types.Type) bool {
	contract, ok := types.Unalias(t).(*types.Interface)
	return ok && contract.Empty()
}
