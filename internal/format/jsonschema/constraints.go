package jsonschema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
)

// constraintKeywords stay raw, since published descriptions get their types
// wrong, and those that are only read have no use for them.
type constraintKeywords struct {
	Minimum          jsontext.Value `json:"minimum"`
	Maximum          jsontext.Value `json:"maximum"`
	ExclusiveMinimum Flag           `json:"exclusiveMinimum"`
	ExclusiveMaximum Flag           `json:"exclusiveMaximum"`
	MinLength        jsontext.Value `json:"minLength"`
	MaxLength        jsontext.Value `json:"maxLength"`
	MinProperties    jsontext.Value `json:"minProperties"`
	MaxProperties    jsontext.Value `json:"maxProperties"`
	MultipleOf       jsontext.Value `json:"multipleOf"`
	Pattern          jsontext.Value `json:"pattern"`
	UniqueItems      Flag           `json:"uniqueItems"`
	ListType         jsontext.Value `json:"x-kubernetes-list-type"`
	ListMapKeys      Names          `json:"x-kubernetes-list-map-keys"`
	Validations      jsontext.Value `json:"x-kubernetes-validations"`
}

// constraints is nil for a schema that has none.
func (s *Schema) constraints() *schema.Constraints {
	c := &schema.Constraints{}
	s.constrain(c, s.types() == schema.Integer)
	if c.Checks == nil && c.Value == (schema.Range{}) && c.Length == (schema.Range{}) && c.Properties == (schema.Range{}) {
		return nil
	}
	slices.Sort(c.Checks)
	c.Checks = slices.Compact(c.Checks)
	return c
}

func (s *Schema) constrain(c *schema.Constraints, integer bool) {
	values := schema.Range{Min: bound(s.Minimum, s.ExclusiveMinimum), Max: bound(s.Maximum, s.ExclusiveMaximum)}
	// Among integers, over 0 and at least 1 are the same.
	if integer && values.Min != nil && values.Min.Exclusive {
		values.Min = &schema.Bound{At: math.Floor(values.Min.At) + 1}
	}
	if integer && values.Max != nil && values.Max.Exclusive {
		values.Max = &schema.Bound{At: math.Ceil(values.Max.At) - 1}
	}
	c.Value = c.Value.Intersect(values)
	c.Length = c.Length.Intersect(counts(s.MinLength, s.MaxLength))
	c.Properties = c.Properties.Intersect(counts(s.MinProperties, s.MaxProperties))
	c.Checks = append(c.Checks, s.checks()...)
	for _, each := range s.AllOf {
		if each != nil {
			each.constrain(c, integer)
		}
	}
}

func bound(raw jsontext.Value, exclusive Flag) *schema.Bound {
	at, err := strconv.ParseFloat(string(raw), 64)
	if err != nil {
		return nil
	}
	return &schema.Bound{At: at, Exclusive: bool(exclusive)}
}

func (k *constraintKeywords) hasUnreadBound() bool {
	bounds := []jsontext.Value{
		k.Minimum, k.Maximum, k.MinLength, k.MaxLength, k.MinProperties, k.MaxProperties, k.MultipleOf,
	}
	isNoNumber := func(raw jsontext.Value) bool { return raw != nil && raw.Kind() != '0' && raw.Kind() != 'n' }
	return slices.ContainsFunc(bounds, isNoNumber)
}

func counts(least, most jsontext.Value) schema.Range {
	r := schema.Range{Min: bound(least, false), Max: bound(most, false)}
	if r.Min != nil && r.Min.At <= 0 {
		r.Min = nil
	}
	return r
}

func (k *constraintKeywords) checks() []string {
	var checks []string
	if k.Pattern.Kind() == '"' && text(k.Pattern) != "" {
		checks = append(checks, "the pattern "+text(k.Pattern))
	}
	if step := bound(k.MultipleOf, false); step != nil {
		checks = append(checks, "being a multiple of "+strconv.FormatFloat(step.At, 'f', -1, 64))
	}
	if bool(k.UniqueItems) || text(k.ListType) == "set" {
		checks = append(checks, "unique items")
	}
	if len(k.ListMapKeys) > 0 {
		checks = append(checks, "items unique by "+strings.Join(slices.Sorted(slices.Values(k.ListMapKeys)), " and "))
	}
	var validations []struct {
		Rule string `json:"rule"`
	}
	if k.Validations != nil && json.Unmarshal(k.Validations, &validations) != nil {
		return append(checks, "the rules "+string(k.Validations))
	}
	for _, validation := range validations {
		// A rule that is only wrapped differently is the same rule.
		checks = append(checks, "the rule "+strings.Join(strings.Fields(validation.Rule), " "))
	}
	return checks
}
