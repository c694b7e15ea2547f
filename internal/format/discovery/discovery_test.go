package discovery_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

var model = formattest.Discovery

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"prose and order": {
			Document: model("a", `«"a":{"type":"string"},"b":{"type":"any"}¦"b":{"type":"any"},"a":{"type":"string","description":"x"}»`),
		},
		"int64": {
			Document: model("a", `"size":{"type":«"integer","format":"int32"¦"string","format":"int64"»}`),
			Want:     "type-changed $.size",
		},
		"map": {
			Document: model("a", `"m":{"type":"object","additionalProperties":{"type":"«string¦boolean»"}}`),
			Want:     "type-changed $.m.*",
		},
		"recursive enum": {
			Document: model("a", `"of":{"$ref":"Vm"},"state":{"type":"string","enum":["UP"«¦,"DOWN"»]}`),
			Want:     "enum-value-added $.state",
		},
		"read-only answer": {
			Document: model("a", `"a":{"type":"any"}«,"id":{"type":"string","readOnly":true}¦»`),
			Want:     "attribute-removed $.id",
		},
		"flatPath at last": {
			Document: strings.Replace(model("a", ""), `"flatPath":"vms/{vmsId}"`, `«"parameters":{"name":{"location":"path","pattern":"^vms/[^/]+$"}}¦"flatPath":"vms/{vmsId}"»`, 1),
		},
		"new parameter": {
			Document: strings.Replace(model("a", ""), `"path":`, `«¦"parameters":{"zone":{"location":"query","type":"string","required":true}},»"path":`, 1),
			Want:     "newly-required $.query.zone",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	lost, _ := formattest.Sides(model("a", `"a":{"$ref":"Lost"}`))
	sound, _ := formattest.Sides(model("a", ""))
	formattest.Refused(t, map[string]string{
		lost:                                    `"Lost" names no schema`,
		strings.Replace(sound, "GET", "G T", 1): "is no HTTP method",
	})
}
