package terraform

import (
	"context"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Value is an object of some schema in Terraform's wire form, MessagePack.
type Value []byte

func (m message) setText(name protoreflect.Name, text string) {
	m.Set(m.field(name), protoreflect.ValueOfString(text))
}

func (m message) edit(name protoreflect.Name) message {
	return message{m.Mutable(m.field(name)).Message()}
}

func (m message) setValue(name protoreflect.Name, value Value) {
	dynamic := m.edit(name)
	dynamic.Set(dynamic.field("msgpack"), protoreflect.ValueOfBytes(value))
}

func (m message) value(name protoreflect.Name) Value { return m.child(name).get("msgpack").Bytes() }

// exchange calls a method that has messages of the same name, and returns its errors as a Refusal.
func (p *Provider) exchange(ctx context.Context, method string, fill func(request message)) (message, error) {
	request := p.newMessage(method + ".Request")
	response := p.newMessage(method + ".Response")
	fill(request)
	if err := p.call(ctx, method, request, response); err != nil {
		return response, err
	}
	for _, diagnostic := range response.diagnostics() {
		if !diagnostic.Warning {
			return response, Refusal(diagnostic.Text)
		}
	}
	return response, nil
}

// Refusal is an error that a provider answered with. It can hold what the provider was sent.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Validate checks a provider's configuration, as Terraform does before it configures one.
func (p *Provider) Validate(ctx context.Context, config Value) error {
	_, err := p.exchange(ctx, map[int]string{5: "PrepareProviderConfig", 6: "ValidateProviderConfig"}[p.protocol], func(request message) {
		request.setValue("config", config)
	})
	return err
}

// Configure gives a provider its configuration. It may be called again.
func (p *Provider) Configure(ctx context.Context, config Value) error {
	// Providers put this in their User-Agent, and some refuse releases before 0.12.
	const terraformVersion = "1.11.0"
	_, err := p.exchange(ctx, map[int]string{5: "Configure", 6: "ConfigureProvider"}[p.protocol], func(request message) {
		request.setText("terraform_version", terraformVersion)
		request.setValue("config", config)
	})
	return err
}

// Instance is a resource as a provider takes and returns it.
type Instance struct {
	Type    string
	State   Value
	Private []byte
	// identity is the message that an import returned, if it did.
	identity protoreflect.Message
}

// Upgraded returns a stored instance's state in the provider's present schema.
func (p *Provider) Upgraded(ctx context.Context, state StoredState) (Value, error) {
	response, err := p.exchange(ctx, "UpgradeResourceState", state.fill)
	return response.value("upgraded_state"), err
}

// Read refreshes an instance. The state is null if the provider takes it for gone.
func (p *Provider) Read(ctx context.Context, instance Instance) (Value, error) {
	response, err := p.exchange(ctx, "ReadResource", func(request message) {
		request.setText("type_name", instance.Type)
		request.setValue("current_state", instance.State)
		request.Set(request.field("private"), protoreflect.ValueOfBytes(instance.Private))
		if instance.identity != nil {
			request.Set(request.field("current_identity"), protoreflect.ValueOfMessage(instance.identity))
		}
	})
	return response.value("new_state"), err
}

// Import returns the instance of the given type that an id stands for, not yet read.
func (p *Provider) Import(ctx context.Context, resourceType, id string) (Instance, error) {
	response, err := p.exchange(ctx, "ImportResourceState", func(request message) {
		request.setText("type_name", resourceType)
		request.setText("id", id)
	})
	if err != nil {
		return Instance{}, err
	}
	for imported := range response.list("imported_resources") {
		if imported.text("type_name") == resourceType {
			instance := Instance{Type: resourceType, State: imported.value("state"), Private: imported.get("private").Bytes()}
			if imported.has("identity") {
				instance.identity = imported.child("identity").Message
			}
			return instance, nil
		}
	}
	return Instance{}, Refusal("the import returned no resource of this type")
}

// ValidateData checks a data source's arguments, as Terraform does before it reads one.
func (p *Provider) ValidateData(ctx context.Context, dataType string, config Value) error {
	_, err := p.exchange(ctx, map[int]string{5: "ValidateDataSourceConfig", 6: "ValidateDataResourceConfig"}[p.protocol], func(request message) {
		request.setText("type_name", dataType)
		request.setValue("config", config)
	})
	return err
}

// ReadData reads a data source.
func (p *Provider) ReadData(ctx context.Context, dataType string, config Value) (Value, error) {
	response, err := p.exchange(ctx, "ReadDataSource", func(request message) {
		request.setText("type_name", dataType)
		request.setValue("config", config)
	})
	return response.value("state"), err
}
