package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
)

// operation is the contracts that a spec has for one method and route.
type operation struct {
	serviceCall
	// contracts are sorted, and statuses has the one for each status's first media type.
	contracts []*schema.Contract
	statuses  map[schema.Status]*schema.Contract
	// bases are the paths of its servers, where those are known.
	bases []string
	// partner is the same operation on the other side, once they are paired.
	partner *operation
}

// serviceCall is a kind of request to one service.
type serviceCall struct {
	schema.Call
	service string
}

func (c serviceCall) String() string {
	if c.service == "" {
		return c.Call.String()
	}
	return c.Call.String() + " in " + c.service
}

// callOf leaves out the media type that tells a further contract of one status from the first.
func callOf(spec *schema.Set, contract *schema.Contract) serviceCall {
	id := contract.ID
	call := schema.Call{Method: id.Method, Route: id.Route, Operation: spec.Kind.OperationOf(id)}
	return serviceCall{Call: call, service: id.Service}
}

func operationsOf(spec *schema.Set) []*operation {
	var all []*operation
	byCall := map[serviceCall]*operation{}
	for _, contract := range spec.Sorted() {
		if !contract.ID.IsEndpoint() {
			continue
		}
		key := callOf(spec, contract)
		op := byCall[key]
		if op == nil {
			op = &operation{
				serviceCall: key,
				statuses:    map[schema.Status]*schema.Contract{},
				bases:       strings.Fields(contract.Bases),
			}
			byCall[key] = op
			all = append(all, op)
		}
		op.contracts = append(op.contracts, contract)
		if contract.ID.Operation == op.Operation {
			op.statuses[contract.ID.Status] = contract
		}
	}
	return all
}

// under returns the operation's route below each of the base paths.
func (op *operation) under(bases []string) []string {
	var routes []string
	for _, base := range bases {
		routes = append(routes, strings.TrimSuffix(base, "/")+op.Route)
	}
	return routes
}

// responseLike returns the contract with the status and media type of another, or nil.
func (op *operation) responseLike(other *schema.Contract) *schema.Contract {
	for _, contract := range op.contracts {
		if contract.ID.Status == other.ID.Status && contract.Media == other.Media {
			return contract
		}
	}
	return nil
}

// hasMoved reports whether none of the operation's old URLs is left.
func (op *operation) hasMoved() bool {
	if len(op.bases) == 0 || len(op.partner.bases) == 0 {
		return false
	}
	now := op.partner.under(op.partner.bases)
	for _, old := range op.under(op.bases) {
		if slices.ContainsFunc(now, func(current string) bool { return route.Key(current) == route.Key(old) }) {
			return false
		}
	}
	return true
}

// routing is one way to tell where an operation is.
type routing func(op *operation, spec *schema.Set) []string

func byOwnServers(op *operation, _ *schema.Set) []string { return op.under(op.bases) }

func byPathAlone(op *operation, _ *schema.Set) []string { return []string{op.Route} }

func byAnyServers(op *operation, spec *schema.Set) []string {
	switch {
	case len(op.bases) > 0:
		return op.under(op.bases)
	case len(spec.BasePaths) > 0:
		return op.under(spec.BasePaths)
	}
	return []string{op.Route}
}

// pairOperations goes by the whole URL first, so that a prefix may move between the server and the path.
// It falls back on the path, and then on the base paths of the whole description.
func (s sets) pairOperations() (before, after []*operation) {
	before = operationsOf(s.before)
	after = operationsOf(s.after)
	asWritten := func(template string) string { return template }
	for _, routes := range []routing{byOwnServers, byPathAlone, byAnyServers} {
		// The names of parameters count only where routes differ in nothing else.
		s.pairBy(before, after, routes, asWritten)
		s.pairBy(before, after, routes, route.Key)
	}
	return before, after
}

// pairBy pairs the operations that have no partner yet, and a route that is spelled alike.
func (s sets) pairBy(before, after []*operation, routes routing, spell func(string) string) {
	keyOf := func(op *operation, template string) serviceCall {
		key := op.serviceCall
		key.Route = spell(template)
		return key
	}
	unpaired := map[serviceCall]*operation{}
	for _, op := range slices.Backward(after) {
		if op.partner != nil {
			continue
		}
		for _, template := range routes(op, s.after) {
			unpaired[keyOf(op, template)] = op
		}
	}
	for _, op := range before {
		for _, template := range routes(op, s.before) {
			other := unpaired[keyOf(op, template)]
			if op.partner == nil && other != nil && other.partner == nil {
				op.partner = other
				other.partner = op
			}
		}
	}
}
