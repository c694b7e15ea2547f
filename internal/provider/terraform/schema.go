package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/rescue"
)

func (c *client) readSchema(ctx context.Context) (*providerSchema, error) {
	schemas, encoded, err := c.ask(ctx, c.methodName("GetSchema"), "GetProviderSchema")
	if err != nil {
		return nil, err
	}
	// The provider works on its identities while its schemas are converted.
	var identities message
	var asking sync.WaitGroup
	asking.Go(func() {
		err = rescue.Try(func() (err error) {
			identities, _, err = c.ask(ctx, "GetResourceIdentitySchemas", "GetResourceIdentitySchemas")
			return err
		})
	})
	convert := converter{types: map[string]cty.Type{}}
	declared := &providerSchema{ProviderSchema: convert.provider(schemas), encoded: encoded}
	declared.mustBeAsked = !schemas.child("server_capabilities").flag("get_provider_schema_optional")
	asking.Wait()
	if err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	declared.ResourceIdentitySchemas = entries(identities, "identity_schemas", convert.identity)
	return declared, nil
}

// ask makes a call that takes no arguments. It also returns the answer as it came.
func (c *client) ask(ctx context.Context, method, messages string) (message, [][]byte, error) {
	response := c.newMessage(messages + ".Response")
	answers, err := c.forward(ctx, method, nil)
	err = response.fill(answers, err)
	if errors.As(err, new(*provider.Crash)) {
		return response, nil, err
	}
	if err := cmp.Or(err, response.firstError()); err != nil {
		return response, nil, fmt.Errorf("%s did not give its schema: %w", c.plugin.Binary, err)
	}
	return response, answers, nil
}

// converter turns schema messages into the types of terraform-json.
type converter struct {
	// types saves parsing "string" a hundred thousand times.
	types map[string]cty.Type
}

func (c converter) provider(m message) *tfjson.ProviderSchema {
	return &tfjson.ProviderSchema{
		ConfigSchema:             c.schema(m.child("provider")),
		ResourceSchemas:          entries(m, "resource_schemas", c.schema),
		DataSourceSchemas:        entries(m, "data_source_schemas", c.schema),
		EphemeralResourceSchemas: entries(m, "ephemeral_resource_schemas", c.schema),
		ListResourceSchemas:      entries(m, "list_resource_schemas", c.schema),
		StateStoreSchemas:        entries(m, "state_store_schemas", c.schema),
		Functions:                entries(m, "functions", c.function),
		ActionSchemas:            entries(m, "action_schemas", c.action),
	}
}

func (c converter) action(m message) *tfjson.ActionSchema {
	return &tfjson.ActionSchema{Block: c.schema(m.child("schema")).Block}
}

// ctyType leaves a malformed type nil, which the schema's reader reports.
func (c converter) ctyType(m message) (t cty.Type) {
	spelled := m.Interface().(interface{ GetType() []byte }).GetType()
	if t, known := c.types[string(spelled)]; known {
		return t
	}
	defer func() { _ = recover() }() // cty panics on some
	if t.UnmarshalJSON(spelled) == nil {
		c.types[string(spelled)] = t
	}
	return t
}

func (c converter) schema(m message) *tfjson.Schema {
	return &tfjson.Schema{Version: m.count("version"), Block: c.block(m.child("block"))}
}

func (c converter) block(m message) *tfjson.SchemaBlock {
	block := &tfjson.SchemaBlock{Attributes: c.attributes(m), Deprecated: m.flag("deprecated")}
	block.NestedBlocks = map[string]*tfjson.SchemaBlockType{}
	for nested := range m.list("block_types") {
		block.NestedBlocks[nested.text("type_name")] = &tfjson.SchemaBlockType{
			NestingMode: tfjson.SchemaNestingMode(nested.enum("nesting")), Block: c.block(nested.child("block")),
			MinItems: nested.count("min_items"), MaxItems: nested.count("max_items"),
		}
	}
	return block
}

// attributeFlags is an attribute of either protocol. A large provider has
// hundreds of thousands, too many to read by reflection.
type attributeFlags interface {
	GetName() string
	GetRequired() bool
	GetOptional() bool
	GetComputed() bool
	GetSensitive() bool
	GetWriteOnly() bool
	GetDeprecated() bool
}

func (c converter) attributes(m message) map[string]*tfjson.SchemaAttribute {
	attributes := map[string]*tfjson.SchemaAttribute{}
	for a := range m.list("attributes") {
		flags := a.Interface().(attributeFlags)
		attribute := &tfjson.SchemaAttribute{
			Required: flags.GetRequired(), Optional: flags.GetOptional(), Computed: flags.GetComputed(),
			Sensitive: flags.GetSensitive(), WriteOnly: flags.GetWriteOnly(), Deprecated: flags.GetDeprecated(),
		}
		if a.has("nested_type") {
			nested := a.child("nested_type")
			attribute.AttributeNestedType = &tfjson.SchemaNestedAttributeType{
				Attributes: c.attributes(nested), NestingMode: tfjson.SchemaNestingMode(nested.enum("nesting")),
			}
		} else {
			attribute.AttributeType = c.ctyType(a)
		}
		attributes[flags.GetName()] = attribute
	}
	return attributes
}

func (c converter) function(m message) *tfjson.FunctionSignature {
	parameter := func(p message) *tfjson.FunctionParameter {
		return &tfjson.FunctionParameter{Type: c.ctyType(p), IsNullable: p.flag("allow_null_value")}
	}
	function := &tfjson.FunctionSignature{ReturnType: c.ctyType(m.child("return"))}
	function.DeprecationMessage = m.text("deprecation_message")
	for p := range m.list("parameters") {
		function.Parameters = append(function.Parameters, parameter(p))
	}
	if m.has("variadic_parameter") {
		function.VariadicParameter = parameter(m.child("variadic_parameter"))
	}
	return function
}

func (c converter) identity(m message) *tfjson.IdentitySchema {
	identity := &tfjson.IdentitySchema{Version: m.count("version"), Attributes: map[string]*tfjson.IdentityAttribute{}}
	for a := range m.list("identity_attributes") {
		identity.Attributes[a.text("name")] = &tfjson.IdentityAttribute{
			IdentityType: c.ctyType(a), RequiredForImport: a.flag("required_for_import"),
		}
	}
	return identity
}
