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

func (c *client) newMessage(name string) message {
	fullName := protoreflect.FullName(fmt.Sprintf("tfplugin%d.%s", c.protocol, name))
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

// value returns one of a type. A provider may answer in JSON, but is always sent MessagePack.
func (m message) value(name protoreflect.Name, of cty.Type) (value, error) {
	text := m.child(name).bytes("json")
	if len(text) == 0 {
		return m.child(name).bytes("msgpack"), nil
	}
	return valueOfJSON(text, of)
}

func valueOfJSON(text []byte, of cty.Type) (value, error) {
	decoded, err := ctyjson.Unmarshal(text, of)
	if err != nil {
		return nil, errMisfit // the library's message can quote a value
	}
	return msgpack.Marshal(decoded, of)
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

func (m message) setChild(name protoreflect.Name, child message) {
	m.Set(m.field(name), protoreflect.ValueOfMessage(child.Message))
}

func (m message) setValue(name protoreflect.Name, v value) { m.edit(name).setBytes("msgpack", v) }
