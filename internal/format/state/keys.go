package state

import (
	"encoding/json"
	"strconv"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// selfKeyMark stands, during inference, for the keys that equal their own value.
const selfKeyMark = "\x00self"

// fieldNames has the keys that somewhere have a value other than themselves. If one resource has "name": "web",
// then "name": "name" in another is a field too, and not a value that was used as a key.
type fieldNames map[string]bool

func (names fieldNames) collect(value any) {
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			names.collect(element)
		}
	case map[string]any:
		for key, member := range v {
			names[key] = names[key] || !equalsKey(member, key)
			names.collect(member)
		}
	}
}

func equalsKey(value any, key string) bool { return value == key || value == json.Number(key) }

// keyMasker takes out the keys that are the user's data, so that no snapshot holds them.
type keyMasker struct {
	names fieldNames
	// isMiskeyed has the addresses of the resources whose outputs are keyed by value.
	isMiskeyed map[string]bool
}

func newKeyMasker(instances []Instance, miskeyed []schema.Miskeyed) keyMasker {
	m := keyMasker{names: fieldNames{}, isMiskeyed: map[string]bool{}}
	for _, instance := range instances {
		m.names.collect(instance.values)
	}
	for _, resource := range miskeyed {
		m.isMiskeyed[resource.Address] = true
	}
	return m
}

// place is where in a resource a value stands.
type place struct {
	terraform bool
	// declared is set at the top, where Terraform's schema or the program's inputs name the keys.
	declared bool
	// inList is set for an element, which in Terraform is a block.
	inList bool
	// byUser is set where the user chose the keys, so that one which equals its value is no fault of the provider.
	byUser bool
	// input is what the program gave for an output at this place, if anything.
	input any
}

// sample returns an instance's values, ready for inference.
func (m keyMasker) sample(instance Instance) any {
	r := instance.stack
	if r == nil {
		return m.mask(instance.values, place{terraform: true, declared: true})
	}
	outputs := r.outputs
	if m.isMiskeyed[instance.Address] {
		outputs = r.namedOutputs()
	}
	return map[string]any{
		schema.Inputs:  m.mask(r.inputs, place{declared: true, byUser: true, input: r.inputs}),
		schema.Outputs: m.mask(outputs, place{declared: true, byUser: !r.hasProvider, input: r.inputs}),
	}
}

// mask replaces a key that equals its value by selfKeyMark, and numbers the keys of a map of strings.
func (m keyMasker) mask(value any, at place) any {
	switch v := value.(type) {
	case []any:
		masked := make([]any, len(v))
		for i, element := range v {
			below := place{terraform: at.terraform, inList: true, byUser: at.byUser, input: maskedElement(at.input, i)}
			masked[i] = m.mask(element, below)
		}
		return masked
	case map[string]any:
		return m.maskObject(v, at)
	}
	return value
}

func (m keyMasker) maskObject(object map[string]any, at place) map[string]any {
	isMap := at.terraform && !at.declared && !at.inList && allStrings(object)
	masked := map[string]any{}
	for key, member := range object {
		input, isInput := members(at.input)[key]
		isDeclared := at.declared && (at.terraform || isInput && isName(key))
		isValue := equalsKey(member, key) && !m.names[key] && !isDeclared
		switch {
		case isValue && !at.byUser && !isInput:
			masked[selfKeyMark] = true
		case isMap:
			masked[strconv.Itoa(len(masked))] = member
		case !isValue:
			below := place{terraform: at.terraform, byUser: at.byUser || infer.NamesUsersMap(key), input: input}
			masked[key] = m.mask(member, below)
		}
	}
	return masked
}

// allStrings allows nulls beside them, as a map of strings does.
func allStrings(object map[string]any) bool {
	found := false
	for _, member := range object {
		_, isString := member.(string)
		if !isString && member != nil {
			return false
		}
		found = found || isString
	}
	return found
}
