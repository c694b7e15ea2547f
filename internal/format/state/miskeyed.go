package state

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// Miskeyed lists the resources of a stack whose outputs are keyed by value. It is for schema.Set.Miskeyed.
//
// Only the top of the outputs counts, since the maps below it are the user's. One word that equals its key may be
// chance, as in "type": "type". So it takes more: the key is an input's value whose own name is missing, or it cannot
// be a name, or it is the only output, or there are several.
func Miskeyed(instances []Instance) (found []schema.Miskeyed) {
	names := outputNames(instances)
	for _, instance := range instances {
		r := instance.stack
		if r == nil || !r.hasProvider {
			continue
		}
		keys := slices.DeleteFunc(r.selfKeys(), func(key string) bool { return names[instance.Type][key] })
		lacks := r.inputsUsedAs(keys)
		isTelling := len(keys) == 1 && (!isName(keys[0]) || len(members(r.outputs)) == 1)
		if len(lacks) > 0 || len(keys) > 1 || isTelling {
			found = append(found, schema.Miskeyed{Type: instance.Type, Address: instance.Address, Lacks: lacks})
		}
	}
	return found
}

// outputNames has, for each type, the outputs that some resource has with a value other than their key.
func outputNames(instances []Instance) map[string]fieldNames {
	names := map[string]fieldNames{}
	for _, instance := range instances {
		if instance.stack == nil {
			continue
		}
		if names[instance.Type] == nil {
			names[instance.Type] = fieldNames{}
		}
		for key, value := range members(instance.stack.outputs) {
			if !equalsKey(value, key) && value != infer.Hidden {
				names[instance.Type][key] = true
			}
		}
	}
	return names
}

// isName reports whether a program could have a property of this name.
var isName = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`).MatchString

// selfKeys lists the outputs that equal their key, apart from those that are inputs too.
func (r *stackResource) selfKeys() (keys []string) {
	for key, value := range members(r.outputs) {
		if _, isInput := members(r.inputs)[key]; equalsKey(value, key) && !isInput {
			keys = append(keys, key)
		}
	}
	return keys
}

// inputsUsedAs names the inputs that the outputs lack, and whose values are among keys.
func (r *stackResource) inputsUsedAs(keys []string) (names []string) {
	inputs := members(r.inputs)
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		_, isOutput := members(r.outputs)[name]
		isValue := func(key string) bool { return equalsKey(inputs[name], key) }
		if !isOutput && isName(name) && slices.ContainsFunc(keys, isValue) {
			names = append(names, name)
		}
	}
	return names
}

// namedOutputs returns outputs that are keyed by value without each key that may be one, and with selfKeyMark.
// That includes the key of a secret, which cannot be held against its value.
func (r *stackResource) namedOutputs() map[string]any {
	isInputValue := map[string]bool{}
	for _, value := range members(r.inputs) {
		switch v := value.(type) {
		case string:
			isInputValue[v] = true
		case json.Number:
			isInputValue[v.String()] = true
		}
	}
	named := map[string]any{selfKeyMark: true}
	for key, value := range members(r.outputs) {
		_, isInput := members(r.inputs)[key]
		mayBeValue := equalsKey(value, key) || value == infer.Hidden || isInputValue[key] || !isName(key)
		if isInput || !mayBeValue {
			named[key] = value
		}
	}
	return named
}
