package terraform

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	// These register the messages of both protocols, whose Go types are internal.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/drift/drift/internal/provider"
)

// message is a protocol message, read by field name. The two protocols agree
// on names but not on numbers; a field that one lacks reads as unset.
type message struct{ protoreflect.Message }

// protocol is the major version of the plugin protocol.
type protocol int

func (p protocol) newMessage(name string) message {
	fullName := protoreflect.FullName(fmt.Sprintf("tfplugin%d.%s", p, name))
	kind, err := protoregistry.GlobalTypes.FindMessageByName(fullName)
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

func (m message) bytes(name protoreflect.Name) []byte { return m.get(name).Bytes() }

// value decodes a DynamicValue, in which a provider may use JSON or MessagePack. One that is unset is null.
func (m message) value(name protoreflect.Name, of cty.Type) (v cty.Value, err error) {
	switch encoded := m.child(name); {
	case encoded.has("msgpack"):
		v, err = msgpack.Unmarshal(encoded.bytes("msgpack"), of)
	case encoded.has("json"):
		v, err = ctyjson.Unmarshal(encoded.bytes("json"), of)
	default:
		v = cty.NullVal(of)
	}
	if err != nil {
		return cty.NilVal, errMisfit // the library's message can quote a value
	}
	return v, nil
}

// spelling returns a DynamicValue as it is encoded, in which its strings can be sought.
func (m message) spelling(name protoreflect.Name) string {
	return string(m.child(name).bytes("msgpack")) + string(m.child(name).bytes("json"))
}

// steps returns those of an AttributePath.
func (m message) steps() []any {
	var steps []any
	for step := range m.list("steps") {
		switch {
		case step.has("attribute_name"):
			steps = append(steps, step.text("attribute_name"))
		case step.has("element_key_string"):
			steps = append(steps, mapKey(step.text("element_key_string")))
		default:
			steps = append(steps, int(step.get("element_key_int").Int()))
		}
	}
	return steps
}

var errMisfit = errors.New("its answer does not fit its own schema")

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
		for i := range items.Len() {
			if !yield(message{items.Get(i).Message()}) {
				return
			}
		}
	}
}

// texts returns a map of strings, or nil for an empty one.
func (m message) texts(name protoreflect.Name) (texts map[string]string) {
	for key, value := range m.get(name).Map().Range {
		if texts == nil {
			texts = map[string]string{}
		}
		texts[key.String()] = value.String()
	}
	return texts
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

func (m message) diagnostics() []provider.Diagnostic {
	var all []provider.Diagnostic
	for d := range m.list("diagnostics") {
		text := strings.TrimSuffix(d.text("summary")+": "+d.text("detail"), ": ")
		all = append(all, provider.Diagnostic{Text: text, IsWarning: d.enum("severity") == "warning"})
	}
	return all
}

// firstError returns the first diagnostic that is no warning, or nil.
func (m message) firstError() error {
	for _, diagnostic := range m.diagnostics() {
		if !diagnostic.IsWarning {
			return diagnostic
		}
	}
	return nil
}

// edit returns a child to fill in.
func (m message) edit(name protoreflect.Name) message {
	return message{m.Mutable(m.field(name)).Message()}
}

func (m message) setText(name protoreflect.Name, text string) {
	m.Set(m.field(name), protoreflect.ValueOfString(text))
}

func (m message) setNumber(name protoreflect.Name, number int64) {
	m.Set(m.field(name), protoreflect.ValueOfInt64(number))
}

func (m message) setBytes(name protoreflect.Name, data []byte) {
	m.Set(m.field(name), protoreflect.ValueOfBytes(data))
}

func (m message) setTexts(name protoreflect.Name, texts map[string]string) {
	for key, text := range texts {
		m.Mutable(m.field(name)).Map().Set(protoreflect.ValueOfString(key).MapKey(), protoreflect.ValueOfString(text))
	}
}

// setChild leaves the field unset for nil.
func (m message) setChild(name protoreflect.Name, child *message) {
	if child != nil {
		m.Set(m.field(name), protoreflect.ValueOfMessage(child.Message))
	}
}

// setValue takes a value that has the given type.
func (m message) setValue(name protoreflect.Name, v cty.Value, of cty.Type) {
	encoded, err := msgpack.Marshal(v, of)
	if err != nil {
		panic(err) // drift has decoded or converted it to this type
	}
	m.Clear(m.field(name))
	m.edit(name).setBytes("msgpack", encoded)
}

// addDiagnostic takes a severity as the protocol spells it: ERROR or WARNING.
func (m message) addDiagnostic(severity protoreflect.Name, summary string) {
	d := message{m.Mutable(m.field("diagnostics")).List().AppendMutable().Message()}
	field := d.field("severity")
	d.Set(field, protoreflect.ValueOfEnum(field.Enum().Values().ByName(severity).Number()))
	d.setText("summary", summary)
}
