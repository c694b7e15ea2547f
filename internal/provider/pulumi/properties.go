package pulumi

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// properties are a resource's inputs or outputs, or a provider's configuration, as JSON decodes.
type properties = map[string]any

const (
	// An object with signatureKey is a secret, an asset, an archive or a reference.
	signatureKey    = "4dabf18193072939515e22adb298388d"
	secretSignature = "1b47061264138c4ac30d75fd1eb44270"
	// codeKey holds the serialised code of a dynamic provider.
	codeKey = schema.ProviderCode
	// encrypted stands for a secret that an export does not show.
	encrypted = "[secret]"
)

// isReserved reports whether a property is the engine's or the bridge's own, such as __defaults.
func isReserved(name string) bool { return strings.HasPrefix(name, "__") }

// asSecret returns the members of a secret's wrapper, or nil for any other value.
func asSecret(value any) properties {
	if wrapper, isObject := value.(properties); isObject && wrapper[signatureKey] == secretSignature {
		return wrapper
	}
	return nil
}

// reveal takes the wrappers off the secrets in a value, whether it is from a call or from an export.
func reveal(value any) any {
	if wrapper := asSecret(value); wrapper != nil {
		return reveal(contentOf(wrapper))
	}
	switch v := value.(type) {
	case properties:
		return revealAll(v)
	case []any:
		return mapElements(v, reveal)
	}
	return value
}

func revealAll(marked properties) properties {
	plain := properties{}
	for name, value := range marked {
		plain[name] = reveal(value)
	}
	return plain
}

func contentOf(secret properties) (content any) {
	if _, isEncrypted := secret["ciphertext"]; isEncrypted {
		return encrypted
	}
	if spelled, isExported := secret["plaintext"].(string); isExported {
		_ = json.Unmarshal([]byte(spelled), &content) // the CLI wrote it
		return content
	}
	return secret["value"]
}

// secretsIn returns the strings of a value that lie where marked, the same value with its wrappers, has a secret.
func secretsIn(plain, marked any) (secrets []string) {
	if asSecret(marked) != nil {
		return collect.Without(provider.ValuesIn(spell([]any{plain})), []string{encrypted})
	}
	switch v := plain.(type) {
	case properties:
		members, _ := marked.(properties)
		for name, member := range members {
			if name != codeKey {
				secrets = append(secrets, secretsIn(v[name], member)...)
			}
		}
	case []any:
		elements, _ := marked.([]any)
		for i := range min(len(v), len(elements)) {
			secrets = append(secrets, secretsIn(v[i], elements[i])...)
		}
	}
	return secrets
}

// spell returns the JSON of a value that has come from JSON or from a call.
func spell(value any) jsontext.Value {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true)) // any such has one
	return text
}

// parse gives no properties for anything but an object.
func parse(text jsontext.Value) properties {
	var parsed properties
	if json.Unmarshal(text, &parsed) != nil || parsed == nil {
		return properties{}
	}
	return parsed
}

func toStruct(p properties) *structpb.Struct {
	converted, _ := structpb.NewStruct(p) // it takes whatever JSON decodes to
	return converted
}

// with returns a copy that also has the properties of another.
func with(p, more properties) properties {
	all := properties{}
	maps.Copy(all, p)
	maps.Copy(all, more)
	return all
}

// withoutCode leaves out a dynamic provider's code, which a call keeps apart.
func withoutCode(p properties) properties {
	rest := with(p, nil)
	delete(rest, codeKey)
	return rest
}

// instance is a resource as a provider has given it. It is the driver's provider.Instance.
type instance struct {
	id              string
	inputs, outputs properties
}

// storedIn returns the instance that a call starts from.
func storedIn(call *provider.Call) instance {
	return instance{
		id:      cmp.Or(call.ImportID, call.Stored.ID),
		inputs:  withCode(call, parse(call.Stored.Inputs)),
		outputs: withCode(call, parse(call.Stored.State)),
	}
}

// codeOf is empty unless the call runs a dynamic provider.
func codeOf(call *provider.Call) string { return string(call.Stored.Private) }

func withCode(call *provider.Call, p properties) properties {
	if codeOf(call) != "" {
		p[codeKey] = codeOf(call)
	}
	return p
}

// stored is the reverse of storedIn.
func (i instance) stored() provider.Stored {
	code, _ := with(i.outputs, i.inputs)[codeKey].(string)
	return provider.Stored{
		ID: i.id, Private: []byte(code), State: spell(withoutCode(i.outputs)), Inputs: spell(withoutCode(i.inputs)),
	}
}

// state has the outputs, over the inputs. A refresh may change either, and most properties are both.
func (i instance) state() provider.Object {
	state := provider.Object{}
	for name, value := range with(i.inputs, i.outputs) {
		if !isReserved(name) && value != nil {
			state[name] = neutral(value)
		}
	}
	if i.id != "" {
		state["id"] = i.id
	}
	return state
}

// neutral takes every object for a map, since nothing says which of its keys are the user's.
func neutral(value any) any {
	switch v := value.(type) {
	case properties:
		members := provider.Map{}
		for key, member := range v {
			if !isReserved(key) && member != nil {
				members[key] = neutral(member)
			}
		}
		return members
	case []any:
		return mapElements(v, neutral)
	case float64:
		return provider.Number(strconv.FormatFloat(v, 'f', -1, 64))
	}
	return value
}

// mapElements returns a list with each element converted.
func mapElements(list []any, convert func(any) any) []any {
	converted := make([]any, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}
