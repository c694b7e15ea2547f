package config

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on a file once its aliases are expanded.
const (
	maxNodes = 2_000_000
	maxDepth = 100
)

// decoder fills a Config from YAML nodes. Viper cannot do this part: it
// lower-cases keys, splits them at dots, rewrites scalars and knows no lines.
type decoder struct {
	file  string
	nodes int
	// scope is the probe or section that variables are being read for.
	scope *scope
	// owners are the structs being filled, outermost first.
	owners []reflect.Type
	// settings holds each scalar outside a list, as it was written, for viper.
	settings map[string]string
	errs     []error
}

// position is where the decoder is, for messages.
type position struct {
	// context names the enclosing probe, if any, with a trailing ": ".
	context string
	key     string
	inList  bool
	depth   int
}

func (p position) at(key string) position {
	p.key, p.depth = strings.TrimPrefix(p.key+"."+key, "."), p.depth+1
	return p
}

func (d *decoder) fail(node *yaml.Node, at position, format string, args ...any) {
	d.errs = append(d.errs, d.errorAt(node, at, format, args...))
}

func (d *decoder) errorAt(node *yaml.Node, at position, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s%s", d.file, node.Line, at.context, fmt.Sprintf(format, args...))
}

// enter resolves an alias, and returns nil once a limit is passed.
func (d *decoder) enter(node *yaml.Node, at position) *yaml.Node {
	if d.nodes++; d.nodes <= maxNodes && at.depth > maxDepth {
		d.nodes = maxNodes + 1
	}
	if d.nodes == maxNodes+1 {
		d.errs = []error{d.errorAt(node, at, "with its aliases expanded, the file is past the limit of %d values or %d levels; write the repeated parts out", maxNodes, maxDepth)}
	}
	switch {
	case d.nodes > maxNodes:
		return nil
	case node.Kind == yaml.AliasNode:
		return node.Alias
	}
	return node
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, at position) {
	if node = d.enter(node, at); node == nil || node.ShortTag() == "!!null" {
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
		d.scalar(node, at, func(text string) error { *value = text; return nil })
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
	if err := set(text); err != nil {
		message := err.Error()
		if text != node.Value && text != "" {
			message = strings.ReplaceAll(message, text, node.Value) // a variable's value may be a secret
		}
		d.fail(node, at, "%s: %s", at.key, message)
	} else if !at.inList {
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

// items also takes a single one, written without its brackets.
func (d *decoder) items(node *yaml.Node, at position) ([]*yaml.Node, position) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		if item.ShortTag() == "!!null" {
			d.fail(item, at, "%s has an empty item; fill it in or delete the line", at.key)
		}
	}
	at.inList = true
	at.depth++
	return items, at
}

func (d *decoder) dictionary(node *yaml.Node, target reflect.Value, at position) {
	target.Set(reflect.MakeMap(target.Type()))
	for _, pair := range d.pairs(node, at, func(key string) string { return key }) {
		value := reflect.New(target.Type().Elem()).Elem()
		d.decode(pair.value, value, at.at(pair.name))
		target.SetMapIndex(reflect.ValueOf(pair.name), value)
	}
}

func (d *decoder) structure(node *yaml.Node, target reflect.Value, at position) {
	fields := keysOf(target.Type())
	place := Place{File: d.file, Line: node.Line, keyLines: map[string]int{}}
	d.owners = append(d.owners, target.Type())
	for _, pair := range d.pairs(node, at, canonicalKey) {
		field, known := fields[pair.name]
		switch {
		case known:
			place.keyLines[pair.name] = pair.key.Line
			d.decode(pair.value, target.FieldByIndex(field.Index), at.at(pair.name))
		case at.depth > 0 || !strings.HasPrefix(pair.name, "x_"): // x- keys hold anchors
			// Without a space after its colon, a key takes in its value, which may be a secret.
			if key, _, joined := strings.Cut(pair.key.Value, ":"); joined {
				d.fail(pair.key, at, "the key %q runs into its value; put a space after the colon", key)
			} else {
				d.fail(pair.key, at, "unknown key %q; %s", strings.SplitAfter(key, "=")[0], d.advise(pair.name))
			}
		}
	}
	d.owners = d.owners[:len(d.owners)-1]
	if placed, ok := target.Addr().Interface().(interface{ setPlace(Place) }); ok {
		placed.setPlace(place)
	}
}

type pair struct {
	name       string
	key, value *yaml.Node
}

// pairs lists a mapping's members, with those that << merges into it.
func (d *decoder) pairs(node *yaml.Node, at position, name func(string) string) []pair {
	if node.Kind != yaml.MappingNode {
		d.fail(node, at, "%s takes keys with values, such as `key: value` on indented lines", cmp.Or(at.key, "this place"))
		return nil
	}
	var own, merged []pair
	lines := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch first := lines[name(key.Value)]; {
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.merged(value, at.at("<<"), name)...)
		case first != 0:
			d.fail(key, at, "key %q is already set on line %d; keep one", key.Value, first)
		default:
			own, lines[name(key.Value)] = append(own, pair{name(key.Value), key, value}), key.Line
		}
	}
	for _, p := range merged {
		if lines[p.name] == 0 {
			own, lines[p.name] = append(own, p), p.key.Line
		}
	}
	return own
}

func (d *decoder) merged(node *yaml.Node, at position, name func(string) string) []pair {
	if node = d.enter(node, at); node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return d.pairs(node, at, name)
	}
	var pairs []pair
	for _, item := range node.Content {
		pairs = append(pairs, d.merged(item, at.at("<<"), name)...)
	}
	return pairs
}

func canonicalKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }

// keysOf maps each key that a struct takes to its field.
func keysOf(t reflect.Type) map[string]reflect.StructField {
	keys := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if key := field.Tag.Get("yaml"); key != "" && key != "-" && !field.Anonymous {
			keys[key] = field
		}
	}
	return keys
}

// advise says what to write instead of an unknown key.
func (d *decoder) advise(key string) string {
	known := slices.Sorted(maps.Keys(keysOf(d.owners[len(d.owners)-1])))
	if len(d.owners) > 1 {
		if _, above := keysOf(d.owners[len(d.owners)-2])[key]; above {
			return "it belongs one level up, so indent it less"
		}
	}
	return Suggest(key, known, "the keys here are "+strings.Join(known, ", "))
}
