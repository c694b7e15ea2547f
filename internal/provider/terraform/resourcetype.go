package terraform

import (
	"errors"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/drift/drift/internal/provider"
)

// resourceType reads the values of one type of resource or data source out of messages.
type resourceType struct {
	typeName string
	block    *tfjson.SchemaBlock
	of       cty.Type
	// restore turns the stand-ins of one process back into the API's addresses. They must not get into a state.
	restore func(string) string
}

var errNoSuchType = errors.New("this provider has no such type")

// resourceType returns that of a call. For a call about the provider itself, it is that of its configuration.
func (s *providerSchema) resourceType(call *provider.Call) (resourceType, error) {
	declared := s.of(call.TypeID())
	if call.Operation == provider.ValidateConfig || call.Operation == provider.Configure {
		declared = s.ConfigSchema
	}
	if declared == nil {
		return resourceType{}, errNoSuchType
	}
	unchanged := func(text string) string { return text }
	return resourceType{typeName: call.Type, block: declared.Block, of: typeOf(declared.Block), restore: unchanged}, nil
}

// instance is a resource as a provider takes and returns it. It is a provider.Instance.
type instance struct {
	state   cty.Value
	private []byte
	// identity is the message that the provider returned, or nil.
	identity *message
}

// stateIn returns a value that a provider has answered with.
func (t resourceType) stateIn(m message, field protoreflect.Name) (cty.Value, error) {
	state, err := m.value(field, t.of)
	if err != nil {
		return cty.NilVal, err
	}
	if spelled := m.spelling(field); t.restore(spelled) != spelled {
		state, _ = cty.Transform(state, func(_ cty.Path, v cty.Value) (cty.Value, error) { // it never fails
			if v.Type() == cty.String && isPresent(v) {
				return cty.StringVal(t.restore(v.AsString())), nil
			}
			return v, nil
		})
	}
	return withEmptyBlocks(t.block, state), nil
}

// instanceIn returns the resource in a message that also has its private data and identity.
func (t resourceType) instanceIn(m message, state, identity protoreflect.Name) (found instance, err error) {
	found.state, err = t.stateIn(m, state)
	found.private = m.bytes("private")
	if m.has(identity) {
		found.identity = new(m.child(identity))
	}
	return found, err
}

// object is nil for a null state.
func (t resourceType) object(state cty.Value) provider.Object {
	object, _ := neutralValue(state, t.of).(provider.Object)
	return object
}

// outcomeWith returns that of a call which has answered with a resource, or with a null for one that is gone.
func (t resourceType) outcomeWith(answered instance, err error) provider.Outcome {
	switch {
	case err != nil:
		return provider.OutcomeOf(err)
	case !answered.state.IsKnown():
		return provider.OutcomeOf(errMisfit)
	case answered.state.IsNull():
		return provider.Outcome{Status: provider.Gone}
	}
	return provider.Outcome{Status: provider.Succeeded, State: t.object(answered.state), Instance: answered}
}
