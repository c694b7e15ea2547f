package terraform_test

import (
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

func dump(block string) string {
	return `{"format_version":"1.0","provider_schemas":{"registry.«terraform.io¦opentofu.org»/acme/acme":{
"resource_schemas":{"acme_vm":{"block":{` + block + `}}}}}}`
}

func old(block string) string {
	before, _ := formattest.Sides(dump(block))
	return before
}

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"another registry": {
			Document: dump(`"attributes":{"id":{"type":"string","computed":true}}`),
		},
		"newly required": {
			Document: dump(`"attributes":{"size":{"type":"number","«optional¦required»":true}}`),
			Want:     "newly-required $.size",
		},
		"no longer settable": {
			Document: dump(`"attributes":{"size":{"type":"number","computed":true«,"optional":true¦»}}`),
			Want:     "no-longer-settable $.size",
		},
		"a list becomes a set": {
			Document: dump(`"attributes":{"ips":{"type":["«list¦set»","string"],"optional":true}}`),
			Want:     "type-changed $.ips",
		},
		"inside a block": {
			Document: dump(`"block_types":{"disk":{"nesting_mode":"list","block":{"attributes":{«"gb":{"type":"number","optional":true}¦»}}}}`),
			Want:     "attribute-removed $.disk[*].gb",
		},
		"fewer blocks": {
			Document: dump(`"block_types":{"disk":{"nesting_mode":"list","max_items":«4¦2»,"block":{}}}`),
			Want:     "limits-tightened $.disk",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		old(`"attributes":{"a":null}`): "the attribute a is null",

		old(`"attributes":{"a":{}}`): "a value has no type",

		old(`"block_types":{"a":{"nesting_mode":"heap"}}`): "unknown nesting mode",

		`{"format_version":"1.0","provider_schemas":{}}`: "holds no provider",
	})
}
