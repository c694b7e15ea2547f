package smithy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// types converts shapes into their form in one protocol. Structures, unions and
// enums become definitions, so that recursion ends and a change to one is one finding.
type types struct {
	*model
	protocol
	set *schema.Set
	// pending are the shapes that were referred to, and are not yet converted.
	pending []string
}

func (t *types) definition(id string) string {
	if t.xml {
		return id + " as XML"
	}
	return id
}

// scalar is a simple shape's type in JSON, and its format as the text of XML.
type scalar struct {
	types  schema.Types
	width  schema.Width
	format schema.Format
}

var (
	text    = scalar{schema.String, schema.Int32, schema.Text}
	integer = scalar{schema.Integer, schema.Int32, schema.IntegerText}
	number  = scalar{schema.Number, schema.Int32, schema.Numeric}
	scalars = map[string]scalar{
		"string": text, "blob": text, "enum": text,
		"byte": integer, "short": integer, "integer": integer, "intenum": integer,
		"long":       {schema.Integer, schema.Int64, schema.IntegerText},
		"biginteger": {schema.Integer, schema.BigInt, schema.IntegerText},
		"float":      number, "double": number, "bigdecimal": number,
		"boolean": {schema.Bool, schema.Int32, schema.BoolText},
	}
	timestamps = map[string]scalar{
		"epoch-seconds": number,
		"date-time":     {schema.String, schema.Int32, schema.Timestamp},
		"http-date":     {schema.String, schema.Int32, schema.HTTPTime},
	}
)

func (t *types) scalar(s scalar) *schema.Node {
	n := &schema.Node{}
	switch {
	case s.types == 0:
		n.Types = schema.Any
	case t.xml || s.types == schema.String:
		n.Types = schema.String
		n.Format = s.format
	default:
		n.Types = s.types
		n.Width = s.width
	}
	return n
}

// node converts the value of a member. depth counts the lists and maps around it.
func (t *types) node(m member, depth int) *schema.Node {
	target := t.shape(m.Target)
	kind := strings.ToLower(target.Type)
	switch {
	case depth > mostLevels:
		t.fail(errTooDeep)
		return &schema.Node{}
	case kind == "structure" || kind == "union" || kind == "enum" || target.Traits.has(enumList):
		n := &schema.Node{}
		n.Ref = t.definition(m.Target)
		t.pending = append(t.pending, m.Target)
		return n
	case kind == "list" || kind == "set":
		return t.collection(m, target.Member.xmlNameOr("member"), t.element(target, target.Member, depth))
	case kind == "map" && t.xml:
		entry := document.Wrap(target.Key.xmlNameOr("key"), t.scalar(text))
		entry.SetChild(schema.Field(target.Value.xmlNameOr("value")), t.element(target, target.Value, depth))
		return t.collection(m, "entry", entry)
	case kind == "map":
		n := document.NewObject()
		n.Values = t.element(target, target.Value, depth)
		return n
	case kind == "timestamp":
		usual := "epoch-seconds"
		if t.xml {
			usual = "date-time"
		}
		chosen := cmp.Or(valueOf[string](m.Traits, timestampFormat), valueOf[string](target.Traits, timestampFormat))
		return t.scalar(timestamps[cmp.Or(chosen, usual)])
	}
	return t.scalar(scalars[kind])
}

func (t *types) element(collection *shape, m member, depth int) *schema.Node {
	n := t.node(m, depth+1)
	if collection.Traits.has(sparse) && !t.xml {
		n.Types |= schema.Null
	}
	return n
}

// collection is a list of elem. In XML that has an element around its items, unless it is flattened.
func (t *types) collection(m member, item string, elem *schema.Node) *schema.Node {
	list := &schema.Node{Facts: schema.Facts{Types: schema.Array}, Elem: elem}
	if !t.xml || m.Traits.has(xmlFlattened) {
		return list
	}
	list.Optional = true
	return document.Wrap(item, list)
}

// field converts a member of a structure. One with a default is Computed: the key may be missing, but its reader
// still gets a value.
func (t *types) field(m member) *schema.Node {
	n := t.node(m, 0)
	mustSend := m.Traits.has(required) && !m.Traits.has(defaultValue)
	// An empty flattened list leaves no element behind.
	isFlattened := t.xml && n.Types == schema.Array
	n.Optional = !m.Traits.has(required) || m.Traits.has(clientOptional) || isFlattened
	n.MustSend = n.Optional && mustSend
	n.Deprecated = m.Traits.has(deprecated)
	if m.Traits.has(defaultValue) {
		n.Optional = true
		n.Computed = !m.Traits.has(clientOptional) || m.Traits.has(required)
	}
	return n
}

func (m member) xmlNameOr(usual string) string {
	return cmp.Or(valueOf[string](m.Traits, xmlName), usual)
}

// key returns a member's name on the wire.
func (t *types) key(name string, m member) string {
	switch {
	case t.xml:
		name = m.xmlNameOr(name)
		name = name[strings.IndexByte(name, ':')+1:]
		if m.Traits.has(xmlAttribute) {
			return schema.AttributePrefix + name
		}
	case t.rest:
		return cmp.Or(valueOf[string](m.Traits, jsonName), name)
	}
	return name
}

// finish defines each shape that was referred to, and those that they refer to.
func (t *types) finish() {
	for ; len(t.pending) > 0; t.pending = t.pending[1:] {
		if id := t.pending[0]; t.set.Definitions[t.definition(id)] == nil {
			t.set.Definitions[t.definition(id)] = t.define(t.shape(id))
		}
	}
}

func (t *types) define(s *shape) *schema.Node {
	names := slices.Sorted(maps.Keys(s.Members))
	if s.Type == "structure" || s.Type == "union" {
		n := document.NewObject()
		for _, name := range names {
			n.SetChild(schema.Field(t.key(name, s.Members[name])), t.field(s.Members[name]))
		}
		return n
	}
	n := t.scalar(text)
	for _, name := range names {
		n.Enum = append(n.Enum, cmp.Or(valueOf[string](s.Members[name].Traits, enumValue), name))
	}
	for _, entry := range valueOf[[]struct {
		Value string `json:"value"`
	}](s.Traits, enumList) {
		n.Enum = append(n.Enum, entry.Value)
	}
	n.Enum = collect.SortedUnion(n.Enum)
	return n
}
