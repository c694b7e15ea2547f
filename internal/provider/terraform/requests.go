package terraform

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/provider"
)

// protocol6Names has the methods that protocol 6 calls otherwise than protocol 5.
var protocol6Names = map[string]string{
	"GetSchema":                "GetProviderSchema",
	"PrepareProviderConfig":    "ValidateProviderConfig",
	"Configure":                "ConfigureProvider",
	"ValidateDataSourceConfig": "ValidateDataResourceConfig",
}

// methodName takes a method's name in protocol 5.
func (p protocol) methodName(name string) string {
	if renamed, found := protocol6Names[name]; found && p == 6 {
		return renamed
	}
	return name
}

// requests makes those of one provider.Call, and gathers their diagnostics.
type requests struct {
	client *client
	// resourceType is that of the call, if it has one.
	resourceType
	diagnostics []provider.Diagnostic
}

// send calls a method whose messages have its name. The first diagnostic that is no warning is its error.
func (r *requests) send(ctx context.Context, method string, fill func(request message)) (message, error) {
	method = r.client.methodName(method)
	request := r.client.newMessage(method + ".Request")
	response := r.client.newMessage(method + ".Response")
	fill(request)
	if err := r.client.invoke(ctx, method, request, response); err != nil {
		return response, err
	}
	r.diagnostics = append(r.diagnostics, response.diagnostics()...)
	return response, response.firstError()
}

func (r *requests) validateConfig(ctx context.Context, config cty.Value) error {
	_, err := r.send(ctx, "PrepareProviderConfig", func(request message) { request.setValue("config", config, r.of) })
	return unlessUnimplemented(err)
}

// unlessUnimplemented is for the checks that a provider can do without.
func unlessUnimplemented(err error) error {
	if status.Code(err) == codes.Unimplemented {
		return nil
	}
	return err
}

func (r *requests) configure(ctx context.Context, config cty.Value) error {
	// Providers put this in their User-Agent, and some refuse releases before 0.12.
	const terraformVersion = "1.11.0"
	if err := r.validateConfig(ctx, config); err != nil {
		return err
	}
	_, err := r.send(ctx, "Configure", func(request message) {
		request.setText("terraform_version", terraformVersion)
		request.setValue("config", config, r.of)
	})
	return err
}

// upgrade returns a stored state in the provider's present schema.
func (r *requests) upgrade(ctx context.Context, call *provider.Call) (cty.Value, error) {
	response, err := r.send(ctx, "UpgradeResourceState", func(request message) {
		request.setText("type_name", call.Type)
		request.setNumber("version", call.Stored.Version)
		raw := request.edit("raw_state")
		raw.setBytes("json", call.Stored.State)
		raw.setTexts("flatmap", call.Stored.Flat)
	})
	if err != nil {
		return cty.NilVal, err
	}
	return r.stateIn(response, "upgraded_state")
}

// identityOf returns a stored identity in the provider's present schema.
// Unlike a state, it goes through an upgrade only if its version is another.
func (r *requests) identityOf(
	ctx context.Context, call *provider.Call, declared *tfjson.IdentitySchema,
) (*message, error) {
	if call.Stored.IdentityVersion != int64(declared.Version) {
		return r.upgradeIdentity(ctx, call)
	}
	data, err := ctyjson.Unmarshal(call.Stored.Identity, identityType(declared))
	if err != nil {
		return nil, errors.New("its stored identity does not fit the provider's schema")
	}
	identity := r.client.newMessage("ResourceIdentityData")
	identity.setValue("identity_data", data, identityType(declared))
	return &identity, nil
}

func identityType(declared *tfjson.IdentitySchema) cty.Type {
	types := map[string]cty.Type{}
	for name, attribute := range declared.Attributes {
		types[name] = attribute.IdentityType
	}
	return cty.Object(types)
}

func (r *requests) upgradeIdentity(ctx context.Context, call *provider.Call) (*message, error) {
	response, err := r.send(ctx, "UpgradeResourceIdentity", func(request message) {
		request.setText("type_name", call.Type)
		request.setNumber("version", call.Stored.IdentityVersion)
		request.edit("raw_identity").setBytes("json", call.Stored.Identity)
	})
	if err != nil || !response.has("upgraded_identity") {
		return nil, err
	}
	return new(response.child("upgraded_identity")), nil
}

// read returns a null state if the provider takes the instance for gone.
func (r *requests) read(ctx context.Context, current instance) (instance, error) {
	response, err := r.send(ctx, "ReadResource", func(request message) {
		request.setText("type_name", r.typeName)
		request.setValue("current_state", current.state, r.of)
		request.setBytes("private", current.private)
		request.setChild("current_identity", current.identity)
	})
	if err != nil {
		return instance{}, err
	}
	return r.instanceIn(response, "new_state", "new_identity")
}

func (r *requests) importAndRead(ctx context.Context, call *provider.Call) (instance, error) {
	response, err := r.send(ctx, "ImportResourceState", func(request message) {
		request.setText("type_name", call.Type)
		request.setText("id", call.ImportID)
	})
	if err != nil {
		return instance{}, err
	}
	found, err := r.importedIn(response)
	if err != nil {
		return instance{}, err
	}
	return r.read(ctx, found)
}

func (t resourceType) importedIn(response message) (instance, error) {
	for imported := range response.list("imported_resources") {
		if imported.text("type_name") == t.typeName {
			return t.instanceIn(imported, "state", "identity")
		}
	}
	return instance{}, errors.New("the import returned no resource of this type")
}

func (r *requests) validateData(ctx context.Context, call *provider.Call) error {
	_, err := r.sendArguments(ctx, "ValidateDataSourceConfig", call)
	return unlessUnimplemented(err)
}

func (r *requests) readData(ctx context.Context, call *provider.Call) (result instance, err error) {
	if err := r.validateData(ctx, call); err != nil {
		return instance{}, err
	}
	response, err := r.sendArguments(ctx, "ReadDataSource", call)
	if err != nil {
		return instance{}, err
	}
	result.state, err = r.stateIn(response, "state")
	return result, err
}

func (r *requests) sendArguments(ctx context.Context, method string, call *provider.Call) (message, error) {
	arguments, err := decodeConfig(call.Config, r.block)
	if err != nil {
		return message{}, fmt.Errorf("its config: %w", err)
	}
	return r.send(ctx, method, func(request message) {
		request.setText("type_name", call.Type)
		request.setValue("config", arguments, r.of)
	})
}
