package format

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
)

// foreign is a format that drift knows of, but does not read. Taken for a
// response, its changes would pass unseen, and its values could be stored.
type foreign struct {
	name   string
	advice string
	// signs are the ways to tell it. Each lists keys that must all be there, and
	// that no ordinary response has together; key=text also needs text in the value.
	signs []string
}

const (
	recordAgain = "record the calls as HAR, or with a `traffic` probe"
	convertSpec = "convert it to OpenAPI, or compare the API's responses"
)

var foreigners = []foreign{
	{"a WireMock stub", recordAgain, []string{
		"request.method response.status request.urlPath", "request.method response.status request.urlPattern", "request.method response.status request.urlPathPattern",
		"request.method response.status request.urlPathTemplate", "request.method request.url response.status response.jsonBody",
		"request.method request.url response.status response.bodyFileName", "request.method request.url response.status response.base64Body",
		"mappings.request mappings.response", "requests.request requests.responseDefinition",
	}},
	{"a VCR or Betamax cassette", recordAgain, []string{"http_interactions.request", "http_interactions recorded_with"}},
	{"a Pact contract", recordAgain, []string{"consumer.name provider.name interactions", "consumer.name provider.name messages metadata.pactSpecification"}},
	{"a VCR.py cassette", recordAgain, []string{"interactions.request interactions.response"}},
	{"a Postman collection", recordAgain, []string{"info._postman_id item", "info.schema=postman.com item", "collection.info collection.item"}},
	{"an Insomnia export", recordAgain, []string{"__export_format resources"}},
	{"a Hoverfly simulation", recordAgain, []string{"data.pairs meta.schemaVersion"}},
	{"a MockServer expectation", recordAgain, []string{"httpRequest.path httpResponse", "[].httpRequest.path [].httpResponse"}},
	{"a Mountebank imposter", recordAgain, []string{"imposters.protocol imposters.stubs", "protocol stubs.responses"}},
	{"a Mockoon environment", recordAgain, []string{"lastMigration routes.responses"}},
	{"a Nock recording", recordAgain, []string{"[].scope [].method [].path [].status [].response"}},
	{"an Azure test proxy recording", recordAgain, []string{"Entries.RequestUri Entries.RequestMethod"}},
	{"an httpreplay recording", recordAgain, []string{"Initial Version Entries.Request Entries.Response"}},
	{"a Terraform log made into one array", "give it one entry a line, as `jq -c '.[]'` does", []string{"[].@level [].@message [].@timestamp"}},
	{"a Chrome network log", recordAgain, []string{"constants.logEventTypes"}},
	{"an AWS service model", "use the Smithy model of the same service", []string{"metadata.protocol metadata.apiVersion operations shapes"}},
	{"an AsyncAPI description", convertSpec, []string{"asyncapi info.title", "asyncapi channels"}},
	{"an OpenRPC description", convertSpec, []string{"openrpc methods"}},
	{"a Swagger 1 description", convertSpec, []string{"swaggerVersion apis"}},
	{"an Avro schema", convertSpec, []string{"type=record name namespace fields.name fields.type"}},
	{"a protobuf descriptor set", convertSpec, []string{"file.name=.proto file.messageType", "file.name=.proto file.message_type"}},
	{"a JSON Schema", "put it in an OpenAPI description, as the schema of a response", []string{"$schema=json-schema.org/"}},
	{"an OpenAPI description without a version that drift knows", "give it `openapi: 3.0.0`, or the version that it follows", []string{"openapi info.title paths", "swagger info.title paths"}},
}

var (
	// exchangeKey matches all that a lone recorded exchange has at its top. A
	// webhook's delivery log has a request and response too, but says more.
	exchangeKey  = regexp.MustCompile(`^(?:\[\]\.?)?(?:$|(?:request|response|id|uuid|name|persistent|priority|insertionIndex|metadata|scenarioName|requiredScenarioState|newScenarioState)(?:\.|$))`)
	loneExchange = foreign{"a recorded exchange or stub", recordAgain, []string{
		"request.method request.url response.status response.body", "[].request.method [].request.url [].response.status [].response.body",
	}}
)

// foreignError names the format of a document that drift does not read, and is nil for any other.
func foreignError(outline *document.Outline) error {
	known := foreigners
	if outline.HasOnly(exchangeKey) {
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
		if key, text, _ := strings.Cut(condition, "="); !outline.Has(key) || !strings.Contains(outline.Value(key), text) {
			return false
		}
	}
	return true
}
