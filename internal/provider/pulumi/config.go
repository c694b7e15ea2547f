package pulumi

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/urn"
)

// preamble is what the engine tells a plugin beside its configuration. It is the Preamble of provider.Settings.
type preamble struct {
	// Handshake and Parameterize are those requests, if the engine made them.
	Handshake    []byte `json:"handshake,omitzero"`
	Parameterize []byte `json:"parameterize,omitzero"`
	// URN and ID are those of the provider's own resource.
	URN string `json:"urn,omitzero"`
	ID  string `json:"id,omitzero"`
	// Encoded names the settings that the engine spells as JSON in a string.
	Encoded []string `json:"encoded,omitempty"`
}

func preambleOf(settings provider.Settings) (p preamble) {
	_ = json.Unmarshal(settings.Preamble, &p) // there is none where no engine has run
	return p
}

// decodeConfig opens the settings that are JSON in a string, so that the URLs and credentials in them can be found.
func decodeConfig(config properties) (decoded properties, encoded []string) {
	decoded = with(config, nil)
	for _, name := range slices.Sorted(maps.Keys(config)) {
		text, _ := config[name].(string)
		var inner any
		isDocument := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
		if isDocument && json.Unmarshal([]byte(text), &inner) == nil {
			decoded[name] = inner
			encoded = append(encoded, name)
		}
	}
	return decoded, encoded
}

// greet makes the calls that come before any other.
func (d *driver) greet(ctx context.Context) error {
	if d.preamble.Handshake != nil {
		var request rpc.ProviderHandshakeRequest
		_ = proto.Unmarshal(d.preamble.Handshake, &request) // drift encoded it
		err := d.process.invoke(ctx, rpc.ResourceProvider_Handshake_FullMethodName,
			d.process.ownHandshake(&request), &rpc.ProviderHandshakeResponse{})
		if err != nil && !isUnimplemented(err) {
			return err
		}
	}
	if d.preamble.Parameterize == nil {
		return nil
	}
	_, err := d.process.forward(ctx, rpc.ResourceProvider_Parameterize_FullMethodName, d.preamble.Parameterize)
	return d.process.explain(err, "")
}

// ownHandshake returns an engine's request as it would be for a plugin that the engine had started.
func (c *pluginProcess) ownHandshake(original *rpc.ProviderHandshakeRequest) *rpc.ProviderHandshakeRequest {
	if c.cmd == nil {
		return original
	}
	request := proto.CloneOf(original)
	request.EngineAddress = c.engineAddress()
	request.RootDirectory = new(filepath.Dir(c.cmd.Path))
	request.ProgramDirectory = request.RootDirectory
	return request
}

// configure sends the settings that the driver was started with.
func (d *driver) configure(ctx context.Context, response *rpc.ConfigureResponse) error {
	own, isNamed := urn.Parse(d.preamble.URN)
	packageName := cmp.Or(strings.TrimPrefix(own.Type, providerType), d.plugin.described.name)
	variables := map[string]string{} // all that an older plugin reads
	request := &rpc.ConfigureRequest{
		Variables: variables, AcceptSecrets: true, AcceptResources: true,
		SendsOldInputs: true, SendsOldInputsToDelete: true,
	}
	if isNamed {
		request.Urn = &d.preamble.URN
		request.Id = &d.preamble.ID
		request.Name = &own.Name
		request.Type = &own.Type
	}
	arguments := with(d.config, nil)
	for name, value := range d.config {
		variables[packageName+":config:"+name] = textOf(value)
		if slices.Contains(d.preamble.Encoded, name) {
			arguments[name] = textOf(value)
		}
	}
	request.Args = toStruct(arguments)
	return d.process.invoke(ctx, rpc.ResourceProvider_Configure_FullMethodName, request, response)
}

// textOf spells a value as a stack's configuration does.
func textOf(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	return string(spell(value))
}
