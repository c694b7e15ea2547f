package terraform

import (
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
)

// Before it asks a provider for a plan, the engine works out the proposed state from the configuration and the prior
// state. These are its rules. They work on a block's members: attributes and nested blocks alike.

// member is an attribute or a nested block.
type member struct {
	computed, optional bool
	// nested describes the objects that it holds, in the given mode. It is nil for a plain attribute.
	nested *tfjson.SchemaBlock
	mode   tfjson.SchemaNestingMode
}

func memberOf(block *tfjson.SchemaBlock, name string) member {
	if nested := block.NestedBlocks[name]; nested != nil {
		return member{nested: nested.Block, mode: nested.NestingMode}
	}
	attribute := block.Attributes[name]
	m := member{computed: attribute.Computed, optional: attribute.Optional}
	if attribute.AttributeNestedType != nil {
		m.nested = blockOf(attribute)
		m.mode = attribute.AttributeNestedType.NestingMode
	}
	return m
}

func isPresent(v cty.Value) bool { return !v.IsNull() && v.IsKnown() }

// mapMembers replaces each member of an object of a block's type.
func mapMembers(object cty.Value, change func(name string, v cty.Value) cty.Value) cty.Value {
	if !isPresent(object) {
		return object
	}
	members := object.AsValueMap()
	for name, v := range members {
		members[name] = change(name, v)
	}
	return cty.ObjectVal(members)
}

// holdsOne reports whether a nested member is one object, and no collection of them.
func (m member) holdsOne() bool {
	return m.mode == tfjson.SchemaNestingModeSingle || m.mode == tfjson.SchemaNestingModeGroup
}

// mapObjects replaces each of the objects that a nested member holds. key is an index or a map's key, if it has one.
func (m member) mapObjects(v cty.Value, change func(key, object cty.Value) cty.Value) cty.Value {
	if m.holdsOne() && isPresent(v) {
		return change(cty.NilVal, v)
	}
	return mapElements(v, change)
}

// mapElements replaces each element of a value. Where attributes are dynamic, a tuple stands for a list and an object
// for a map, since the elements may differ in type.
func mapElements(v cty.Value, change func(key, element cty.Value) cty.Value) cty.Value {
	if !isPresent(v) || !v.CanIterateElements() || v.LengthInt() == 0 {
		return v
	}
	of := v.Type()
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for key, element := range v.Elements() {
		if of.IsMapType() || of.IsObjectType() {
			byKey[key.AsString()] = change(key, element)
		} else {
			list = append(list, change(key, element))
		}
	}
	switch {
	case of.IsMapType() && cty.CanMapVal(byKey):
		return cty.MapVal(byKey)
	case len(byKey) > 0:
		return cty.ObjectVal(byKey)
	case of.IsSetType() && cty.CanSetVal(list):
		return cty.SetVal(list)
	case of.IsListType() && cty.CanListVal(list):
		return cty.ListVal(list)
	}
	return cty.TupleVal(list)
}

// elementOf returns what a value has under an index or a key. A set has nothing under any.
func elementOf(v, key cty.Value) (element cty.Value, found bool) {
	switch of := v.Type(); {
	case !isPresent(v) || of.IsSetType() || !v.CanIterateElements():
	case of.IsObjectType():
		if key.Type() == cty.String && of.HasAttribute(key.AsString()) {
			return v.GetAttr(key.AsString()), true
		}
	case v.HasIndex(key).True():
		return v.Index(key), true
	}
	return cty.NilVal, false
}

// proposedState takes the configuration's value, even a null, but the prior one where that is computed and unset.
func proposedState(block *tfjson.SchemaBlock, prior, config cty.Value) cty.Value {
	if !isPresent(prior) {
		return config
	}
	return mapMembers(config, func(name string, configured cty.Value) cty.Value {
		return memberOf(block, name).proposed(prior.GetAttr(name), configured)
	})
}

func (m member) proposed(prior, config cty.Value) cty.Value {
	switch {
	case m.computed && config.IsNull() && !m.wasConfigured(prior):
		return prior
	case m.nested == nil || !isPresent(prior):
		return config
	case m.holdsOne():
		return proposedState(m.nested, prior, config)
	case m.mode == tfjson.SchemaNestingModeSet:
		return m.proposedSet(prior, config)
	}
	// A list's objects pair by index, and a map's by key.
	return mapElements(config, func(key, object cty.Value) cty.Value {
		if paired, found := elementOf(prior, key); found {
			return proposedState(m.nested, paired, object)
		}
		return object
	})
}

// wasConfigured reports whether the prior value of an optional nested attribute has a part that only a configuration
// can have set. If the attribute is now unset, then the user has removed it.
func (m member) wasConfigured(prior cty.Value) bool {
	if !m.optional || m.nested == nil {
		return false
	}
	found := false
	m.mapObjects(prior, func(_, object cty.Value) cty.Value {
		return mapMembers(object, func(name string, v cty.Value) cty.Value {
			inner := memberOf(m.nested, name)
			found = found || !v.IsNull() && !inner.computed || inner.wasConfigured(v)
			return v
		})
	})
	return found
}

// proposedSet pairs each object with a prior one that differs from it only in what is computed and unset.
func (m member) proposedSet(prior, config cty.Value) cty.Value {
	unpaired := prior.AsValueSlice()
	return mapElements(config, func(_, object cty.Value) cty.Value {
		for i, candidate := range unpaired {
			if proposedState(m.nested, candidate, object).RawEquals(candidate) {
				unpaired = slices.Delete(unpaired, i, i+1)
				return candidate
			}
		}
		return object
	})
}

// derivedConfig returns a configuration that a state could have come from. It leaves out whatever the provider may
// have chosen, since nothing says whether the user did.
func derivedConfig(block *tfjson.SchemaBlock, state cty.Value) cty.Value {
	return mapMembers(state, func(name string, v cty.Value) cty.Value {
		m := memberOf(block, name)
		switch {
		case m.computed && !m.wasConfigured(v):
			return cty.NullVal(v.Type())
		case m.nested == nil:
			return v
		}
		return m.mapObjects(v, func(_, object cty.Value) cty.Value { return derivedConfig(m.nested, object) })
	})
}

// withEmptyBlocks gives a state an empty list where a provider has left a list of blocks null, as the engine does.
func withEmptyBlocks(block *tfjson.SchemaBlock, state cty.Value) cty.Value {
	if len(block.NestedBlocks) == 0 {
		return state
	}
	return mapMembers(state, func(name string, v cty.Value) cty.Value {
		nested := block.NestedBlocks[name]
		switch {
		case nested == nil:
			return v
		case v.IsNull():
			return unset(nested, v.Type())
		}
		m := memberOf(block, name)
		return m.mapObjects(v, func(_, object cty.Value) cty.Value { return withEmptyBlocks(m.nested, object) })
	})
}

// withIgnored returns a configuration with the prior value at each path of ignore_changes. Under `all` that is the
// whole prior state, less what the provider computes.
func withIgnored(block *tfjson.SchemaBlock, prior, config cty.Value, ignored []provider.Steps) cty.Value {
	if slices.ContainsFunc(ignored, func(path provider.Steps) bool { return len(path) == 0 }) {
		return derivedConfig(block, prior)
	}
	return withPriorAt(ignored, prior, config)
}

// withPriorAt returns a value with the prior one at each of some paths.
func withPriorAt(paths []provider.Steps, prior, value cty.Value) cty.Value {
	for _, path := range paths {
		value = withPrior(prior, value, path)
	}
	return value
}

func withPrior(prior, config cty.Value, path provider.Steps) cty.Value {
	switch {
	case len(path) == 0:
		return prior
	case config.Type().IsMapType() && len(path) == 1 && config.IsKnown():
		return withPriorKey(prior, config, path[0])
	}
	return mapElements(config, func(key, element cty.Value) cty.Value {
		earlier, found := elementOf(prior, key)
		if !found || fmt.Sprint(neutralValue(key, key.Type())) != path[0] {
			return element
		}
		return withPrior(earlier, element, path[1:])
	})
}

// withPriorKey also adds or removes the key, so that a map has it only if the prior one does.
func withPriorKey(prior, config cty.Value, key string) cty.Value {
	entries := map[string]cty.Value{}
	if !config.IsNull() {
		maps.Copy(entries, config.AsValueMap())
	}
	delete(entries, key)
	if earlier, found := elementOf(prior, cty.StringVal(key)); found {
		entries[key] = earlier
	}
	switch {
	case !cty.CanMapVal(entries):
		return cty.ObjectVal(entries)
	case len(entries) > 0:
		return cty.MapVal(entries)
	case config.IsNull():
		return config
	}
	return cty.MapValEmpty(config.Type().ElementType())
}
