package cloudformation_test

import (
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

var model = formattest.CloudFormation

const cfnDisk = `,"definitions":{"Disk":{"type":"object","properties":{"Id":{"type":"string"}«,"Size":{"type":"integer"}¦»}}}`

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"one type": {
			Document: model("VM", `"A":{"$ref":"#/definitions/Disk"},"B":{"$ref":"#/definitions/Disk"}`, cfnDisk+`,"readOnlyProperties":["/properties/B/Id"]`),
			Want:     "attribute-removed $.A.Size",
		},
		"one use": {
			Document: model("VM", `"A":{"$ref":"#/definitions/D"},"B":{"type":"array","items":{"$ref":"#/definitions/D"}}`, `,"definitions":{"D":{"properties":{"Id":{}}}},"createOnlyProperties":[«¦"/properties/B/*/Id"»]`),
			Want:     "now-create-only $.B[*].Id",
		},
		"required": {
			Document: model("VM", `"Z":{"type":"string"}`, `,"required":[«¦"Z"»]`),
			Want:     "newly-required $.Z",
		},
		"written enum": {
			Document: model("VM", `"Z":{"enum":["a","«b¦c»"]}`, `,"writeOnlyProperties":["/properties/Z"]`),
			Want:     "enum-value-removed $.Z",
		},
		"read enum": {
			Document: model("VM", `"Z":{"enum":["a","«b¦c»"]}`, `,"readOnlyProperties":["/properties/Z"]`),
			Want:     "enum-value-added $.Z",
		},
		"read, unsure": {
			Document: model("VM", `"Z":{}`, `,"readOnlyProperties":["/properties/Z"],"required":[«"Z"¦»]`),
			Want:     "became-optional $.Z",
		},
		"now read-only": {
			Document: model("VM", `"Z":{"properties":{"A":{}}}`, `,"readOnlyProperties":[«¦"/properties/Z","/properties/Z/A"»]`),
			Want:     "no-longer-settable $.Z",
		},
		"not read back": {
			Document: model("VM", `"Z":{"$ref":"#/definitions/Z"}`, `,"definitions":{"Z":{}},"writeOnlyProperties":[«¦"/properties/Z"»]`),
			Want:     "write-only-changed $.Z",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		model("VM", `"A":{"$ref":"#/definitions/Lost"}`, ""): "points to nothing",

		model("VM", `"A":{"$ref":"other.json#/definitions/A"}`, ""): "its $ref to other.json",
	})
}
