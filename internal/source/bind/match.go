package bind

import (
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/traffic/route"
)

// requestMatch says how well a response's request is known to be an endpoint's.
// Between undecided and byOperation, it is the number of fixed segments that match.
type requestMatch int

const (
	otherRequest requestMatch = -1
	undecided    requestMatch = 0
	// byOperation and byOverride are more than any route has segments.
	byOperation requestMatch = 100
	byOverride  requestMatch = 1000
)

// match compares the request with an endpoint, which an SDK may know under the given operations.
func (r *Response) match(endpoint schema.Call, operations []string) requestMatch {
	if slices.ContainsFunc(operations, func(operation string) bool { return slices.Contains(r.texts, operation) }) {
		return byOperation
	}
	if len(operations) > 0 && r.IsOperation {
		return otherRequest
	}
	seen := templateOf(endpoint.Route)
	words := seen.literals()
	if len(r.routes) == 0 || len(words) == 0 {
		return undecided
	}
	best := otherRequest
	for _, t := range r.routes {
		switch matching := t.matchEnd(seen); {
		case matching > 0 && r.mayUse(endpoint.Method):
			best = max(best, requestMatch(matching))
		case matching > 0 || t.matchAround(seen, words[len(words)-1]) > 0 || t.matchesEarlierPart(seen):
			best = max(best, undecided)
		}
	}
	return best
}

func (r *Response) mayUse(method string) bool {
	return len(r.methods) == 0 || slices.Contains(r.methods, method)
}

// Allows reports whether a template of the call fits an endpoint, whatever stands in its holes.
// That alone is too little for a binding, since a word there may belong to another route.
func (r *Response) Allows(endpoint schema.Call) bool {
	seen := templateOf(endpoint.Route)
	return r.mayUse(endpoint.Method) && slices.ContainsFunc(r.routes, func(t template) bool { return t.allows(seen) })
}

// isOfOtherService reports whether the response comes from the SDK of another service,
// which may have an operation of the same name.
func (r *Response) isOfOtherService(service string) bool {
	output, isNamed := wire.Deref(r.Root.Type).(*types.Named)
	if !r.IsOperation || service == "" || !isNamed || output.Obj().Pkg() == nil {
		return false
	}
	own := model.ServiceOf(output.Obj().Pkg().Path())
	return own != "" && own != service
}

// operationOf returns the name that an SDK has for a call, or is empty. A request names it
// as in "Action=DescribeVms" or "Cloud.GetVm", and an answer in XML by its root, <GetVmResponse>.
func operationOf(contract schema.ID, root *schema.Node) string {
	isUnnamed := contract.Operation == "" && len(route.Split(contract.Route)) == 0
	if names := root.FieldNames(); isUnnamed && len(names) == 1 {
		if operation, found := strings.CutSuffix(names[0], "Response"); found {
			return operation
		}
	}
	return contract.Operation[strings.LastIndexAny(contract.Operation, ".= ")+1:]
}
