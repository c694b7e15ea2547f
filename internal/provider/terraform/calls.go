package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/drift/drift/internal/support/rescue"
)

// Schema returns what a CLI that knew every section would dump.
func (p *Provider) Schema(ctx context.Context) (*tfjson.ProviderSchema, error) {
	method := map[int]string{5: "GetSchema", 6: "GetProviderSchema"}[p.protocol]
	schemas, err := p.ask(ctx, method, "GetProviderSchema")
	if err != nil {
		return nil, err
	}
	p.NeedsSchemaCall = !schemas.child("server_capabilities").flag("get_provider_schema_optional")
	// The provider works on its identities while its schemas are converted.
	var identities message
	var asking sync.WaitGroup
	asking.Go(func() {
		err = rescue.Try(func() (err error) {
			identities, err = p.ask(ctx, "GetResourceIdentitySchemas", "GetResourceIdentitySchemas")
			return err
		})
	})
	c := converter{types: map[string]cty.Type{}}
	converted := &tfjson.ProviderSchema{
		ConfigSchema:             c.schema(schemas.child("provider")),
		ResourceSchemas:          entries(schemas, "resource_schemas", c.schema),
		DataSourceSchemas:        entries(schemas, "data_source_schemas", c.schema),
		EphemeralResourceSchemas: entries(schemas, "ephemeral_resource_schemas", c.schema),
		ListResourceSchemas:      entries(schemas, "list_resource_schemas", c.schema),
		StateStoreSchemas:        entries(schemas, "state_store_schemas", c.schema),
		Functions:                entries(schemas, "functions", c.function),
		ActionSchemas: entries(schemas, "action_schemas", func(m message) *tfjson.ActionSchema {
			return &tfjson.ActionSchema{Block: c.schema(m.child("schema")).Block}
		}),
	}
	asking.Wait()
	if err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	converted.ResourceIdentitySchemas = entries(identities, "identity_schemas", c.identity)
	return converted, nil
}

// ask makes a call that takes no arguments.
func (p *Provider) ask(ctx context.Context, method, messages string) (message, error) {
	response := p.newMessage(messages + ".Response")
	err := p.call(ctx, method, p.newMessage(messages+".Request"), response)
	if errors.As(err, new(*Crash)) {
		return response, err
	}
	for _, diagnostic := range response.diagnostics() {
		if !diagnostic.Warning {
			err = cmp.Or(err, errors.New(diagnostic.Text))
		}
	}
	if err != nil {
		return response, fmt.Errorf("%s did not give its schema: %w", p.name, err)
	}
	return response, nil
}

// StoredState is one instance as Terraform would send it: JSON, or the flat
// form of old releases.
type StoredState struct {
	Type    string
	Version int64
	JSON    []byte
	Flat    map[string]string
}

// Upgrade sends an instance through UpgradeResourceState, and drops the result.
func (p *Provider) Upgrade(ctx context.Context, state StoredState) ([]Diagnostic, error) {
	request := p.newMessage("UpgradeResourceState.Request")
	response := p.newMessage("UpgradeResourceState.Response")
	state.fill(request)
	err := p.call(ctx, "UpgradeResourceState", request, response)
	return response.diagnostics(), err
}

func (state StoredState) fill(request message) {
	request.setText("type_name", state.Type)
	request.Set(request.field("version"), protoreflect.ValueOfInt64(state.Version))
	raw := request.edit("raw_state")
	raw.Set(raw.field("json"), protoreflect.ValueOfBytes(state.JSON))
	for key, value := range state.Flat {
		raw.Mutable(raw.field("flatmap")).Map().Set(protoreflect.ValueOfString(key).MapKey(), protoreflect.ValueOfString(value))
	}
}

// converter turns schema messages into the types of terraform-json.
type converter struct {
	// types saves parsing "string" a hundred thousand times.
	types map[string]cty.Type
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
	block := &tfjson.SchemaBlock{Attributes: c.attributes(m), NestedBlocks: map[string]*tfjson.SchemaBlockType{}, Deprecated: m.flag("deprecated")}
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
			attribute.AttributeNestedType = &tfjson.SchemaNestedAttributeType{Attributes: c.attributes(nested), NestingMode: tfjson.SchemaNestingMode(nested.enum("nesting"))}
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
	function := &tfjson.FunctionSignature{ReturnType: c.ctyType(m.child("return")), DeprecationMessage: m.text("deprecation_message")}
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
		identity.Attributes[a.text("name")] = &tfjson.IdentityAttribute{IdentityType: c.ctyType(a), RequiredForImport: a.flag("required_for_import")}
	}
	return identity
}

// TypeOf tells a provider's type by the prefix of its resources.
func TypeOf(declared *tfjson.ProviderSchema) string {
	names := slices.Sorted(maps.Keys(declared.ResourceSchemas))
	names = append(names, slices.Sorted(maps.Keys(declared.DataSourceSchemas))...)
	prefix, _, _ := strings.Cut(append(names, "provider")[0], "_")
	return prefix
}
