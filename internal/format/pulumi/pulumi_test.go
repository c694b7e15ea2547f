package pulumi_test

import (
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

func pack(resource, types string) string {
	return `{"name":"acme","resources":{"acme:index/vm:Vm":{` + resource + `}},"types":{` + types + `}}`
}

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"a new required input": {
			Document: pack(`"inputProperties":{"size":{"type":"integer"}},"requiredInputs":[«¦"size"»]`, ""),
			Want:     "newly-required $.inputs.size",
		},
		"an output may be missing": {
			Document: pack(`"properties":{"size":{"type":"integer"}},"required":[«"size"¦»]`, ""),
			Want:     "became-optional $.outputs.size",
		},
		"a token with a slash": {
			Document: pack(`"properties":{"disk":{"$ref":"#/types/acme:index«/¦%2F»disk:Disk"}}`,
				`"acme:index/disk:Disk":{"properties":{"id":{"type":"string"}«,"gb":{"type":"integer"}¦»}}`),
			Want: "attribute-removed $.outputs.disk.gb",
		},
		"a map holds strings by default": {
			Document: pack(`"properties":{"tags":{"type":"object"«¦,"additionalProperties":{"type":"string"}»}}`, ""),
		},
		"another package's type": {
			Document: pack(`"properties":{"role":{"$ref":"/aws/v«5¦6».0.0/schema.json#/types/aws:iam:Role"}}`, ""),
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		pack(`"properties":{"a":{"$ref":"#/types/acme:index:Lost"}}`, ""): "points to nothing",
	})
}
