package terraform

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/provider"
)

// value is an object of some schema in Terraform's wire form, MessagePack.
type value []byte

// protocol6Names has the methods that protocol 6 calls otherwise than protocol 5.
var protocol6Names = map[string]string{
	"GetSchema":                "GetProviderSchema",
	"PrepareProviderConfig":    "ValidateProviderConfig",
	"Configure":                "ConfigureProvider",
	"ValidateDataSourceConfig": "ValidateDataResourceConfig",
}

// methodName takes a method's name in protocol 5.
func (c *client) methodName(name string) string {
	if renamed, found := protocol6Names[name]; found && c.protocol == 6 {
		return renamed
	}
	return name
}

// requests makes those of one provider.Call, and gathers their diagnostics.
type requests struct {
	client *client
	// of is the type of the call's state.
	of          cty.Type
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

func (r *requests) validateConfig(ctx context.Context, config value) error {
	_, err := r.send(ctx, "PrepareProviderConfig", func(request message) { request.setValue("config", config) })
	return unlessUnimplemented(err)
}

// unlessUnimplemented is for the checks that a provider can do without.
func unlessUnimplemented(err error) error {
	if status.Code(err) == codes.Unimplemented {
		return nil
	}
	return err
}

func (r *requests) configure(ctx context.Context, config value) error {
	// Providers put this in their User-Agent, and some refuse releases before 0.12.
	const terraformVersion = "1.11.0"
	if err := r.validateConfig(ctx, config); err != nil {
		return err
	}
	_, err := r.send(ctx, "Configure", func(request message) {
		request.setText("terraform_version", terraformVersion)
		request.setValue("config", config)
	})
	return err
}

// upgrade returns a stored state in the provider's present schema.
func (r *requests) upgrade(ctx context.Context, call *provider.Call) (value, error) {
	response, err := r.send(ctx, "UpgradeResourceState", func(request message) {
		request.setText("type_name", call.Type)
		request.setNumber("version", call.Stored.Version)
		raw := request.edit("raw_state")
		raw.setBytes("json", call.Stored.State)
		raw.setTexts("flatmap", call.Stored.Flat)
	})
	if err != nil {
		return nil, err
	}
	return response.value("upgraded_state", r.of)
}

// identityOf returns a stored identity in the provider's present schema.
// Unlike a state, it goes through an upgrade only if its version is another.
func (r *requests) identityOf(
	ctx context.Context, call *provider.Call, declared *tfjson.IdentitySchema,
) (*message, error) {
	if call.Stored.IdentityVersion != int64(declared.Version) {
		return r.upgradeIdentity(ctx, call)
	}
	types := map[string]cty.Type{}
	for name, attribute := range declared.Attributes {
		types[name] = attribute.IdentityType
	}
	data, err := valueOfJSON(call.Stored.Identity, cty.Object(types))
	if err != nil {
		return nil, errors.New("its stored identity does not fit the provider's schema")
	}
	identity := r.client.newMessage("ResourceIdentityData")
	identity.setValue("identity_data", data)
	return &identity, nil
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

// instance is a resource as a provider takes and returns it.
type instance struct {
	typeName string
	state    value
	private  []byte
	// identity is the message that an import or an upgrade returned, or nil.
	identity *message
}

// read returns a null state if the provider takes the instance for gone.
func (r *requests) read(ctx context.Context, current instance) (value, error) {
	response, err := r.send(ctx, "ReadResource", func(request message) {
		request.setText("type_name", current.typeName)
		request.setValue("current_state", current.state)
		request.setBytes("private", current.private)
		if current.identity != nil {
			request.setChild("current_identity", *current.identity)
		}
	})
	if err != nil {
		return nil, err
	}
	return response.value("new_state", r.of)
}

func (r *requests) importAndRead(ctx context.Context, call *provider.Call) (value, error) {
	response, err := r.send(ctx, "ImportResourceState", func(request message) {
		request.setText("type_name", call.Type)
		request.setText("id", call.ImportID)
	})
	if err != nil {
		return nil, err
	}
	for imported := range response.list("imported_resources") {
		if imported.text("type_name") != call.Type {
			continue
		}
		found := instance{typeName: call.Type, private: imported.bytes("private")}
		found.state, err = imported.value("state", r.of)
		if err != nil {
			return nil, err
		}
		if imported.has("identity") {
			found.identity = new(imported.child("identity"))
		}
		return r.read(ctx, found)
	}
	return nil, errors.New("the import returned no resource of this type")
}

func (r *requests) validateData(ctx context.Context, call *provider.Call, block *tfjson.SchemaBlock) error {
	_, err := r.sendArguments(ctx, "ValidateDataSourceConfig", call, block)
	return unlessUnimplemented(err)
}

func (r *requests) readData(ctx context.Context, call *provider.Call, block *tfjson.SchemaBlock) (value, error) {
	if err := r.validateData(ctx, call, block); err != nil {
		return nil, err
	}
	response, err := r.sendArguments(ctx, "ReadDataSource", call, block)
	if err != nil {
		return nil, err
	}
	return response.value("state", r.of)
}

func (r *requests) sendArguments(
	ctx context.Context, method string, call *provider.Call, block *tfjson.SchemaBlock,
) (message, error) {
	arguments, err := encodeConfig(call.Config, block)
	if err != nil {
		return message{}, fmt.Errorf("its config: %w", err)
	}
	return r.send(ctx, method, func(request message) {
		request.setText("type_name", call.Type)
		request.setValue("config", arguments)
	})
}
