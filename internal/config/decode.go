package config

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// decoder fills a Config from YAML nodes. Viper cannot do this part: it
// lower-cases keys, splits them at dots, rewrites scalars and knows no lines.
type decoder struct {
	file string
	// expansion has admitted the whole file.
	expansion *stream.Expansion
	// scope is the probe or section that variables are being read for.
	scope *scope
	// owners are the structs being filled, outermost first.
	owners []reflect.Type
	// settings holds each scalar outside a list, as it was written, for viper.
	settings map[string]string
	errs     []error
}

// position is where in the file the decoder is.
type position struct {
	// context starts each message. It names the enclosing probe, if any, as in `probe "vms": `.
	context string
	// key is the path from the top of the file or the probe, such as http.auth.bearer, and name is its last part.
	key, name string
	depth     int
	// inList is set anywhere below a list, and isItem for an item of the list itself.
	inList, isItem bool
	inSlack        bool
}

// below returns the position of a key's value.
func (p position) below(name string) position {
	p.inSlack = p.inSlack || p.depth == 0 && name == "slack"
	p.key = strings.TrimPrefix(p.key+"."+name, ".")
	p.name = name
	p.depth++
	p.isItem = false
	return p
}

func (d *decoder) fail(node *yaml.Node, at position, format string, args ...any) {
	d.errs = append(d.errs, d.errorAt(node, at, format, args...))
}

func (d *decoder) errorAt(node *yaml.Node, at position, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s%s", d.file, node.Line, at.context, fmt.Sprintf(format, args...))
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, at position) {
	node = stream.Target(node)
	if isNull(node) {
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch value := target.Addr().Interface().(type) {
	case *Body:
		*value = d.body(node, at)
	case *[]Probe:
		*value = d.probes(node, at)
	case encoding.TextUnmarshaler:
		d.scalar(node, at, func(text string) error { return value.UnmarshalText([]byte(text)) })
	case *string:
		d.scalar(node, at, func(text string) error {
			*value = text
			return nil
		})
	case *int, *float64, *bool:
		d.scalar(node, at, func(text string) error { return parsePlain(text, target) })
	default:
		d.composite(node, target, at)
	}
}

func (d *decoder) composite(node *yaml.Node, target reflect.Value, at position) {
	switch target.Kind() {
	case reflect.Struct:
		d.structure(node, target, at)
	case reflect.Map:
		d.dictionary(node, target, at)
	default:
		d.list(node, target, at)
	}
}

func (d *decoder) scalar(node *yaml.Node, at position, set func(string) error) {
	if node.Kind != yaml.ScalarNode {
		d.fail(node, at, "%s takes one value, not a list or mapping; quote it if it starts with [ or {", at.key)
		return
	}
	text, complete := d.expand(node, at)
	if !complete {
		return
	}
	d.refuseBlankItem(node, at, text)
	if err := set(text); err != nil {
		message := err.Error()
		if text != node.Value && text != "" {
			message = strings.ReplaceAll(message, text, node.Value) // a variable's value may be a secret
		}
		d.fail(node, at, "%s: %s", at.key, message)
		return
	}
	if !at.inList {
		d.settings[at.key] = text
	}
}

func (d *decoder) list(node *yaml.Node, target reflect.Value, at position) {
	items, at := d.items(node, at)
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(item, target.Index(i), at)
	}
}

// items returns the items of a list, and their position. A single one may be written without its brackets.
func (d *decoder) items(node *yaml.Node, at position) ([]*yaml.Node, position) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		if isNull(item) {
			d.fail(item, at, "%s has an empty item; fill it in or delete the line", at.key)
		}
	}
	at.inList = true
	at.isItem = true
	at.depth++
	return items, at
}

func (d *decoder) dictionary(node *yaml.Node, target reflect.Value, at position) {
	target.Set(reflect.MakeMap(target.Type()))
	for _, member := range d.members(node, at, func(key string) string { return key }) {
		value := reflect.New(target.Type().Elem()).Elem()
		_, isPath := value.Interface().(schema.Path)
		if isPath && isNull(member.Value) {
			d.fail(member.Key, at, "%s has no path; fill it in or delete the line", member.Name)
		}
		d.decode(member.Value, value, at.below(member.Name))
		target.SetMapIndex(reflect.ValueOf(member.Name), value)
	}
}

func (d *decoder) structure(node *yaml.Node, target reflect.Value, at position) {
	fields := keysOf(target.Type())
	place := Place{File: d.file, Line: node.Line, keyLines: map[string]int{}}
	d.owners = append(d.owners, target.Type())
	for _, member := range d.members(node, at, canonicalKey) {
		field, known := fields[member.Name]
		holdsAnchors := at.depth == 0 && strings.HasPrefix(member.Name, "x_")
		switch {
		case known:
			place.keyLines[member.Name] = member.Key.Line
			d.refuseNoValue(member, at)
			d.decode(member.Value, target.FieldByIndex(field.Index), at.below(member.Name))
		case !holdsAnchors:
			d.refuseUnknownKey(member, at)
		}
	}
	d.owners = d.owners[:len(d.owners)-1]
	if placed, ok := target.Addr().Interface().(interface{ setPlace(Place) }); ok {
		placed.setPlace(place)
	}
}

func (d *decoder) members(node *yaml.Node, at position, name func(string) string) []stream.Member {
	if node.Kind != yaml.MappingNode {
		subject := cmp.Or(at.key, "this place")
		d.fail(node, at, "%s takes keys with values, such as `key: value` on indented lines", subject)
		return nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		value := stream.Target(node.Content[i+1])
		if key.ShortTag() == "!!merge" && value.Kind == yaml.ScalarNode {
			d.fail(key, at, "<< takes keys with values, such as an *alias of some")
		}
	}
	return stream.Members(node, name, d.repeated(at))
}

func (d *decoder) repeated(at position) func(again, first *yaml.Node) {
	return func(again, first *yaml.Node) {
		d.fail(again, at, "key %q is already set on line %d; keep one", again.Value, first.Line)
	}
}

// canonicalKey lets Fail-On stand for fail_on.
func canonicalKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }

// keysOf maps each key that a struct takes to its field.
func keysOf(t reflect.Type) map[string]reflect.StructField {
	keys := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		key := field.Tag.Get("yaml")
		if key != "" && key != "-" && !field.Anonymous {
			keys[key] = field
		}
	}
	return keys
}
