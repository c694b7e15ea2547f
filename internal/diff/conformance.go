package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
)

// operation is the contracts that a spec has for one method and route.
type operation struct {
	method   string
	segments []string
	statuses map[schema.Status]*schema.Contract
}

// SpecRoutes returns a spec's URL templates, by which to read its responses.
func SpecRoutes(spec *schema.Set) []string {
	var routes []string
	for _, op := range operations(spec) {
		for _, base := range append([]string{""}, spec.BasePaths...) {
			routes = append(routes, base+"/"+strings.Join(op.segments, "/"))
		}
	}
	return routes
}

func operations(spec *schema.Set) []*operation {
	var all []*operation
	byCall := map[schema.Call]*operation{}
	for _, contract := range spec.Sorted() {
		call := contract.ID.Call
		if byCall[call] == nil {
			byCall[call] = &operation{call.Method, route.Split(call.Route), map[schema.Status]*schema.Contract{}}
			all = append(all, byCall[call])
		}
		byCall[call].statuses[contract.ID.Status] = contract
	}
	return all
}

// conformance holds responses against the spec, by treating what it promises
// as the samples seen before.
func (c *comparer) conformance() {
	all := operations(c.before)
	for _, seen := range c.after.Sorted() {
		p := pair{new: seen}
		if promised := promiseFor(all, seen.ID); promised != nil {
			p.old = &schema.Contract{ID: promised.ID, Traits: seen.Traits, Root: c.expectation(promised.Root, cmp.Or(seen.Root, &schema.Node{}))}
			if p.old.XML, p.responses = false, seen.Responses().Values(); seen.ID.Status.Succeeded() {
				p.successes = []*schema.Contract{{ID: promised.ID, Root: promised.Root}}
			}
		}
		c.contract(p)
	}
	c.changes = slices.DeleteFunc(c.changes, func(change Change) bool { return change.Aspect == unobserved })
}

// promiseFor picks the operation with the most literal segments that ends the
// endpoint's route. What comes before it is the server's base path.
func promiseFor(all []*operation, endpoint schema.ID) *schema.Contract {
	segments := route.Split(endpoint.Route)
	best, bestScore := &operation{}, -1
	for _, op := range all {
		base := len(segments) - len(op.segments)
		if op.method != endpoint.Method || base < 0 {
			continue
		}
		literals := 0
		fits := slices.EqualFunc(op.segments, segments[base:], func(declared, seen string) bool {
			if declared == seen && !schema.IsParameter(declared) {
				literals++
			}
			return declared == seen || schema.IsParameter(declared)
		})
		belowAnother := slices.ContainsFunc(segments[:base], func(segment string) bool { return segment == "{id}" })
		if score := len(op.segments)*100 + literals; fits && !belowAnother && (literals > 0 || base == 0) && score > bestScore {
			best, bestScore = op, score
		}
	}
	return cmp.Or(best.statuses[endpoint.Status], best.statuses[endpoint.Status.Class()], defaultFor(best, endpoint))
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
	// A snapshot no longer knows the format of what it took for free text.
	if n.Format != "" && (!slices.Contains(inferredFormats, n.Format) || seen.Seen == nil) {
		n.Format = schema.Text
	}
	n.EmptyArray, n.EmptyString = promised.MinItems == 0, !n.Format.Specific() && (promised.Enum == nil || slices.Contains(promised.Enum, ""))
	if seen.Words() != nil {
		n.Enum = promised.Enum
	}
	n.Elem, n.Values = c.expectation(promised.Elem, seen.Elem), c.expectation(promised.Values, seen.Values)
	if seen.IsMap() {
		return n // its keys are no longer known
	}
	for name, field := range promised.Fields {
		if !schema.IsData(name) {
			n.SetChild(schema.Field(name), c.expectation(field, seen.Fields[name]))
		}
	}
	for name, field := range seen.Fields {
		if n.Fields[name] == nil && promised.Values != nil {
			n.SetChild(schema.Field(name), withAbsence(c.expectation(promised.Values, field)))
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
