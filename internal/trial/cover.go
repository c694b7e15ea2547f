package trial

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Covers reports whether a contract, of the given kind of set, describes an endpoint.
// The endpoint may have a path or a template for its route.
func Covers(contract schema.ID, kind schema.Kind, endpoint schema.ID) bool {
	sameOutcome := contract.Status == endpoint.Status || contract.Status == endpoint.Status.Class() ||
		contract.Status.Succeeded() && endpoint.Status.Succeeded()
	if !sameOutcome || contract.Operation != endpoint.Operation {
		return false
	}
	if kind.IsModel() && kind.OperationOf(contract) != "" {
		return true // the model does not say where it is sent
	}
	template := route.Split(contract.Route)
	segments := route.Split(endpoint.Route)
	// A model leaves out its server's own path.
	if kind.IsModel() && len(segments) > len(template) && literalCount(contract) > 0 {
		segments = segments[len(segments)-len(template):]
	}
	return contract.IsEndpoint() && contract.Method == endpoint.Method && route.Fits(template, segments)
}

// MayShareObjects reports whether an endpoint is that of a contract's collection, or of one of its items. So it holds
// for POST /servers beside GET /servers/{id}, and not for POST /servers/{id}/actions.
func MayShareObjects(contract, endpoint schema.ID) bool {
	if contract.Failed() || endpoint.Failed() {
		return false
	}
	own := route.Literals(endpoint.Route)
	return endpoint.Operation != "" || len(own) > 0 && slices.Contains(route.Literals(contract.Route), own[len(own)-1])
}

func literalCount(contract schema.ID) int { return len(route.Literals(contract.Route)) }

// contractIndex finds each exchange's contract in the set that was made from them.
type contractIndex struct {
	// contracts has the most particular routes first.
	contracts []*schema.Contract
	found     map[*traffic.Exchange]*schema.Contract
	endpoints map[*traffic.Exchange]schema.ID
}

func newContractIndex(set *schema.Set) *contractIndex {
	contracts := set.Sorted()
	slices.SortStableFunc(contracts, func(a, b *schema.Contract) int { return literalCount(b.ID) - literalCount(a.ID) })
	return &contractIndex{
		contracts: contracts, found: map[*traffic.Exchange]*schema.Contract{}, endpoints: map[*traffic.Exchange]schema.ID{},
	}
}

// endpointOf returns an exchange's identity, with its path for a route.
// Finding its operation can take parsing its body.
func (x *contractIndex) endpointOf(e *traffic.Exchange) schema.ID {
	endpoint, known := x.endpoints[e]
	if !known {
		call := schema.Call{Method: strings.ToUpper(e.Method), Route: route.PathOf(e.URL), Operation: e.Operation()}
		endpoint = call.Answered(schema.Status(e.Status))
		x.endpoints[e] = endpoint
	}
	return endpoint
}

// of returns nil for an exchange that came after the set was made, and has no contract.
func (x *contractIndex) of(e *traffic.Exchange) *schema.Contract {
	if contract, known := x.found[e]; known {
		return contract
	}
	x.found[e] = nil
	endpoint := x.endpointOf(e)
	for _, contract := range x.contracts {
		if contract.ID.Status == endpoint.Status && Covers(contract.ID, schema.Responses, endpoint) {
			x.found[e] = contract
			break
		}
	}
	return x.found[e]
}

// isOf reports whether an exchange is one of those behind a contract of the recording's own findings.
// That may be the snapshot's, whose route is spelled differently.
func (x *contractIndex) isOf(id schema.ID, e *traffic.Exchange) bool {
	contract := x.of(e)
	if contract == nil || id.Status != contract.ID.Status {
		return false
	}
	return Covers(contract.ID, schema.Responses, id) && Covers(id, schema.Responses, x.endpointOf(e))
}
