package state

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
)

// selfKeyMark stands, during inference, for the keys that equal their own value.
const selfKeyMark = "\x00self"

// shapes infers one contract for each type of resource.
func shapes(instances []Instance, options infer.Options) (*schema.Set, error) {
	set := schema.NewSet(schema.State)
	options.NoEnums = true
	options.NoEmbedded = true
	inferrer := infer.New(options)
	at := schema.ContextOf(&schema.Answer{})
	names := fieldNames{}
	for _, instance := range instances {
		names.collect(instance.values)
	}
	for _, instance := range instances {
		if instance.values == nil {
			note := instance.Address + " is stored in the flat form of Terraform 0.11, and is not inspected"
			set.Notes = append(set.Notes, note)
			continue
		}
		contract := set.Contracts[instance.Contract()]
		if contract == nil {
			contract = &schema.Contract{ID: instance.Contract(), Root: inferrer.NewRoot()}
			set.Add(contract)
		}
		masker := keyMasker{names: names, terraform: instance.Attributes != nil}
		sample, _ := json.Marshal(masker.mask(instance.values, atTop)) // just decoded from JSON
		contract.Dynamic = append(contract.Dynamic, instance.unwrapped...)
		contract.SawSize(int64(len(instance.Attributes)))
		if _, err := inferrer.Add(contract.Root, infer.Sample{Tokens: codec.JSONOf(sample), At: at}); err != nil {
			return nil, fmt.Errorf("%s: %w", instance.Address, err)
		}
	}
	for _, contract := range set.Contracts {
		contract.Root.Walk(func(_ schema.Path, n *schema.Node) {
			n.SelfKeyed = n.Fields[selfKeyMark] != nil
			delete(n.Fields, selfKeyMark)
		})
	}
	return set, nil
}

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
	names     fieldNames
	terraform bool
}

// place is where in a resource a value stands.
type place uint8

const (
	atTop place = iota
	inList
	inObject
)

// mask replaces a key that equals its value by selfKeyMark, and numbers the keys of a map of strings.
func (m keyMasker) mask(value any, at place) any {
	switch v := value.(type) {
	case []any:
		masked := make([]any, len(v))
		for i, element := range v {
			masked[i] = m.mask(element, inList)
		}
		return masked
	case map[string]any:
		return m.maskObject(v, at)
	}
	return value
}

func (m keyMasker) maskObject(object map[string]any, at place) map[string]any {
	// Terraform's schema names the keys at the top, and its blocks are in lists.
	keysAreDeclared := m.terraform && at == atTop
	isMap := m.terraform && at == inObject && allStrings(object)
	masked := map[string]any{}
	for key, member := range object {
		switch {
		case equalsKey(member, key) && !m.names[key] && !keysAreDeclared:
			masked[selfKeyMark] = true
		case isMap:
			masked[strconv.Itoa(len(masked))] = member
		default:
			masked[key] = m.mask(member, inObject)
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
