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
			set.Notes = append(set.Notes, instance.Address+" is stored in the flat form of Terraform 0.11, and is not inspected")
			continue
		}
		contract := set.Contracts[instance.Contract()]
		if contract == nil {
			contract = &schema.Contract{ID: instance.Contract(), Root: inferrer.NewRoot()}
			set.Add(contract)
		}
		sample, _ := json.Marshal(names.mask(instance.values, 0, instance.Attributes != nil, false)) // just decoded from JSON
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

// fieldNames holds the keys that somewhere have a value other than themselves,
// and so are names even where the two happen to be equal.
type fieldNames map[string]bool

func (names fieldNames) collect(value any) {
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			names.collect(element)
		}
	case map[string]any:
		for key, member := range v {
			names[key] = names[key] || !spells(member, key)
			names.collect(member)
		}
	}
}

func spells(value any, key string) bool { return value == key || value == json.Number(key) }

// mask takes out the keys that are values: those equal to their own, and in
// Terraform's state, those of a map of strings, whose blocks are in lists.
func (names fieldNames) mask(value any, depth int, terraform, inList bool) any {
	switch v := value.(type) {
	case []any:
		masked := make([]any, len(v))
		for i, element := range v {
			masked[i] = names.mask(element, depth+1, terraform, true)
		}
		return masked
	case map[string]any:
		isMap := terraform && depth > 0 && !inList && allStrings(v)
		masked := map[string]any{}
		for key, member := range v {
			switch {
			case spells(member, key) && !names[key] && (!terraform || depth > 0):
				masked[selfKeyMark] = true
			case isMap:
				masked[strconv.Itoa(len(masked))] = member
			default:
				masked[key] = names.mask(member, depth+1, terraform, false)
			}
		}
		return masked
	}
	return value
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
