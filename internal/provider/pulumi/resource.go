package pulumi

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/urn"
)

// Resource is one in a stack's export. Its secrets have their wrappers.
type Resource struct {
	URN     string         `json:"urn"`
	Type    string         `json:"type"`
	ID      string         `json:"id"`
	Inputs  map[string]any `json:"inputs"`
	Outputs map[string]any `json:"outputs"`
	// Provider is the URN of its provider's resource, and then that one's id.
	Provider string `json:"provider"`
	// IsCustom is false for a component. IsExternal is set for one that the program only looks up.
	IsCustom   bool `json:"custom"`
	IsExternal bool `json:"external"`
	// IsDeleted marks the old half of a replacement, and IsReplaced one whose new half is still to be made.
	IsDeleted  bool `json:"delete"`
	IsReplaced bool `json:"pendingReplacement"`

	Dependencies     []string `json:"dependencies"`
	IgnoreChanges    []string `json:"ignoreChanges"`
	ReplaceOnChanges []string `json:"replaceOnChanges"`
}

// providerType starts the type of a provider's own resource. Its package follows.
const providerType = "pulumi:providers:"

// IsRead reports whether a refresh has a plugin read the resource.
func (r Resource) IsRead() bool {
	return r.IsCustom && !r.IsReplaced && !strings.HasPrefix(r.Type, "pulumi:")
}

// ProviderURN names the resource that configures its provider.
func (r Resource) ProviderURN() string {
	return r.Provider[:max(0, strings.LastIndex(r.Provider, "::"))]
}

// Package returns that of its provider.
func (r Resource) Package() string {
	if own, isURN := urn.Parse(r.ProviderURN()); isURN {
		return strings.TrimPrefix(own.Type, providerType)
	}
	name, _, _ := strings.Cut(r.Type, ":")
	return name
}

// defaultProvider matches the names that the engine gives the providers which a program has not made itself.
var defaultProvider = lazy.Regexp(`^default(?:$|_\d|_github|_/)`)

// Alias is the name of its explicit provider, or empty.
func (r Resource) Alias() string {
	own, _ := urn.Parse(r.ProviderURN())
	if defaultProvider().MatchString(own.Name) {
		return ""
	}
	return own.Name
}

// Config returns the configuration in a provider's own resource, but for the secrets that the export does not show.
func (r Resource) Config() jsontext.Value {
	config := revealAll(r.Inputs)
	maps.DeleteFunc(config, func(name string, value any) bool { return isReserved(name) || value == encrypted })
	return spell(config)
}

// HasEncryptedCode reports whether it is a dynamic resource whose provider the export does not show.
func (r Resource) HasEncryptedCode() bool { return reveal(r.Outputs[codeKey]) == encrypted }

// Read returns the call that refreshes it. Where a secret is encrypted, a plan keeps whatever that reads.
func (r Resource) Read() *provider.Call {
	current := instance{id: r.ID, inputs: revealAll(r.Inputs), outputs: revealAll(r.Outputs)}
	call := newCall(provider.Read, r.URN, current)
	call.Config = call.Stored.Inputs
	r.Complete(call)
	for _, name := range slices.Sorted(maps.Keys(current.inputs)) {
		if slices.Contains(provider.ValuesIn(spell([]any{current.inputs[name]})), encrypted) {
			call.Ignored = append(call.Ignored, provider.Steps{name})
		}
	}
	return call
}

// Complete gives a call about the resource what the protocol does not have.
func (r Resource) Complete(call *provider.Call) {
	current := storedIn(call)
	call.IsLeaving = r.IsDeleted || r.IsExternal
	call.Stored.Dependencies = r.Dependencies
	call.Stored.Secrets = collect.SortedUnion(
		call.Stored.Secrets, secretsIn(current.inputs, r.Inputs), secretsIn(current.outputs, r.Outputs))
	call.Ignored = stepsOfAll(r.IgnoreChanges)
	call.Replacing = stepsOfAll(r.ReplaceOnChanges)
}

func newCall(operation provider.Operation, address string, from instance) *provider.Call {
	parts, _ := urn.Parse(address)
	call := &provider.Call{Operation: operation, Address: address, Type: state.KindOf(parts.Type, address)}
	call.Stored = from.stored()
	return call
}

// target is how a request names its resource.
type target struct{ urn, name, token string }

// targetOf makes up a URN for a call that has none, as for an id that a probe lists.
func targetOf(call *provider.Call) target {
	if parts, isURN := urn.Parse(call.Address); isURN {
		return target{urn: call.Address, name: parts.Name, token: parts.Type}
	}
	return target{urn: "urn:pulumi:drift::drift::" + call.Type + "::drift", name: "drift", token: call.Type}
}
