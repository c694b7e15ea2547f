// Package wire knows how Go types decode JSON: which field a key lands in, and
// which values fail the whole call.
package wire

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
)

// Field is a struct field as the decoder sees it.
type Field struct {
	*types.Var
	// Key is empty for a field that holds the very value of its struct, as an
	// embedded struct or the inside of a nullable wrapper does.
	Key string
	// Quoted is the ,string option.
	Quoted bool
}

// Mapper answers questions about the types of one program.
type Mapper struct {
	program *program.Program
	customs map[types.Type]*Custom
	keys    map[types.Type][]Field
}

// NewMapper returns a Mapper for p.
func NewMapper(p *program.Program) *Mapper {
	return &Mapper{program: p, customs: map[types.Type]*Custom{}, keys: map[types.Type][]Field{}}
}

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
	return ok && (named.Obj().Name() == "RawMessage" || program.IsNamed(named, "encoding/json/jsontext", "Value"))
}

// tagged reads field i by encoding/json's rules; ok is false if it is never filled.
func tagged(s *types.Struct, i int) (field Field, ok bool) {
	tag := reflect.StructTag(s.Tag(i)).Get("json")
	options := strings.Split(tag, ",")
	field = Field{Var: s.Field(i), Key: options[0], Quoted: slices.Contains(options[1:], "string")}
	_, isStruct := Deref(field.Type()).Underlying().(*types.Struct)
	switch {
	case tag == "-":
		return field, false
	case field.Key == "" && field.Embedded() && isStruct:
		return field, true
	case field.Key == "":
		field.Key = field.Name()
	}
	return field, field.Exported()
}

// Source returns which key fills field i of the struct t, if any does.
func (m *Mapper) Source(t types.Type, i int) (Field, bool) {
	s := Deref(t).Underlying().(*types.Struct)
	if custom := m.Custom(t); custom != nil {
		if from, assigned := custom.assigned[s.Field(i).Origin()]; assigned {
			return Field{Var: s.Field(i), Key: from}, true
		}
	}
	return tagged(s, i)
}

// Fields lists the keys that decoding a t looks at, the shallowest first.
func (m *Mapper) Fields(t types.Type) []Field {
	t = Deref(t)
	if fields, known := m.keys[t]; known {
		return fields
	}
	m.keys[t] = nil // a struct may embed a pointer to itself
	level := []types.Type{t}
	if custom := m.Custom(t); custom != nil {
		level = custom.Targets
	}
	var fields, promoted []Field
	for _, each := range level {
		s, isStruct := Deref(each).Underlying().(*types.Struct)
		for i := 0; isStruct && i < s.NumFields(); i++ {
			if field, ok := tagged(s, i); ok && field.Key != "" {
				fields = append(fields, field)
			} else if ok {
				promoted = append(promoted, m.Fields(field.Type())...)
			}
		}
	}
	m.keys[t] = append(fields, promoted...)
	return m.keys[t]
}

// Step is the Go side of one step of a path.
type Step struct {
	Type types.Type
	// Field is the nearest field at or above the step; its Var is nil at the top.
	Field Field
	// Owner is the type that the step descends from.
	Owner types.Type
}

// Unwrap looks through pointers, and through wrappers that decode into one other type.
func (m *Mapper) Unwrap(t types.Type) types.Type {
	for range 4 {
		custom := m.Custom(t)
		if custom == nil || custom.wraps == nil {
			break
		}
		t = custom.wraps
	}
	return Deref(t)
}

// Child returns the step below; ok is false if the decoder drops what is there.
func (m *Mapper) Child(parent Step, step schema.Step) (child Step, ok bool) {
	t := m.Unwrap(parent.Type)
	child = Step{Type: t, Field: Field{Var: parent.Field.Var}, Owner: t}
	if IsRaw(t) {
		return child, true
	}
	switch container := t.Underlying().(type) {
	case *types.Interface:
		return child, true
	case *types.Slice:
		child.Type = container.Elem()
		return child, step == schema.AnyElem
	case *types.Array:
		child.Type = container.Elem()
		return child, step == schema.AnyElem
	case *types.Map:
		child.Type = container.Elem()
		return child, step != schema.AnyElem
	}
	fields := m.Fields(t)
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == step.Key })
	if i < 0 {
		i = slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Key, step.Key) })
	}
	if i < 0 || step.Kind != schema.FieldStep {
		return child, false
	}
	return Step{Type: fields[i].Type(), Field: fields[i], Owner: t}, true
}

// Walk returns a step for the root and for as much of path as the types declare.
func (m *Mapper) Walk(root types.Type, path schema.Path) []Step {
	steps := []Step{{Type: root}}
	for _, step := range path {
		child, ok := m.Child(steps[len(steps)-1], step)
		if !ok {
			break
		}
		steps = append(steps, child)
	}
	return steps
}

// Accepts returns the JSON types that decode into t without an error.
func (m *Mapper) Accepts(t types.Type) schema.Types {
	custom := m.Custom(t)
	if custom == nil {
		return Natural(t) | schema.Null
	}
	if custom.wraps != nil && m.Custom(m.Unwrap(t)) != custom {
		return m.Accepts(m.Unwrap(t))
	}
	accepted := schema.Null
	for _, target := range custom.Targets {
		accepted |= Natural(target)
	}
	return accepted
}

// Natural returns the JSON types that a t holds, leaving any UnmarshalJSON aside.
func Natural(t types.Type) schema.Types {
	t = Deref(t)
	switch {
	case IsRaw(t):
		return schema.Any
	case program.IsNamed(t, "encoding/json", "Number"):
		return schema.Number | schema.String
	case program.IsNamed(t, "time", "Time"), program.IsNamed(t, "net", "IP"), t.Underlying().String() == "[]byte":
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
