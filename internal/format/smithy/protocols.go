package smithy

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// protocol is one way to put shapes on the wire.
type protocol struct {
	traits []string
	// rest binds members to parts of HTTP, and xml makes every value text.
	rest, xml bool
	// targeted names an operation together with its service, in X-Amz-Target.
	targeted bool
	// result puts an element of its own around an output.
	result bool
}

// protocols has the older ones first. A service's requests are compared in its first, so that they do not seem to
// change when it gains a newer one.
var protocols = []protocol{
	{traits: []string{"aws.protocols#restJson1", "alloy#simpleRestJson"}, rest: true},
	{traits: []string{"aws.protocols#restXml"}, rest: true, xml: true},
	{traits: []string{"aws.protocols#ec2Query"}, xml: true},
	{traits: []string{"aws.protocols#awsQuery", "aws.protocols#awsQueryCompatible"}, xml: true, result: true},
	{traits: []string{"aws.protocols#awsJson1_0", "aws.protocols#awsJson1_1"}, targeted: true},
}

var unknownProtocol = protocol{}

func protocolsOf(service *shape) []protocol {
	isUnused := func(p protocol) bool { return !slices.ContainsFunc(p.traits, service.Traits.has) }
	return slices.DeleteFunc(slices.Clone(protocols), isUnused)
}

// call identifies an operation as recorded traffic does.
func (s service) call(name string, op *shape) (schema.Call, error) {
	switch {
	case s.targeted:
		return schema.Call{Method: http.MethodPost, Route: "/", Operation: s.shapeName + "." + name}, nil
	case !s.rest && s.xml:
		return schema.Call{Method: http.MethodPost, Route: "/", Operation: name}, nil
	case !s.rest:
		return schema.Call{Method: http.MethodPost, Route: "/", Operation: s.shapeName + "#" + name}, nil
	}
	binding := valueOf[struct {
		Method string `json:"method"`
		URI    string `json:"uri"`
	}](op.Traits, httpBinding)
	path, query, _ := strings.Cut(binding.URI, "?")
	// x-id only repeats the operation's name, and the server does not read it.
	isUnread := func(pair string) bool { return pair == "" || strings.HasPrefix(pair, "x-id=") }
	literals := slices.DeleteFunc(strings.Split(query, "&"), isUnread)
	slices.Sort(literals)
	if len(literals) > 0 {
		path += "?" + strings.Join(literals, "&")
	}
	return document.NewCall(binding.Method, path)
}

func (s service) rpcBody(operation, output string) *schema.Node {
	body := s.bodyMembers(output)
	if s.result {
		// An output without members need not have the element.
		body.Optional = len(body.Fields) == 0
		body.Computed = len(body.Fields) == 0
		body = document.Wrap(operation+"Result", body)
	}
	if s.xml {
		return document.Wrap(operation+"Response", body)
	}
	return body
}

// structuredTypes are the payloads that travel as JSON or XML. Any other is sent as it is.
var structuredTypes = []string{"structure", "union", "document", "list", "map"}

// restBody is nil for an output that has no body, or one that the model does not describe.
func (s service) restBody(op *shape) (*schema.Node, schema.Bodies) {
	output := op.Output.Target
	declared := s.shape(output)
	element := ""
	body := s.bodyMembers(output)
	if name, isPayload := s.payloadOf(output); isPayload {
		payload := declared.Members[name]
		output = payload.Target
		declared = s.shape(payload.Target)
		element = valueOf[string](payload.Traits, xmlName)
		body = s.node(payload, 0)
		if declared.Traits.has(streaming) || !slices.Contains(structuredTypes, strings.ToLower(declared.Type)) {
			return nil, schema.TextBody
		}
	} else if len(body.Fields) == 0 {
		return nil, schema.DecodedBody
	}
	if !s.xml || op.Traits.has(unwrappedOutput) {
		return body, schema.DecodedBody
	}
	element = cmp.Or(element, valueOf[string](declared.Traits, xmlName), nameOf(output))
	return document.Wrap(element, body), schema.DecodedBody
}

// payloadOf names the member that is the whole body of an input or output.
func (s service) payloadOf(id string) (string, bool) {
	members := s.shape(id).Members
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if s.rest && members[name].Traits.has(httpPayload) {
			return name, true
		}
	}
	return "", false
}

// outsideBody are the traits that take a member of an input or output out of its body.
var outsideBody = []string{
	httpHeader, httpQuery, httpPayload,
	"smithy.api#httpLabel", "smithy.api#httpPrefixHeaders", "smithy.api#httpQueryParams", "smithy.api#httpResponseCode",
}

// bodyMembers returns the members of an input or output that are in its body.
func (s service) bodyMembers(id string) *schema.Node {
	body := document.NewObject()
	members := s.shape(id).Members
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if m := members[name]; !s.rest || !slices.ContainsFunc(outsideBody, m.Traits.has) {
			field := s.field(m)
			field.Origin = s.definition(id)
			body.SetChild(schema.Field(s.key(name, m)), field)
		}
	}
	return body
}

// bound returns the members of an input that a trait binds to the query or the headers.
func (s service) bound(id, trait string) *schema.Node {
	part := document.NewObject()
	members := s.shape(id).Members
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if key := valueOf[string](members[name].Traits, trait); key != "" {
			if trait == httpHeader {
				key = strings.ToLower(key)
			}
			part.SetChild(schema.Field(key), s.field(members[name]))
		}
	}
	return part
}
