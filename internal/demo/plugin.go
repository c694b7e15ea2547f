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

// IsProvider reports whether the demo has started this process as its provider.
// drift plays that part itself, so that the demo has nothing to download or build.
func IsProvider() bool {
	return os.Getenv(apiVariable) != "" && os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != ""
}

// ServeProvider serves the demo's provider until it is ended.
func ServeProvider() error {
	return tf6server.Serve("example.com/demo/demo", func() tfprotov6.ProviderServer { return plugin{} })
}

// plugin has only the calls that drift makes.
type plugin struct{ tfprotov6.ProviderServer }

var serverSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
	{Name: "id", Type: tftypes.String, Computed: true},
	{Name: "name", Type: tftypes.String, Computed: true},
	{Name: "image", Type: tftypes.String, Computed: true},
}}}

func (plugin) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		Provider:        &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{}},
		ResourceSchemas: map[string]*tfprotov6.Schema{"demo_server": serverSchema},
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

func (plugin) ImportResourceState(
	_ context.Context, request *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	state, err := encode(map[string]string{"id": request.ID})
	imported := &tfprotov6.ImportedResource{TypeName: request.TypeName, State: state, Private: []byte(request.ID)}
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{imported}}, err
}

func (plugin) ReadResource(
	_ context.Context, request *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	attributes := map[string]string{"id": string(request.Private)}
	if err := provider.ReadServer(os.Getenv(apiVariable), attributes["id"], attributes); err != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: errorOf(err)}, nil
	}
	state, err := encode(attributes)
	return &tfprotov6.ReadResourceResponse{NewState: state}, err
}

func errorOf(err error) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()}}
}

func encode(attributes map[string]string) (*tfprotov6.DynamicValue, error) {
	values := map[string]tftypes.Value{}
	for _, attribute := range serverSchema.Block.Attributes {
		values[attribute.Name] = tftypes.NewValue(tftypes.String, attributes[attribute.Name])
	}
	state, err := tfprotov6.NewDynamicValue(serverSchema.ValueType(), tftypes.NewValue(serverSchema.ValueType(), values))
	return &state, err
}
