package terraform

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/provider"
)

func TestPlanBetween(t *testing.T) {
	type object = provider.Object
	unknown := provider.Unknown{}
	subject := func(name, country any) []any { return []any{object{"name": name, "country": country}} }
	replacing := [][]any{
		{"zone"}, {"signed"}, {"labels", mapKey("tier")}, {"subject"}, {"subject", 0, "name"}, {"subject", 0, "country"},
	}
	for name, c := range map[string]struct {
		prior, planned   object
		updated, forcing string
	}{
		"nothing":               {prior: object{"zone": "a"}, planned: object{"zone": "a"}},
		"an update":             {object{"zone": "a", "size": "s"}, object{"zone": "a", "size": "l"}, "size", ""},
		"a replacement":         {object{"zone": "a", "size": "s"}, object{"zone": "b", "size": "l"}, "size zone", "zone"},
		"an effect and a cause": {object{"size": "s", "arn": "x"}, object{"size": "l", "arn": unknown}, "size", ""},
		"an effect alone":       {object{"arn": "x"}, object{"arn": unknown}, "arn", ""},
		"a forcing unknown":     {object{"zone": "a", "size": "s"}, object{"zone": unknown, "size": "l"}, "size", "zone"},
		"a blank and a cause":   {object{"zone": "a", "signed": nil}, object{"zone": "b", "signed": false}, "zone", "zone"},
		"a blank alone":         {object{"signed": nil}, object{"signed": false}, "signed", "signed"},
		"a blank that forces beside an update": {
			object{"signed": nil, "size": "s"}, object{"signed": false, "size": "l"}, "size", "signed",
		},
		"an empty string beside a blank": {
			object{"signed": nil, "subject": subject("ca", "")}, object{"signed": false, "subject": subject("ca", nil)},
			"signed", "signed",
		},
		"an empty string alone": {
			object{"subject": subject("ca", "")}, object{"subject": subject("ca", nil)}, "subject[*].country", "subject",
		},
		"an attribute of a block": {
			object{"subject": subject("ca", "")}, object{"subject": subject("web", nil)}, "subject[*].name", "subject[*].name",
		},
		"a key that forces": {
			object{"labels": provider.Map{"tier": "a"}}, object{"labels": provider.Map{"tier": "b"}}, "labels", "labels",
		},
		"another key": {object{"labels": provider.Map{"x": "a"}}, object{"labels": provider.Map{"x": "b"}}, "labels", ""},
	} {
		plan := planBetween(c.prior, c.planned, replacing)
		if strings.Join(plan.Updated, " ") != c.updated || strings.Join(plan.Forcing, " ") != c.forcing {
			t.Errorf("%s: got %+v, want %q and %q", name, plan, c.updated, c.forcing)
		}
	}
}
