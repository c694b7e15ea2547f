// Package smithy reads the JSON form of Smithy models, which AWS publishes for each of its services. It takes a
// model that was built into one file. For each operation it gives a contract for the request, and one for the answer
// in each of the service's protocols. Paths are those on the wire, so that recorded responses can be held against
// them.
package smithy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// Format is a model of one or more services, in version 1 or 2 of Smithy.
var Format = document.Format{
	Name: document.Name(schema.Smithy), Matches: matches, Read: read, Keywords: keywords,
}

var (
	shapeKey    = lazy.Regexp(`^shapes\.[\w.]+#\w+$`)
	punctuation = lazy.Regexp(`[^A-Za-z0-9]`)
)

// matches also goes by the shapes, since a tool that sorts keys puts the version last.
func matches(outline *document.Outline) bool {
	return outline.JSON && outline.Has("shapes") && (outline.Has("smithy") || outline.HasKey(shapeKey()))
}

func read(doc *document.Document) ([]*schema.Set, error) {
	m, err := document.DecodeJSON[model](doc)
	if err != nil {
		return nil, err
	}
	if major, _, _ := strings.Cut(m.Version, "."); major != "1" && major != "2" {
		return nil, fmt.Errorf("this is Smithy %.20q, and drift reads 1.0 and 2.0", m.Version)
	}
	m.apply()
	set := schema.NewSet(schema.Smithy)
	set.Notes = []string{"these parts of a Smithy model are not compared: " +
		"errors, response headers, path parameters, event streams, the keys of maps, constraints, defaults' values"}
	for _, id := range slices.Sorted(maps.Keys(m.Shapes)) {
		if s := m.Shapes[id]; s != nil && s.Type == "service" && !s.Traits.has(mixin) {
			readService(m, set, id)
		}
	}
	if m.err == nil && len(set.Contracts) == 0 {
		m.err = errors.New("this Smithy model has no service with an operation; " +
			"build the model into one file, as `smithy ast` does")
	}
	if m.err != nil {
		return nil, m.err
	}
	return []*schema.Set{set}, nil
}

// service adds the contracts of one service in one of its protocols.
type service struct {
	*types
	// shapeName is what traffic calls the service, and name what its SDKs do.
	shapeName, name string
}

func readService(m *model, set *schema.Set, id string) {
	declared := m.shape(id)
	sdk := valueOf[struct {
		ID string `json:"sdkId"`
	}](declared.Traits, awsService)
	name := cmp.Or(strings.ToLower(punctuation().ReplaceAllString(cmp.Or(sdk.ID, nameOf(id)), "")), "service")
	operations := m.operationsOf(declared)
	spoken := protocolsOf(declared)
	if len(spoken) == 0 {
		spoken = []protocol{unknownProtocol}
		set.Notes = append(set.Notes, "the service "+name+" has no protocol that drift knows, "+
			"so its shapes are compared as JSON, and matched to no response")
	}
	for i, p := range spoken {
		s := service{types: &types{model: m, set: set, protocol: p}, shapeName: nameOf(id), name: name}
		for _, operation := range operations {
			s.answer(operation)
			if i == 0 {
				s.request(operation)
			}
		}
		s.finish()
	}
}

func (s service) answer(id string) {
	op := s.shape(id)
	name := nameOf(id)
	call, err := s.call(name, op)
	contract := &schema.Contract{ID: call.Answered(document.AnySuccess)}
	contract.Name = name
	contract.Deprecated = op.Traits.has(deprecated)
	contract.ID.Service = s.name
	if err != nil {
		s.fail(fmt.Errorf("the operation %s: %w", name, err))
	}
	// Operations that only a header or the host tells apart share a URL.
	if s.set.Contracts[contract.ID] != nil {
		contract.ID.Route += "?" + name
	}
	if s.rest {
		contract.Root, contract.Opaque = s.restBody(op)
	} else {
		contract.Root = s.rpcBody(name, op.Output.Target)
	}
	if contract.Root != nil {
		contract.Root.Output = true
		contract.XML = s.xml
	}
	s.set.Contracts[contract.ID] = contract
}

func (s service) request(id string) {
	input := s.shape(id).Input.Target
	root := document.NewObject()
	if s.rest {
		root.SetChild(schema.Field(document.Query), s.bound(input, httpQuery))
		root.SetChild(schema.Field(document.Headers), s.bound(input, httpHeader))
	}
	if name, isPayload := s.payloadOf(input); isPayload {
		root.SetChild(schema.Field(document.Body), s.field(s.shape(input).Members[name]))
	} else {
		root.SetChild(schema.Field(document.Body), s.bodyMembers(input))
	}
	requestID := schema.ID{Sort: schema.RequestSort, Subject: cmp.Or(nameOf(id), "*"), Service: s.name}
	contract := &schema.Contract{ID: requestID, Root: root}
	contract.Name = nameOf(id)
	s.set.Contracts[requestID] = contract
}
