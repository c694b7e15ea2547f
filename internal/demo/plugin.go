package demo

import (
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/drift/drift/internal/demo/provider"
)

// apiVariable holds the API's address. Only the demo sets it, for its provider.
const apiVariable = "DRIFT_DEMO_API"

// IsProvider reports whether this process has been started as a provider, which only the demo does.
// drift plays that part itself, so that the demo has nothing to download or build.
func IsProvider() bool {
	return len(os.Args) == 1 && os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != ""
}

// ServeProvider serves the demo's provider until it is ended.
func ServeProvider() error {
	return tf6server.Serve("example.com/demo/demo", func() tfprotov6.ProviderServer { return plugin{} })
}

// plugin has only the calls that drift makes.
type plugin struct{ tfprotov6.ProviderServer }

const serverType = "demo_server"

var serverSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
	{Name: "id", Type: tftypes.String, Computed: true},
	{Name: "zone", Type: tftypes.String, Required: true},
	{Name: "image", Type: tftypes.String, Computed: true},
}}}

func (plugin) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		Provider:        &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{}},
		ResourceSchemas: map[string]*tfprotov6.Schema{serverType: serverSchema},
	}, nil
}

func (plugin) GetResourceIdentitySchemas(
	context.Context, *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (plugin) ValidateProviderConfig(
	context.Context, *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (plugin) ConfigureProvider(
	context.Context, *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	return &tfprotov6.ConfigureProviderResponse{}, nil
}

func (plugin) UpgradeResourceState(
	_ context.Context, request *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	stored := decode(&tfprotov6.DynamicValue{JSON: request.RawState.JSON})
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: encode(stored)}, nil
}

func (plugin) ReadResource(
	_ context.Context, request *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	state := decode(request.CurrentState)
	if err := provider.ReadServer(os.Getenv(apiVariable), state); err != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: errorOf(err)}, nil
	}
	return &tfprotov6.ReadResourceResponse{NewState: encode(state)}, nil
}

// PlanResourceChange replaces a server whose zone changes, since it cannot move.
func (plugin) PlanResourceChange(
	_ context.Context, request *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState:    encode(decode(request.ProposedNewState)),
		RequiresReplace: []*tftypes.AttributePath{tftypes.NewAttributePath().WithAttributeName("zone")},
	}, nil
}

// ApplyResourceChange only creates. Like SDKv2, it may return other values than it has planned.
func (plugin) ApplyResourceChange(
	_ context.Context, request *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	state := decode(request.PlannedState)
	if err := provider.CreateServer(os.Getenv(apiVariable), state); err != nil {
		return &tfprotov6.ApplyResourceChangeResponse{Diagnostics: errorOf(err)}, nil
	}
	return &tfprotov6.ApplyResourceChangeResponse{NewState: encode(state), UnsafeToUseLegacyTypeSystem: true}, nil
}

func errorOf(err error) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()}}
}

// decode returns the attributes that are known, and not null.
func decode(encoded *tfprotov6.DynamicValue) map[string]string {
	// Only drift calls this provider, and it keeps to the schema.
	object, _ := encoded.Unmarshal(serverSchema.ValueType())
	var values map[string]tftypes.Value
	_ = object.As(&values)
	state := map[string]string{}
	for name, value := range values {
		var text string
		if !value.IsNull() && value.As(&text) == nil {
			state[name] = text
		}
	}
	return state
}

// encode makes unknown the attributes that a state lacks.
func encode(state map[string]string) *tfprotov6.DynamicValue {
	values := map[string]tftypes.Value{}
	for _, attribute := range serverSchema.Block.Attributes {
		values[attribute.Name] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
		if text, isKnown := state[attribute.Name]; isKnown {
			values[attribute.Name] = tftypes.NewValue(tftypes.String, text)
		}
	}
	object := tftypes.NewValue(serverSchema.ValueType(), values)
	encoded, _ := tfprotov6.NewDynamicValue(object.Type(), object) // it is of that type
	return &encoded
}
