package source

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/program"
)

// isOfResponse is false for the parts of a model that no code decodes: requests, and GraphQL types apart from any
// query.
func isOfResponse(c finding.Change) bool {
	return c.Contract.Sort != schema.RequestSort && c.Contract.Sort != schema.TypeSort
}

// operationName returns what generated SDKs call the operation that a change is in, if its model says.
func operationName(c finding.Change) string {
	if contract := cmp.Or(c.OldContract, c.NewContract); contract != nil {
		return contract.Name
	}
	return ""
}

// mayBeUncalled reports whether a change is to a model's operation that the source could be shown not to call.
func mayBeUncalled(c finding.Change) bool { return operationName(c) != "" || hasRoute(c) }

// hasRoute reports whether a change is to a model's operation that is known by its URL.
func hasRoute(c finding.Change) bool {
	if c.Model == nil || !c.Contract.IsEndpoint() {
		return false
	}
	return c.Model.Kind.OperationOf(c.Contract) == "" && operationName(c) == ""
}

// uncalledRoutes says of each changed route of a model whether the provider is shown never to call it.
func uncalledRoutes(ctx context.Context, w *program.Workspace, questions []Question) map[string]bool {
	uncalled := map[string]bool{}
	for _, q := range questions {
		for _, change := range q.Changes {
			if hasRoute(change) {
				uncalled[change.Contract.Route] = false
			}
		}
	}
	var routes []string
	var calls []program.Call
	for _, route := range slices.Sorted(maps.Keys(uncalled)) {
		if named := bind.Calls(schema.ID{Call: schema.Call{Route: route}}, &schema.Node{}); len(named) > 0 {
			routes = append(routes, route)
			calls = append(calls, named[0])
		}
	}
	for i, is := range w.UncalledRoutes(ctx, calls) {
		uncalled[routes[i]] = is
	}
	return uncalled
}

// withoutUncalled drops from each question the changes to operations that the provider is shown never to call.
func withoutUncalled(ctx context.Context, w *program.Workspace, questions []Question) []Question {
	operationOf := func(c finding.Change) program.Operation {
		return program.Operation{Service: c.Contract.Service, Name: operationName(c)}
	}
	operations := map[program.Operation]bool{}
	for _, q := range questions {
		for _, change := range q.Changes {
			if operationName(change) != "" {
				operations[operationOf(change)] = true
			}
		}
	}
	uncalled := w.Uncalled(ctx, slices.Collect(maps.Keys(operations)))
	routes := uncalledRoutes(ctx, w, questions)
	called := slices.Clone(questions)
	for i, q := range called {
		called[i].Changes = slices.DeleteFunc(slices.Clone(q.Changes), func(c finding.Change) bool {
			return uncalled[operationOf(c)] || hasRoute(c) && routes[c.Contract.Route]
		})
	}
	return called
}

// withoutCode answers a question that needs no analysis; ok is false for any other.
func withoutCode(q Question) (verdict finding.Verdict, ok bool) {
	switch {
	case len(q.Changes) == 0:
		return finding.Verdict{Impact: finding.Unread}, true
	case q.Event == 0:
		return verdict, true // the operation may be called, and the rule says all there is
	case !slices.ContainsFunc(q.Changes, isOfResponse):
		return finding.Verdict{Impact: finding.Unknown, Doubt: finding.SentDoubt}, true
	}
	return verdict, false
}
