package wire

import (
	"go/types"
	"iter"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/ssaform"
)

// Deref strips pointers.
func Deref(t types.Type) types.Type {
	for range maxWrappers {
		pointer, ok := t.Underlying().(*types.Pointer)
		if !ok {
			break
		}
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// maxWrappers bounds the pointers or wrappers that are looked through, since a type may point to itself.
const maxWrappers = 4

// Nilable reports whether null and absent leave nil in a t.
func Nilable(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Interface:
		return true
	}
	return false
}

// IsRaw reports whether t keeps its JSON undecoded.
func IsRaw(t types.Type) bool {
	named, ok := Deref(t).(*types.Named)
	return ok && (named.Obj().Name() == "RawMessage" || ssaform.IsNamed(named, "encoding/json/jsontext", "Value"))
}

// Natural returns the JSON types that a t holds, leaving any UnmarshalJSON aside.
func Natural(t types.Type) schema.Types {
	t = Deref(t)
	switch {
	case IsRaw(t):
		return schema.Any
	case ssaform.IsNamed(t, "encoding/json", "Number"):
		return schema.Number | schema.String
	case isStandardText(t), t.Underlying().String() == "[]byte":
		return schema.String
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Map:
		return schema.Object
	case *types.Slice, *types.Array:
		return schema.Array
	case *types.Basic:
		return naturalOfBasic(u.Info())
	}
	return schema.Any
}

// isStandardText reports whether t is one of the standard library's types that are decoded from a string.
func isStandardText(t types.Type) bool {
	return ssaform.IsNamed(t, "time", "Time") || ssaform.IsNamed(t, "net", "IP")
}

func naturalOfBasic(info types.BasicInfo) schema.Types {
	switch {
	case info&types.IsString != 0:
		return schema.String
	case info&types.IsBoolean != 0:
		return schema.Bool
	case info&types.IsInteger != 0:
		return schema.Integer
	case info&types.IsFloat != 0:
		return schema.Number
	}
	return schema.Any
}

// PayloadFields returns the fields that hold a body, if t is a struct without tags around structs with them.
func PayloadFields(t types.Type) (fields []int) {
	for i, field := range fieldsOf(t) {
		if structOf(t).Tag(i) != "" || field.Embedded() {
			return nil
		}
		if field.Exported() && hasTag(field.Type(), "json", 0) {
			fields = append(fields, i)
		}
	}
	return fields
}

// Dynamic returns the JSON types that a decoder leaves in an interface as a t. It never makes an int or a []string.
func Dynamic(t types.Type) schema.Types {
	if ssaform.IsNamed(t, "encoding/json", "Number") {
		return schema.Number
	}
	switch u := types.Unalias(t).(type) {
	case *types.Basic:
		if u.Kind() != types.String && u.Kind() != types.Bool && u.Kind() != types.Float64 {
			return 0
		}
	case *types.Slice, *types.Map:
		if !ssaform.IsAny(u.(interface{ Elem() types.Type }).Elem()) {
			return 0
		}
	}
	return Natural(t)
}

// HoldsBody reports whether a struct has a field that a body could be decoded into, as an iterator has its page.
func HoldsBody(t types.Type) bool {
	for _, field := range fieldsOf(t) {
		held := field.Type()
		if list, isList := held.Underlying().(*types.Slice); isList {
			held = list.Elem()
		}
		inner := structOf(held)
		isTagged := inner != nil && inner.NumFields() > 0 && inner.Tag(0) != ""
		if isTagged || ssaform.IsAny(held) {
			return true
		}
	}
	return false
}

// structOf returns the struct that t is or points to, or nil.
func structOf(t types.Type) *types.Struct {
	s, _ := Deref(t).Underlying().(*types.Struct)
	return s
}

func isStruct(t types.Type) bool { return structOf(t) != nil }

// fieldsOf yields the fields of structOf(t) with their indexes, and nothing if there is no such struct.
func fieldsOf(t types.Type) iter.Seq2[int, *types.Var] {
	return func(yield func(int, *types.Var) bool) {
		layout := structOf(t)
		if layout == nil {
			return
		}
		for i := range layout.NumFields() {
			if !yield(i, layout.Field(i)) {
				return
			}
		}
	}
}

// IsPlainJSON reports whether t is what a decoder leaves in an interface for some JSON type, by default.
func IsPlainJSON(t types.Type) bool {
	_, isNamed := types.Unalias(t).(*types.Named)
	return !isNamed && !types.IsInterface(t) && Dynamic(t) != 0
}
