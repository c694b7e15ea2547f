// Package wire knows how a body is decoded into Go types: which field a key
// lands in, and which values fail the whole call. It takes a loaded program, and
// gives a Mapper for each codec. It assumes that a library decodes as its tags
// are documented, and reads a type's own UnmarshalJSON only for the common idioms.
package wire

import (
	"go/types"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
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

	tagged bool
	// takesRest marks a field that gets whatever no other does.
	takesRest bool
}

// Mapper answers questions about one codec and the types of one program.
type Mapper struct {
	Codec
	kind    model.Codec
	program *program.Program
	customs map[types.Type]*Custom
	keys    map[types.Type][]Field
}

// Mappers has one Mapper for each codec.
type Mappers []*Mapper

// NewMappers returns the Mappers of p.
func NewMappers(p *program.Program) Mappers {
	mapper := func(kind model.Codec, codec Codec) *Mapper {
		return &Mapper{
			Codec: codec, kind: kind, program: p, customs: map[types.Type]*Custom{}, keys: map[types.Type][]Field{},
		}
	}
	// The most general comes first.
	return Mappers{
		mapper(model.JSON, jsonCodec{}),
		mapper(model.XML, xmlCodec{}),
		mapper(model.JSONAPI, jsonAPICodec{}),
		mapper(model.Mapstructure, mapstructureCodec{}),
		mapper(model.ProtoJSON, protoJSONCodec{}),
		mapper(model.Smithy, &smithyCodec{program: p, keys: map[string]map[string]string{}}),
	}
}

// Tagging returns those of the codecs whose tags a type has: at most one for JSON, the most particular, and one
// for XML.
func (all Mappers) Tagging(codecs model.Codec, t types.Type) (chosen Mappers) {
	for _, m := range slices.Backward(all) {
		sameBodies := func(other *Mapper) bool { return other.Traits().XML == m.Traits().XML }
		if codecs&m.kind != 0 && hasTag(t, m.Traits().Tag, 0) && !slices.ContainsFunc(chosen, sameBodies) {
			chosen = append(chosen, m)
		}
	}
	return chosen
}

// Choose returns the codecs that a client with several would use for a type.
func (all Mappers) Choose(codecs model.Codec, t types.Type) Mappers {
	if chosen := all.Tagging(codecs, t); len(chosen) > 0 {
		return chosen
	}
	i := slices.IndexFunc(all, func(m *Mapper) bool { return codecs&m.kind != 0 })
	return all[i : i+1]
}

// hasTag reports whether a field of t has the tag, or one of a struct inside it.
func hasTag(t types.Type, tag string, depth int) bool {
	const deepest = 3 // an envelope, a list and its element
	switch u := Deref(t).Underlying().(type) {
	case *types.Slice:
		return depth < deepest && hasTag(u.Elem(), tag, depth+1)
	case *types.Struct:
		for i, field := range fieldsOf(t) {
			if tagOf(t, i, tag)[0] != "" || depth < deepest && field.Exported() && hasTag(field.Type(), tag, depth+1) {
				return true
			}
		}
	}
	return false
}

// Source returns which key fills field i of the struct t, if any does.
func (m *Mapper) Source(t types.Type, i int) (Field, bool) {
	if custom := m.Custom(t); custom != nil {
		if from, assigned := custom.assigned[structOf(t).Field(i).Origin()]; assigned {
			return Field{Var: structOf(t).Field(i), Key: from}, true
		}
	}
	return m.Field(t, i)
}

// Fields lists the keys that decoding a t looks at. As in encoding/json, of
// several fields with one key the shallowest wins, then the tagged one, and otherwise none.
func (m *Mapper) Fields(t types.Type) []Field {
	t = Deref(t)
	if fields, known := m.keys[t]; known {
		return fields
	}
	var fields []Field
	roots := []types.Type{t}
	if custom := m.Custom(t); custom != nil && len(custom.Targets) > 0 {
		roots = custom.Targets
	}
	for _, root := range roots {
		taken := map[string]bool{}
		seen := map[types.Type]bool{}
		for level := []types.Type{root}; len(level) > 0; {
			var named []Field
			named, level = m.level(level, seen)
			fields = append(fields, dominant(named, taken)...)
		}
	}
	m.keys[t] = fields
	return fields
}

// level returns the fields with a key of some structs, and the types that those embed.
func (m *Mapper) level(owners []types.Type, seen map[types.Type]bool) (named []Field, embedded []types.Type) {
	owners = slices.DeleteFunc(slices.Clone(owners), func(t types.Type) bool { return !isStruct(t) || seen[Deref(t)] })
	for _, owner := range owners {
		seen[Deref(owner)] = true
		for i := range structOf(owner).NumFields() {
			if field, ok := m.Field(owner, i); ok && field.Key != "" {
				named = append(named, field)
			} else if ok {
				embedded = append(embedded, field.Type())
			}
		}
	}
	return named, embedded
}

// dominant returns the fields of one depth that get their keys, and marks the keys as taken.
func dominant(level []Field, taken map[string]bool) (winners []Field) {
	all := map[string]int{}
	tagged := map[string]int{}
	for _, field := range level {
		all[field.Key]++
		if field.tagged {
			tagged[field.Key]++
		}
	}
	for _, field := range level {
		if !taken[field.Key] && (all[field.Key] == 1 || field.tagged && tagged[field.Key] == 1) {
			winners = append(winners, field)
		}
	}
	for key := range all {
		taken[key] = true
	}
	return winners
}

// TakesRest reports whether a struct has a field for whatever no other gets.
func (m *Mapper) TakesRest(t types.Type) bool {
	for i := range fieldsOf(t) {
		if field, _ := m.Field(t, i); field.takesRest {
			return true
		}
	}
	return false
}

// Unwrap looks through pointers, and through wrappers that decode into one other type.
func (m *Mapper) Unwrap(t types.Type) types.Type {
	for range maxWrappers {
		custom := m.Custom(t)
		if custom == nil || custom.wraps == nil {
			break
		}
		t = custom.wraps
	}
	return Deref(t)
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
