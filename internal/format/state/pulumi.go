package state

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/support/urn"
)

const (
	// signatureKey marks an object as a secret, asset, archive or reference.
	signatureKey = "4dabf18193072939515e22adb298388d"
	// unknownValue stands for a value of any type that is not known yet.
	unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
)

// stack is an export, or the checkpoint that a backend keeps.
type stack struct {
	Version    int        `json:"version"`
	Deployment deployment `json:"deployment"`
	Checkpoint struct {
		Latest deployment `json:"latest"`
	} `json:"checkpoint"`
}

type deployment struct {
	Resources []jsontext.Value `json:"resources"`
}

// exportedResource is what gives a resource its shape.
type exportedResource struct {
	URN  string `json:"urn"`
	Type string `json:"type"`
	// Custom is false for a component, which has no provider.
	Custom  *bool          `json:"custom"`
	Inputs  jsontext.Value `json:"inputs"`
	Outputs jsontext.Value `json:"outputs"`
}

func decodeStack(data []byte) ([]Instance, error) {
	var export stack
	if err := stream.Unmarshal(data, &export); err != nil {
		return nil, err
	}
	if export.Version != 3 && export.Version != 4 {
		return nil, fmt.Errorf("this stack export has version %d, and drift reads 3 and 4; "+
			"export it with `pulumi stack export`, or upgrade drift", export.Version)
	}
	var instances []Instance
	for i, exported := range slices.Concat(export.Deployment.Resources, export.Checkpoint.Latest.Resources) {
		var resource exportedResource
		if err := stream.Unmarshal(exported, &resource); err != nil {
			return nil, fmt.Errorf("resource %d of the stack: %w", i+1, err)
		}
		stored := &stackResource{inputs: side(resource.Inputs), outputs: side(resource.Outputs)}
		isComponent := resource.Custom != nil && !*resource.Custom
		stored.hasProvider = !isComponent && !strings.HasPrefix(resource.Type, "pulumi:")
		if urn.IsDynamic(resource.Type) {
			stored.takeOutCode()
		}
		instances = append(instances, Instance{
			Address:  resource.URN,
			Sort:     schema.ResourceSort,
			Type:     resource.Type,
			values:   map[string]any{schema.Inputs: stored.inputs, schema.Outputs: stored.outputs},
			stack:    stored,
			Exported: exported,
		})
	}
	return instances, nil
}

// stackResource is what an Instance has only if it is from a stack.
type stackResource struct {
	// inputs and outputs are the two members of its values. Each is an object, unless all of it is hidden.
	inputs, outputs any
	// hasProvider is false for a component, and for the engine's own resources.
	hasProvider bool
	// likeness is for schema.Contract.Likeness.
	likeness string
}

// takeOutCode leaves a dynamic resource with only its own values.
func (r *stackResource) takeOutCode() {
	code, isReadable := members(r.inputs)[schema.ProviderCode].(string)
	delete(members(r.inputs), schema.ProviderCode)
	delete(members(r.outputs), schema.ProviderCode)
	if isReadable && code != infer.Hidden {
		names := slices.Sorted(maps.Keys(members(r.inputs)))
		r.likeness = string(finding.MarkOf(append(names, code)...))
	}
}

// members is nil for anything but an object.
func members(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

// side decodes a resource's inputs or outputs. Pulumi leaves them out if they are empty.
func side(raw jsontext.Value) any {
	if values := hideSigned(decodeValue(raw)); values != nil {
		return values
	}
	return map[string]any{}
}

// hideSigned hides secrets, and the other values whose shape the export does not show.
func hideSigned(value any) any {
	switch v := value.(type) {
	case string:
		if v == unknownValue {
			return infer.Hidden
		}
	case []any:
		for i := range v {
			v[i] = hideSigned(v[i])
		}
	case map[string]any:
		if _, signed := v[signatureKey]; signed {
			return infer.Hidden
		}
		for key := range v {
			v[key] = hideSigned(v[key])
		}
	}
	return value
}
