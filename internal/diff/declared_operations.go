package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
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
	bases   []string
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
	return serviceCall{schema.Call{Method: id.Method, Route: id.Route, Operation: spec.Kind.OperationOf(id)}, id.Service}
}

func operations(spec *schema.Set) []*operation {
	var all []*operation
	byCall := map[serviceCall]*operation{}
	for _, contract := range spec.Sorted() {
		if !contract.ID.IsEndpoint() {
			continue
		}
		key := callOf(spec, contract)
		op := byCall[key]
		if op == nil {
			op = &operation{serviceCall: key, statuses: map[schema.Status]*schema.Contract{}, bases: strings.Fields(contract.Bases)}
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

// answer returns the contract for a status in one media type, or nil.
func (op *operation) answer(like *schema.Contract) *schema.Contract {
	for _, contract := range op.contracts {
		if contract.ID.Status == like.ID.Status && contract.Media == like.Media {
			return contract
		}
	}
	return nil
}

// isUnknown reports whether a snapshot holds the operation without its responses.
func (op *operation) isUnknown() bool {
	only := op.contracts[0]
	return len(op.contracts) == 1 && only.ID.Status == schema.DefaultStatus && isUnread(only)
}

// isUnread reports whether a response lay behind a reference that an earlier drift did not follow.
func isUnread(c *schema.Contract) bool {
	return c != nil && c.Root != nil && c.Root.Types == 0 && c.Root.Ref == ""
}

// pairOperations goes by the whole URL, so that a prefix may move between the
// server and the path. It falls back on the path, and then on the base paths of the whole description.
func (s sets) pairOperations() (before, after []*operation) {
	before = operations(s.before)
	after = operations(s.after)
	for _, routes := range []func(*operation, *schema.Set) []string{
		func(op *operation, _ *schema.Set) []string { return op.under(op.bases) },
		func(op *operation, _ *schema.Set) []string { return []string{op.Route} },
		func(op *operation, spec *schema.Set) []string {
			switch {
			case len(op.bases) > 0:
				return op.under(op.bases)
			case len(spec.BasePaths) > 0:
				return op.under(spec.BasePaths)
			}
			return []string{op.Route}
		},
	} {
		// The names of parameters count only where routes differ in nothing else.
		for _, spell := range []func(string) string{strings.Clone, route.Key} {
			keys := func(op *operation, spec *schema.Set) (calls []serviceCall) {
				for _, each := range routes(op, spec) {
					calls = append(calls, serviceCall{schema.Call{Method: op.Method, Route: spell(each), Operation: op.Operation}, op.service})
				}
				return calls
			}
			s.pairBy(before, after, keys)
		}
	}
	return before, after
}

func (s sets) pairBy(before, after []*operation, keys func(*operation, *schema.Set) []serviceCall) {
	single := map[serviceCall]*operation{}
	for _, op := range slices.Backward(after) {
		if op.partner == nil {
			for _, key := range keys(op, s.after) {
				single[key] = op
			}
		}
	}
	for _, op := range before {
		for _, key := range keys(op, s.before) {
			if other := single[key]; op.partner == nil && other != nil && other.partner == nil {
				op.partner, other.partner = other, op
			}
		}
	}
}

func (w *declaredWalker) operations() {
	before, after := w.pairOperations()
	services := map[string]bool{"": true}
	for _, op := range after {
		services[op.service] = true
	}
	for _, op := range before {
		for _, old := range op.contracts {
			if services[op.service] {
				w.answer(op, old)
				continue
			}
			w.current = pair{old: old}
			w.report(Difference{Aspect: withdrawn, Side: input, Family: "The service " + op.service})
		}
	}
	for _, op := range after {
		for _, current := range op.contracts {
			known := op.partner != nil && (op.partner.answer(current) != nil || current.ID.Operation == "" && op.partner.statuses[current.ID.Status] != nil)
			if !known && !w.mayLack(w.before) {
				w.current = pair{new: current}
				w.report(Difference{Aspect: added, Side: input, Change: finding.Change{New: w.after.Resolve(current.Root)}})
			}
		}
	}
}

// answer compares one old response. Where its media type is gone, a client gets the first that is left.
func (w *declaredWalker) answer(op *operation, old *schema.Contract) {
	w.current = pair{old: old}
	if op.partner != nil {
		w.current.new = cmp.Or(op.partner.answer(old), op.partner.statuses[old.ID.Status])
	}
	if w.before.PartlyRead && w.current.new != nil && old.Media == "" {
		w.current.new = op.partner.statuses[old.ID.Status] // that reading did not keep the media type
	}
	switch {
	case w.current.new == nil && w.mayLack(w.after):
	case op.partner == nil:
		w.report(Difference{Aspect: withdrawn, Side: input, Family: op.String()})
	case isUnread(old) || isUnread(w.current.new) || op.partner.isUnknown():
		w.Unread = append(w.Unread, old.ID)
		w.Missed = append(w.Missed, old.ID)
	case w.current.new == nil:
		w.report(Difference{Aspect: partWithdrawn, Side: input})
	default:
		if op.hasMoved() {
			w.report(Difference{Aspect: moved, Side: input, Family: "servers"})
		}
		w.contract(w.current)
	}
}

// hasMoved reports whether none of the operation's old URLs is left.
func (op *operation) hasMoved() bool {
	now := op.partner.under(op.partner.bases)
	return len(op.bases) > 0 && len(now) > 0 && !slices.ContainsFunc(op.under(op.bases), func(old string) bool {
		return slices.ContainsFunc(now, func(current string) bool { return route.Key(current) == route.Key(old) })
	})
}
