package smithy_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

var (
	model     = formattest.Smithy
	withInput = formattest.SmithyWithInput
)

const (
	restJSON = "restJson1"
	awsJSON  = "awsJson1_1"
	disk     = formattest.SmithyDisk
	diskList = formattest.SmithyDisks
)

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"jsonName": {
			Document: model(restJSON, `"«Size¦Bytes»":{"target":"~«Long¦String»","traits":{"~jsonName":"size"}}`),
			Want:     "type-changed $.size",
		},
		"jsonName is unused": {
			Document: model(awsJSON, `"Size":{"target":"~Long","traits":{«¦"~jsonName":"size"»}}`),
		},
		"moved to a header": {
			Document: model(restJSON, `"Id":{"target":"~String"},"Tag":{"target":"~String","traits":{«¦"~httpHeader":"ETag"»}}`),
			Want:     "attribute-removed $.Tag",
		},
		"payload": {
			Document: model(restJSON, `"Disk":{"target":"a#Disk","traits":{"~httpPayload":{}}}`, disk),
			Want:     "attribute-removed $.Size",
		},
		"required lost": {
			Document: model(awsJSON, `"Id":{"target":"~String","traits":{«"~required":{}¦»}}`),
			Want:     "became-optional $.Id",
		},
		"required to default": {
			Document: withInput(model(awsJSON, `"N":{"target":"~Integer","traits":{«"~required":{}¦"~default":0»}}`)),
		},
		"optional to clients": {
			Document: withInput(model(awsJSON, `"N":{"target":"~Integer","traits":{«¦"~required":{},"~clientOptional":{}»}}`)),
			Want:     "newly-required $.body.N",
		},
		"read and written": {
			Document: withInput(model(awsJSON, `"A":{"target":"a#Disk"},"B":{"target":"a#Disks"}`, diskList, disk)),
			Want:     "attribute-removed $.A.Size",
		},
		"union": {
			Document: model(awsJSON, `"U":{"target":"a#U"}`, `"a#U":{"type":"union","members":{"v":{"target":"a#Vm"},"«a¦b»":{"target":"~String"}}}`),
			Want:     "attribute-removed $.U.a",
		},
		"enum of each form": {
			Document: model(awsJSON, `"S":{"target":"a#S"}`, `"a#S":«{"type":"string","traits":{"~enum":[{"value":"up"}]}}¦{"type":"enum","members":{"UP":{"traits":{"~enumValue":"up"}}}}»`),
		},
		"sparse": {
			Document: model(awsJSON, `"L":{"target":"a#L"}`, `"a#L":{"type":"list","member":{"target":"~String"},"traits":{«¦"~sparse":{}»}}`),
			Want:     "null-element $.L[*]",
		},
		"timestamp": {
			Document: model(restJSON, `"At":{"target":"~Timestamp","traits":{«¦"~timestampFormat":"date-time"»}}`),
			Want:     "type-changed $.At",
		},
		"mixin": {
			Document: model(awsJSON, `"M":{"target":"a#M"}`, `"a#M":{"type":"structure","mixins":[{"target":"a#Disk"}]}`, disk),
			Want:     "attribute-removed $.M.Size",
		},
		"query": {
			Document: model("awsQuery", `"Disks":{"target":"a#Disks"}`, diskList, disk),
			Want:     "attribute-removed $.GetVmResponse.GetVmResult.Disks.Disk[*].Size",
		},
		"last member": {
			Document: model("awsQuery", `«"Id":{"target":"~String"}¦»`),
			Want:     "attribute-removed $.GetVmResponse.GetVmResult.Id",
		},
		"ec2, flattened": {
			Document: model("ec2Query", `"Disks":{"target":"a#Disks","traits":{"~xmlFlattened":{},"~xmlName":"disk"}}`, diskList, disk),
			Want:     "attribute-removed $.GetVmResponse.disk[*].Size",
		},
		"XML attribute": {
			Document: model("restXml", `"Id":{"target":"~«Integer¦String»","traits":{"~xmlAttribute":{},"~xmlName":"x:id"}}`),
			Want:     "format-changed $.Vm['@id']",
		},
		"XML root renamed": {
			Document: strings.ReplaceAll(model("restXml", `"Id":{"target":"~String"}`), `a#Vm"`, `a#«Vm¦Result»"`),
		},
		"query to JSON": {
			Document: withInput(model(`«awsQuery¦awsQueryCompatible":{},"aws.protocols#awsJson1_0»`, `"L":{"target":"a#L"}`, `"a#L":{"type":"list","member":{"target":"~String"}}`)),
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		model(awsJSON, `"A":{"target":"b#Lost"}`): `"b#Lost" is not in the model`,

		model(awsJSON, `"A":{"target":"a#L"}`, `"a#L":{"type":"list","member":{"target":"a#L"}}`): "past the limit",

		`{"smithy":"3.0","shapes":{}}`: "drift reads 1.0 and 2.0",

		`{"smithy":"2.0","shapes":{}}`: "no service with an operation",
	})
}
