package source

import (
	"go/types"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/wire"
)

// A contract and the code may disagree on whether an object is a map. This file lets the code decide.

// holdsData reports whether v is a map of the source, and the change at a path below it is only in what it holds.
//
// The keys of a map[string]Volume are data, and so are the words in a map[string]string, while each Volume has a
// shape. A map[string]any may hold anything. A key that the code looks up by name is no data.
func (r *trace) holdsData(v bind.View, path schema.Path) bool {
	entries, isMap := v.Unwrap(v.Type).Underlying().(*types.Map)
	if !isMap {
		return false
	}
	if wire.Natural(entries.Elem()) == schema.Any {
		// Many clients decode whole resources into such maps, and then look their fields up.
		isField := v.Field.Var != nil && !r.binding.Generic
		return isField && len(v.KeysRead()) == 0 && !v.HasGuessedKeys()
	}
	const ofContent = finding.Absent | finding.Appeared | finding.EmptyString | finding.Revalued
	isNamed := slices.Contains(v.KeysRead(), path[0].Key) || path[0] == schema.AnyValue && len(v.KeysRead()) > 0
	return len(path) == 1 && r.event.Has(ofContent) && !isNamed
}

// descendUnnamed follows a change whose key the contract took for data, into each field of a struct that may have
// that key. SCIM's extensions, whose keys are URNs, are such fields.
func (r *trace) descendUnnamed(v bind.View, path schema.Path, d decoder) (kept bool) {
	object := r.body.At(r.above(path))
	var keys []string
	for _, field := range v.Fields(v.Unwrap(v.Type)) {
		if object == nil || object.IsMap() || naming.IsDataKey(field.Key) {
			keys = append(keys, field.Key)
		}
	}
	for _, key := range keys {
		one := r.fork()
		named := slices.Concat(schema.Path{schema.Field(key)}, path[1:])
		kept = one.descend(v, named, d) || kept
		if len(keys) == 1 && takesAll(v, key, object.Child(schema.AnyValue)) {
			r.add(one.effects)
		} else {
			r.addPossible(&r.effects, one.effects, "if its key is "+key)
		}
	}
	return kept
}

// takesAll reports whether the field with a key is a struct that has every key which some values were seen with.
func takesAll(v bind.View, key string, values *schema.Node) bool {
	below, _ := v.Down(schema.Field(key))
	if values == nil || len(values.Fields) == 0 {
		return false
	}
	return !slices.ContainsFunc(values.FieldNames(), func(name string) bool { return !below.Expects(name) })
}
