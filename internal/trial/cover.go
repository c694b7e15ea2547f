package trial

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// answered returns an exchange's identity, with its path for a route.
func answered(e *traffic.Exchange) schema.ID {
	return schema.Call{Method: strings.ToUpper(e.Method), Route: route.PathOf(e.URL), Operation: e.Operation()}.Answered(schema.Status(e.Status))
}

// Covers reports whether a contract of the given kind of set describes an endpoint,
// which may have a path or a template for its route. A spec leaves out its server's own path.
func Covers(contract schema.ID, kind schema.Kind, endpoint schema.ID) bool {
	template := route.Split(contract.Route)
	segments := route.Split(endpoint.Route)
	if kind.IsModel() && len(segments) > len(template) && literals(contract) > 0 {
		segments = segments[len(segments)-len(template):]
	}
	sameOutcome := contract.Status == endpoint.Status || contract.Status == endpoint.Status.Class() || contract.Status.Succeeded() && endpoint.Status.Succeeded()
	if kind.IsModel() && kind.OperationOf(contract) != "" {
		return contract.Operation == endpoint.Operation && sameOutcome // the model does not say where it is sent
	}
	return contract.IsEndpoint() && contract.Method == endpoint.Method && contract.Operation == endpoint.Operation && sameOutcome && route.Fits(template, segments)
}

func literals(contract schema.ID) int { return len(route.Literals(contract.Route)) }

// contractsOf finds each exchange's contract in the set that was made from them.
func contractsOf(set *schema.Set) func(*traffic.Exchange) *schema.Contract {
	contracts := set.Sorted()
	slices.SortStableFunc(contracts, func(a, b *schema.Contract) int { return literals(b.ID) - literals(a.ID) })
	return func(e *traffic.Exchange) *schema.Contract {
		id := answered(e)
		for _, contract := range contracts {
			if contract.ID.Status == id.Status && Covers(contract.ID, schema.Responses, id) {
				return contract
			}
		}
		return nil
	}
}
