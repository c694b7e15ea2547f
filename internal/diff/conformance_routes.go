package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
)

// SpecRoutes returns a spec's URL templates, by which to read its responses.
func SpecRoutes(spec *schema.Set) []string {
	var routes []string
	for _, op := range newCatalogue(spec).operations {
		bases := slices.Concat([]string{""}, spec.BasePaths, op.bases)
		routes = append(routes, op.under(slices.Compact(bases))...)
	}
	return routes
}

// catalogue finds a spec's operations by the ends of their routes, since what comes before is the server's base path.
type catalogue struct {
	operations []*operation
	backwards  route.Tree
	// named has those that traffic tells by their name, whatever their URL.
	named map[string][]*operation
}

func newCatalogue(spec *schema.Set) *catalogue {
	// An endpoint does not keep the query that tells some operations apart.
	needsQuery := func(op *operation) bool { return strings.Contains(op.Route, "?") }
	c := &catalogue{operations: slices.DeleteFunc(operationsOf(spec), needsQuery), named: map[string][]*operation{}}
	for i, op := range c.operations {
		if op.Operation != "" {
			c.named[op.Operation] = append(c.named[op.Operation], op)
		} else {
			c.backwards.Add(backwards(op.Call), i)
		}
	}
	return c
}

func backwards(call schema.Call) []string {
	segments := append(route.Split(call.Route), call.Method)
	slices.Reverse(segments)
	return segments
}

// fit says how closely an operation's route describes a call's.
type fit struct{ segments, literals int }

func (f fit) compare(other fit) int {
	return cmp.Or(cmp.Compare(f.segments, other.segments), cmp.Compare(f.literals, other.literals))
}

// find picks the longest operation that ends the call's route, and of those the one with the most
// literal segments. It is nil if there is none, or one in each of several services.
func (c *catalogue) find(call schema.Call) *operation {
	if named := c.named[call.Operation]; len(named) == 1 {
		return named[0]
	}
	segments := route.Split(call.Route)
	var best *operation
	bestFit := fit{segments: -1}
	isAmbiguous := false
	for _, i := range c.backwards.Prefixes(backwards(call)) {
		op := c.operations[i]
		own := route.Split(op.Route)
		base := segments[:len(segments)-len(own)]
		opFit := fit{segments: len(own)}
		opFit.literals = len(slices.DeleteFunc(own, schema.IsParameter))
		// A base path holds no id, and a route of nothing but parameters would end any other.
		if slices.Contains(base, "{id}") || opFit.literals == 0 && len(base) > 0 {
			continue
		}
		switch order := opFit.compare(bestFit); {
		case order > 0:
			best = op
			bestFit = opFit
			isAmbiguous = false
		case order == 0 && op.service != best.service:
			isAmbiguous = true
		}
	}
	if isAmbiguous {
		return nil
	}
	return best
}

// promise returns the declared response that covers a status, or nil.
func (op *operation) promise(status schema.Status) *schema.Contract {
	if listed := cmp.Or(op.statuses[status], op.statuses[status.Class()]); listed != nil {
		return listed
	}
	// Beside other statuses, "default" nearly always describes errors.
	if status.Succeeded() && len(op.statuses) > 1 {
		return nil
	}
	return op.statuses[schema.DefaultStatus]
}
