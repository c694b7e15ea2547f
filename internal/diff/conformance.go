package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic/route"
)

// SpecRoutes returns a spec's URL templates, by which to read its responses.
func SpecRoutes(spec *schema.Set) []string {
	var routes []string
	for _, op := range newCatalogue(spec).operations {
		routes = append(routes, op.under(slices.Compact(slices.Concat([]string{""}, spec.BasePaths, op.bases)))...)
	}
	return routes
}

// catalogue finds a spec's operations by the ends of their routes, since what
// comes before is the server's base path.
type catalogue struct {
	operations []*operation
	backwards  route.Tree
	// named has those that traffic tells by their name, whatever their URL.
	named map[string][]*operation
}

func newCatalogue(spec *schema.Set) *catalogue {
	// An endpoint does not keep the query that tells some operations apart.
	c := &catalogue{operations: slices.DeleteFunc(operations(spec), func(op *operation) bool { return strings.Contains(op.Route, "?") })}
	c.named = map[string][]*operation{}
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

// find picks the longest operation that ends the call's route, and of those
// the one with the most literal segments. It is nil if there is none, or one in each of several services.
func (c *catalogue) find(call schema.Call) *operation {
	if named := c.named[call.Operation]; len(named) == 1 {
		return named[0]
	}
	segments := route.Split(call.Route)
	var best *operation
	bestScore := -1
	ambiguous := false
	for _, i := range c.backwards.Prefixes(backwards(call)) {
		declared := route.Split(c.operations[i].Route)
		base := segments[:len(segments)-len(declared)]
		score := len(declared) * 100
		literals := len(slices.DeleteFunc(declared, schema.IsParameter))
		score += literals
		switch {
		case slices.Contains(base, "{id}") || literals == 0 && len(base) > 0:
		case score > bestScore:
			best = c.operations[i]
			bestScore = score
			ambiguous = false
		case score == bestScore && c.operations[i].service != best.service:
			ambiguous = true
		}
	}
	if ambiguous {
		return nil
	}
	return best
}

// conformance holds responses against the spec, by treating what it promises
// as the samples seen before.
func (c *comparer) conformance() {
	spec := newCatalogue(c.before)
	var strangers, undeclared []*schema.Contract
	for _, seen := range c.after.Sorted() {
		op := spec.find(seen.ID.Call)
		promise := op.promise(seen.ID)
		if promise != nil && promise.XML && seen.XML && !slices.Equal(promise.Root.FieldNames(), seen.Root.FieldNames()) {
			promise = nil // the answer of another operation, which only its query tells apart
		}
		if op == nil {
			strangers = append(strangers, seen)
		} else if promise == nil || promise.Root == nil && seen.Root != nil {
			undeclared = append(undeclared, seen)
		}
		c.contract(c.promised(promise, seen))
	}
	c.changes = slices.DeleteFunc(c.changes, func(change Difference) bool { return change.Aspect == unobserved })
	c.noteUnchecked("match no operation of the spec", strangers)
	c.noteUnchecked("have a status or body that their operation does not describe", undeclared)
	if 2*len(strangers) > len(c.after.Contracts) {
		for _, seen := range strangers {
			c.current = pair{new: seen}
			c.report(Difference{Aspect: unmatched})
		}
	}
}

// promised pairs what was seen with what the spec promises of it, if anything.
func (c *comparer) promised(promise, seen *schema.Contract) pair {
	p := pair{new: seen}
	if promise == nil {
		return p
	}
	if promise.XML && seen.XML {
		infer.ReadAs(c.before, promise.Root, seen.Root, 0)
	}
	p.old = &schema.Contract{ID: promise.ID, Traits: seen.Traits, Root: c.expectation(promise.Root, cmp.Or(seen.Root, &schema.Node{}))}
	if c.before.Kind == schema.GraphQL && seen.Root.Child(schema.Field("errors")) != nil {
		p.old.Root.Loosen(schema.Path{schema.Field("data")})
	}
	traits := schema.Traits{XML: promise.XML}
	if c.before.Kind == schema.Smithy {
		traits.Opaque = schema.EmptyBody // which its protocols read as an output without members
	}
	p.old.XML = promise.XML
	p.responses = seen.Responses().Values()
	if seen.ID.Status.Succeeded() {
		p.successes = []*schema.Contract{{ID: promise.ID, Root: promise.Root, Traits: traits}}
	}
	return p
}

func (c *comparer) noteUnchecked(why string, contracts []*schema.Contract) {
	var names []string
	for _, contract := range contracts {
		names = append(names, contract.ID.String())
	}
	if len(names) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("endpoints that %s were not checked (%d of %d): %s", why, len(names), len(c.after.Contracts), list(names)))
	}
}

// promise returns the response that covers an endpoint's status, or nil. op may be nil.
func (op *operation) promise(endpoint schema.ID) *schema.Contract {
	if op == nil {
		return nil
	}
	return cmp.Or(op.statuses[endpoint.Status], op.statuses[endpoint.Status.Class()], defaultFor(op, endpoint))
}

// defaultFor keeps "default", which nearly always describes errors, away from
// a success that the spec lists under another status.
func defaultFor(op *operation, endpoint schema.ID) *schema.Contract {
	if endpoint.Status.Succeeded() && len(op.statuses) > 1 {
		return nil
	}
	return op.statuses[schema.DefaultStatus]
}

var inferredFormats = []schema.Format{schema.Timestamp, schema.Date, schema.UUID, schema.IP}

// expectation writes a declared node out as far as seen reaches, allowing
// whatever the spec does not forbid.
func (c *comparer) expectation(use, seen *schema.Node) *schema.Node {
	promised := c.before.Resolve(use)
	if promised == nil || seen == nil {
		return promised
	}
	if promised.Types == 0 || promised.Types.IsAny() {
		anything := seen.Clone()
		anything.Optional = promised.Optional
		return anything
	}
	n := &schema.Node{Facts: schema.Facts{Types: promised.Types, Optional: promised.Optional, Width: promised.Width, Format: promised.Format}}
	n.Types |= c.before.Allows(use).Types
	// A snapshot no longer knows the format of what it took for free text.
	if n.Format != "" && (!slices.Contains(inferredFormats, n.Format) || seen.Seen == nil) {
		n.Format = schema.Text
	}
	n.EmptyArray, n.EmptyString = promised.MinItems == 0, !n.Format.Specific() && (promised.Enum == nil || slices.Contains(promised.Enum, ""))
	if seen.Words() != nil {
		n.Enum = promised.Enum
	}
	values := promised.Values
	if values != nil && values.Partial {
		values = nil // a key that fits no pattern may hold anything
	}
	n.Elem = c.expectation(promised.Elem, seen.Elem)
	n.Values = c.expectation(values, seen.Values)
	if seen.IsMap() {
		return n // its keys are no longer known
	}
	for name, field := range promised.Fields {
		if !naming.IsData(name) {
			n.SetChild(schema.Field(name), c.expectation(field, seen.Fields[name]))
		}
	}
	for name, field := range seen.Fields {
		if n.Fields[name] == nil && values != nil {
			n.SetChild(schema.Field(name), withAbsence(c.expectation(values, field)))
		}
	}
	return n
}

func allIn(tally *schema.Tally, format schema.Format) bool {
	others, _ := tally.OtherThan(format)
	return others == 0
}

func withAbsence(n *schema.Node) *schema.Node {
	n.Optional = true
	return n
}
