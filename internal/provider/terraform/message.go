package terraform

import (
	"fmt"
	"iter"
	"strings"

	// These register the messages of both protocols, whose Go types are internal.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// message is a protocol message, read by field name. The two protocols agree
// on names but not on numbers; a field that one lacks reads as unset.
type message struct{ protoreflect.Message }

func (p *Provider) newMessage(name string) message {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(fmt.Sprintf("tfplugin%d.%s", p.protocol, name)))
	if err != nil {
		panic(err) // the names are constants, and linked in above
	}
	return message{kind.New()}
}

func (m message) field(name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(name)
}

func (m message) has(name protoreflect.Name) bool {
	field := m.field(name)
	return field != nil && m.Has(field)
}

func (m message) get(name protoreflect.Name) protoreflect.Value { return m.Get(m.field(name)) }

func (m message) flag(name protoreflect.Name) bool { return m.has(name) && m.get(name).Bool() }

func (m message) text(name protoreflect.Name) string { return m.get(name).String() }

func (m message) count(name protoreflect.Name) uint64 { return uint64(max(0, m.get(name).Int())) }

func (m message) child(name protoreflect.Name) message { return message{m.get(name).Message()} }

// enum returns the name of an enum's value, in lower case.
func (m message) enum(name protoreflect.Name) string {
	if value := m.field(name).Enum().Values().ByNumber(m.get(name).Enum()); value != nil {
		return strings.ToLower(string(value.Name()))
	}
	return ""
}

func (m message) list(name protoreflect.Name) iter.Seq[message] {
	return func(yield func(message) bool) {
		items := m.get(name).List()
		for i := 0; i < items.Len() && yield(message{items.Get(i).Message()}); i++ {
			continue
		}
	}
}

// entries converts each value of a map of messages.
func entries[T any](m message, name protoreflect.Name, convert func(message) T) map[string]T {
	converted := map[string]T{}
	if m.has(name) {
		m.get(name).Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
			converted[key.String()] = convert(message{value.Message()})
			return true
		})
	}
	return converted
}

// Diagnostic is an error or warning that a provider answered with.
type Diagnostic struct {
	Warning bool
	Text    string
}

func (m message) diagnostics() []Diagnostic {
	var all []Diagnostic
	for d := range m.list("diagnostics") {
		all = append(all, Diagnostic{Warning: d.enum("severity") == "warning", Text: strings.TrimSuffix(d.text("summary")+": "+d.text("detail"), ": ")})
	}
	return all
}
