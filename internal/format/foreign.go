package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/support/lazy"
)

// foreign is a format that drift knows of, but does not read. Taken for a
// response, its changes would pass unseen, and its values could be stored.
type foreign struct {
	name   string
	advice string
	// signs are the ways to tell it. Each lists keys of the outline that must all be there, and that no ordinary
	// response has together. "type=record name" needs both keys, and "record" within the value of the first.
	signs []string
}

const (
	recordAgain = "record the calls as HAR, or with a `traffic` probe"
	convertSpec = "convert it to OpenAPI, or compare the API's responses"
)

var foreignFormats = []foreign{
	{
		name:   "a WireMock stub",
		advice: recordAgain,
		signs: []string{
			"request.method response.status request.urlPath",
			"request.method response.status request.urlPattern",
			"request.method response.status request.urlPathPattern",
			"request.method response.status request.urlPathTemplate",
			"request.method request.url response.status response.jsonBody",
			"request.method request.url response.status response.bodyFileName",
			"request.method request.url response.status response.base64Body",
			"mappings.request mappings.response",
			"requests.request requests.responseDefinition",
		},
	},
	{
		name:   "a VCR or Betamax cassette",
		advice: recordAgain,
		signs:  []string{"http_interactions.request", "http_interactions recorded_with"},
	},
	{
		name:   "a Pact contract",
		advice: recordAgain,
		signs: []string{
			"consumer.name provider.name interactions",
			"consumer.name provider.name messages metadata.pactSpecification",
		},
	},
	{name: "a VCR.py cassette", advice: recordAgain, signs: []string{"interactions.request interactions.response"}},
	{
		name:   "a Postman collection",
		advice: recordAgain,
		signs:  []string{"info._postman_id item", "info.schema=postman.com item", "collection.info collection.item"},
	},
	{name: "an Insomnia export", advice: recordAgain, signs: []string{"__export_format resources"}},
	{name: "a Hoverfly simulation", advice: recordAgain, signs: []string{"data.pairs meta.schemaVersion"}},
	{
		name:   "a MockServer expectation",
		advice: recordAgain,
		signs:  []string{"httpRequest.path httpResponse", "[].httpRequest.path [].httpResponse"},
	},
	{
		name:   "a Mountebank imposter",
		advice: recordAgain,
		signs:  []string{"imposters.protocol imposters.stubs", "protocol stubs.responses"},
	},
	{name: "a Mockoon environment", advice: recordAgain, signs: []string{"lastMigration routes.responses"}},
	{
		name:   "a Nock recording",
		advice: recordAgain,
		signs:  []string{"[].scope [].method [].path [].status [].response"},
	},
	{
		name:   "an Azure test proxy recording",
		advice: recordAgain,
		signs:  []string{"Entries.RequestUri Entries.RequestMethod"},
	},
	{
		name:   "an httpreplay recording",
		advice: recordAgain,
		signs:  []string{"Initial Version Entries.Request Entries.Response"},
	},
	{
		name:   "a Terraform log made into one array",
		advice: "give it one entry a line, as `jq -c '.[]'` does",
		signs:  []string{"[].@level [].@message [].@timestamp"},
	},
	{name: "a Chrome network log", advice: recordAgain, signs: []string{"constants.logEventTypes"}},
	{
		name:   "an AWS service model",
		advice: "use the Smithy model of the same service",
		signs:  []string{"metadata.protocol metadata.apiVersion operations shapes"},
	},
	{
		name:   "an AsyncAPI description",
		advice: convertSpec,
		signs:  []string{"asyncapi info.title", "asyncapi channels"},
	},
	{name: "an OpenRPC description", advice: convertSpec, signs: []string{"openrpc methods"}},
	{name: "a Swagger 1 description", advice: convertSpec, signs: []string{"swaggerVersion apis"}},
	{
		name:   "an Avro schema",
		advice: convertSpec,
		signs:  []string{"type=record name namespace fields.name fields.type"},
	},
	{
		name:   "a protobuf descriptor set",
		advice: convertSpec,
		signs:  []string{"file.name=.proto file.messageType", "file.name=.proto file.message_type"},
	},
	{
		name:   "a JSON Schema",
		advice: "put it in an OpenAPI description, as the schema of a response",
		signs:  []string{"$schema=json-schema.org/"},
	},
	{
		name:   "an OpenAPI description without a version that drift knows",
		advice: "give it `openapi: 3.0.0`, or the version that it follows",
		signs:  []string{"openapi info.title paths", "swagger info.title paths"},
	},
}

var (
	// exchangeKey matches all that a lone recorded exchange has at its top. A
	// webhook's delivery log has a request and response too, but says more.
	exchangeKey = lazy.Regexp(`^(?:\[\]\.?)?(?:$|(?:request|response|id|uuid|name|persistent|` +
		`priority|insertionIndex|metadata|scenarioName|requiredScenarioState|newScenarioState)(?:\.|$))`)
	loneExchange = foreign{name: "a recorded exchange or stub", advice: recordAgain, signs: []string{
		"request.method request.url response.status response.body",
		"[].request.method [].request.url [].response.status [].response.body",
	}}
)

// foreignError names the format of a document that drift does not read, and is nil for any other.
func foreignError(outline *document.Outline) error {
	known := foreignFormats
	if outline.HasOnly(exchangeKey()) {
		known = append(slices.Clip(known), loneExchange)
	}
	for _, f := range known {
		if slices.ContainsFunc(f.signs, func(sign string) bool { return shows(outline, sign) }) {
			return fmt.Errorf("this is %s, which drift does not read; %s", f.name, f.advice)
		}
	}
	return nil
}

func shows(outline *document.Outline, sign string) bool {
	for condition := range strings.FieldsSeq(sign) {
		key, text, _ := strings.Cut(condition, "=")
		if !outline.Has(key) || !strings.Contains(outline.Value(key), text) {
			return false
		}
	}
	return true
}
