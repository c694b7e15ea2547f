package discovery

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// shape is a schema, property or parameter.
type shape struct {
	Ref                  string           `json:"$ref"`
	Type                 string           `json:"type"`
	Format               string           `json:"format"`
	Properties           map[string]shape `json:"properties"`
	AdditionalProperties *shape           `json:"additionalProperties"`
	Items                *shape           `json:"items"`
	Enum                 []string         `json:"enum"`
	ReadOnly             bool             `json:"readOnly"`
	Deprecated           bool             `json:"deprecated"`
	Required             bool             `json:"required"`
	Repeated             bool             `json:"repeated"`
	Location             string           `json:"location"`
	Pattern              string           `json:"pattern"`
}

var (
	typesByName = map[string]schema.Types{
		"object": schema.Object, "array": schema.Array, "string": schema.String,
		"integer": schema.Integer, "number": schema.Number, "boolean": schema.Bool,
	}
	// formats has the 64-bit integers too, which travel as strings.
	formats = map[string]schema.Format{
		"int64": schema.Numeric, "uint64": schema.Numeric,
		"google-datetime": schema.Timestamp, "date-time": schema.Timestamp, "date": schema.Date,
	}
)

// types converts the schemas that methods reach.
type types struct {
	set      *schema.Set
	service  string
	declared map[string]shape
	// pending are the schemas that were referred to, and are not yet converted.
	pending []string
}

func (t *types) node(s *shape) *schema.Node {
	n := &schema.Node{}
	switch {
	case s == nil:
		n.Types = schema.Any
		return n
	case s.Ref != "":
		n.Ref = t.definition(s.Ref)
		t.pending = append(t.pending, s.Ref)
		return n
	}
	n.Types = cmp.Or(typesByName[s.Type], schema.Any)
	switch n.Types {
	case schema.String:
		n.Format = cmp.Or(formats[s.Format], schema.Text)
		n.Enum = collect.SortedUnion(s.Enum)
	case schema.Integer:
		if s.Format != "int32" {
			n.Width = schema.Int64
		}
	case schema.Array:
		n.Elem = t.node(s.Items)
	case schema.Object:
		for name, property := range s.Properties {
			n.SetChild(schema.Field(name), t.field(&property))
		}
		if s.AdditionalProperties != nil {
			n.Values = t.node(s.AdditionalProperties)
		}
	}
	return n
}

// field is always optional in an answer, since Google leaves out whatever has its default value.
func (t *types) field(s *shape) *schema.Node {
	n := t.node(s)
	if s.Repeated {
		n = &schema.Node{Facts: schema.Facts{Types: schema.Array}, Elem: n}
	}
	n.Optional = true
	n.MustSend = s.Required
	n.ReadOnly = s.ReadOnly
	n.Deprecated = s.Deprecated
	return n
}

func (t *types) definition(name string) string { return t.service + "#" + name }

func (t *types) finish() error {
	var missing []string
	for ; len(t.pending) > 0; t.pending = t.pending[1:] {
		name := t.pending[0]
		s, known := t.declared[name]
		switch {
		case !known:
			missing = append(missing, name)
		case t.set.Definitions[t.definition(name)] == nil:
			t.set.Definitions[t.definition(name)] = t.node(&s)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the $ref %.100q names no schema of the document; correct it, or get the document again",
			slices.Min(missing))
	}
	return nil
}
