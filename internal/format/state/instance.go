package state

import (
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// Instance is one stored resource. It holds secrets in the clear.
type Instance struct {
	Address string
	// Sort is schema.ResourceSort or schema.DataSort.
	Sort schema.Sort
	Type string
	// Provider is the type of its Terraform provider, such as aws.
	Provider string
	// ProviderSource is that provider's address, such as registry.terraform.io/hashicorp/aws, if the state has it.
	ProviderSource string
	// Alias names its provider's configuration, such as west or module.db.west, and is empty for the root module's
	// default. The output of `show -json` does not say.
	Alias         string
	SchemaVersion int64
	// Attributes is what a provider is sent. A state from Terraform 0.11 has Flat instead.
	Attributes jsontext.Value
	Flat       map[string]string
	Private    []byte
	// Identity is what the provider knows it by, if it has one, under a schema of IdentityVersion.
	Identity        jsontext.Value
	IdentityVersion int64
	// Dependencies are the resources that it refers to, however indirectly, as a state file lists them.
	Dependencies []string
	// Exported is all that a stack has of it, and is nil for a resource of Terraform.
	Exported jsontext.Value
	// Deposed marks the old half of a replacement.
	Deposed bool
	// values is Attributes decoded, with each secret replaced by infer.Hidden.
	values any
	// plain is Attributes without the wrappers of dynamic values, and unwrapped says where those were.
	plain     jsontext.Value
	unwrapped []schema.Path
	// shown is set for the output of `show -json`, which has no such wrappers.
	shown bool
	// stack is nil for a resource of Terraform.
	stack *stackResource
}

// Contract names the contract of the instance's type, in state and schema alike.
func (i Instance) Contract() schema.ID { return i.Sort.Of(i.Type) }

// Secrets returns the strings that the state marks as sensitive.
func (i Instance) Secrets() []string { return hiddenStrings(decodeValue(i.plain), i.values) }

// hiddenStrings lists the strings of plain that lie where masked, a copy of it, has hidden them.
func hiddenStrings(plain, masked any) (texts []string) {
	switch v := plain.(type) {
	case string:
		if masked == infer.Hidden {
			return []string{v}
		}
	case map[string]any:
		for key, member := range v {
			texts = append(texts, hiddenStrings(member, maskedMember(masked, key))...)
		}
	case []any:
		for i, element := range v {
			texts = append(texts, hiddenStrings(element, maskedElement(masked, i))...)
		}
	}
	return texts
}

// maskedMember and maskedElement pass a hidden value on, since all that is inside it is hidden too.
func maskedMember(masked any, key string) any {
	if members, isObject := masked.(map[string]any); isObject {
		return members[key]
	}
	return masked
}

func maskedElement(masked any, index int) any {
	if elements, isList := masked.([]any); isList && index < len(elements) {
		return elements[index]
	}
	return masked
}

// Holds reports whether the instance has a value at path that is neither null nor empty.
func (i Instance) Holds(path schema.Path) bool {
	return anyAt(i.values, path, isSet)
}

// HasDefault reports whether the value at path may be this default, which Pulumi stores as if it had been set.
func (i Instance) HasDefault(path schema.Path, fallback schema.Default) bool {
	return fallback != "" && anyAt(i.values, path, func(value any) bool {
		spelled, _ := json.Marshal(value) // just decoded from JSON
		canonical := jsontext.Value(spelled)
		_ = canonical.Canonicalize() // likewise
		return value == infer.Hidden || fallback.Is(schema.Default(canonical))
	})
}

// Lacks reports whether the instance has the parent of path, but no value at it.
func (i Instance) Lacks(path schema.Path) bool {
	return len(path) > 0 && anyAt(i.values, path[:len(path)-1], func(parent any) bool {
		return parent != nil && !anyAt(parent, path[len(path)-1:], isSet)
	})
}

func isSet(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) > 0
	case map[string]any:
		return len(v) > 0
	}
	return value != nil && value != ""
}

// anyAt reports whether some value at path holds. It takes a list of objects for an object and the reverse, since
// the state may have been written before the schema changed a block's nesting.
func anyAt(value any, path schema.Path, holds func(any) bool) bool {
	if len(path) == 0 || value == infer.Hidden {
		return holds(value)
	}
	step := path[0]
	rest := path[1:]
	switch v := value.(type) {
	case []any:
		if step.Kind == schema.FieldStep {
			rest = path
		}
		return slices.ContainsFunc(v, func(element any) bool { return anyAt(element, rest, holds) })
	case map[string]any:
		if step == schema.AnyElem {
			return anyAt(v, rest, holds)
		}
		for key, member := range v {
			if (step == schema.AnyValue || key == step.Key) && anyAt(member, rest, holds) {
				return true
			}
		}
	}
	return false
}
