package wire

import (
	"go/types"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/ssaform"
)

// Deref strips pointers.
func Deref(t types.Type) types.Type {
	for range 4 {
		pointer, ok := t.Underlying().(*types.Pointer)
		if !ok {
			break
		}
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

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
	case ssaform.IsNamed(t, "time", "Time"), ssaform.IsNamed(t, "net", "IP"), t.Underlying().String() == "[]byte":
		return schema.String
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Map:
		return schema.Object
	case *types.Slice, *types.Array:
		return schema.Array
	case *types.Basic:
		for info, kind := range map[types.BasicInfo]schema.Types{types.IsString: schema.String, types.IsBoolean: schema.Bool, types.IsInteger: schema.Integer, types.IsFloat: schema.Number} {
			if u.Info()&info != 0 {
				return kind
			}
		}
	}
	return schema.Any
}

// PayloadFields returns the fields that hold a body, if t is a struct without tags around structs with them.
func PayloadFields(t types.Type) (fields []int) {
	for i := 0; structOf(t) != nil && i < structOf(t).NumFields(); i++ {
		switch field := structOf(t).Field(i); {
		case structOf(t).Tag(i) != "" || field.Embedded():
			return nil
		case field.Exported() && hasTag(field.Type(), "json", 0):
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
	for i := 0; structOf(t) != nil && i < structOf(t).NumFields(); i++ {
		field := structOf(t).Field(i).Type()
		if list, isList := field.Underlying().(*types.Slice); isList {
			field = list.Elem()
		}
		if inner := structOf(field); ssaform.IsAny(field) || inner != nil && inner.NumFields() > 0 && inner.Tag(0) != "" {
			return true
		}
	}
	return false
}
