package tfconfig

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestIgnoredChanges(t *testing.T) {
	type (
		files = map[string]string
		paths = [][]string
	)
	ignoring := func(list string) string { return vm("lifecycle {", "ignore_changes = "+list, "}") }
	inJSON := func(list string) string {
		return `{"resource": {"acme_vm": {"a": {"lifecycle": {"ignore_changes": ` + list + `}}}}}`
	}
	one := func(want paths) map[string]paths { return map[string]paths{"acme_vm.a": want} }
	for name, c := range map[string]struct {
		files files
		want  map[string]paths
	}{
		"none": {files{"main.tf": vm("lifecycle { prevent_destroy = true }")}, nil},
		"native": {
			files{"main.tf": ignoring(`[name, tags["a.b"], disk[0].size, disk.1.size]`)},
			one(paths{{"name"}, {"tags", "a.b"}, {"disk", "0", "size"}, {"disk", "1", "size"}}),
		},
		"quoted":           {files{"main.tf": ignoring(`["name", "disk[0].size"]`)}, one(paths{{"name"}, {"disk", "0", "size"}})},
		"all":              {files{"main.tf": ignoring("all")}, one(paths{{}})},
		"JSON":             {files{"main.tf.json": inJSON(`["name", "tags[\"a\"]"]`)}, one(paths{{"name"}, {"tags", "a"}})},
		"all in JSON":      {files{"main.tf.json": inJSON(`"all"`)}, one(paths{{}})},
		"a BOM and CRLF":   {files{"main.tf": "\ufeff# a\r\n" + ignoring("[\r\nname,\r\n]")}, one(paths{{"name"}})},
		"what is no path":  {files{"main.tf": ignoring(`[1, f(x), "", tags[null], name]`)}, one(paths{{"name"}})},
		"a broken sibling": {files{"a.tf": "resource {", "main.tf": ignoring("[name]")}, one(paths{{"name"}})},
		"an override":      {files{"a_override.tf": ignoring("[disk]"), "main.tf": ignoring("[name]")}, one(paths{{"disk"}})},
		"an override that has none": {
			files{"override.tf": vm("name = 1"), "main.tf": ignoring("[name]")}, one(paths{{"name"}}),
		},
		"an override with an empty list": {
			files{"override.tf": ignoring("[]"), "main.tf": ignoring("[name]")}, one(paths{{"name"}}),
		},
		"an override of all": {files{"override.tf": ignoring("[name]"), "main.tf": ignoring("all")}, one(paths{{}})},
		"modules": {
			files{
				".terraform/modules/modules.json": `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "a", "Dir": "vm"},
					{"Key": "a.b", "Dir": ".terraform/modules/a.b"}]}`,
				"vm/main.tf":                     ignoring("[name]"),
				".terraform/modules/a.b/main.tf": ignoring("[disk]"),
				"uncalled/main.tf":               ignoring("all"),
			},
			map[string]paths{"module.a.acme_vm.a": {{"name"}}, "module.a.module.b.acme_vm.a": {{"disk"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, c.files)
			if difference := cmp.Diff(c.want, IgnoredChanges(".", ".terraform"), cmpopts.EquateEmpty()); difference != "" {
				t.Error(difference)
			}
		})
	}
}
