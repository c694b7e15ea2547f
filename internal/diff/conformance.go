package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
)

// inferredFormats are those that both a spec and inference know. A promise of any other cannot be checked.
var inferredFormats = []schema.Format{schema.Timestamp, schema.Date, schema.UUID, schema.IP}

// conformance holds responses against a spec, by treating what it promises as the samples seen before.
func (c *comparer) conformance() {
	spec := newCatalogue(c.before)
	var unmatched, undeclared []*schema.Contract
	for _, seen := range c.after.Sorted() {
		op := spec.find(seen.ID.Call)
		promise := promiseFor(op, seen)
		if op == nil {
			unmatched = append(unmatched, seen)
		} else if promise == nil || promise.Root == nil && seen.Root != nil {
			undeclared = append(undeclared, seen)
		}
		c.contract(c.promised(promise, seen))
	}
	// Nobody expects a recording to show all that a spec allows.
	c.found = slices.DeleteFunc(c.found, func(d Difference) bool { return d.Fact == Coverage })
	c.noteUnchecked("match no operation of the spec", unmatched)
	c.noteUnchecked("have a status or body that their operation does not describe", undeclared)
	if 2*len(unmatched) > len(c.after.Contracts) {
		for _, seen := range unmatched {
			c.current = pairing.Pair{New: seen}
			c.report(Difference{Fact: SpecMatch})
		}
	}
}

// promiseFor returns the response of an operation that describes what was seen, or nil. op may be nil.
func promiseFor(op *operation, seen *schema.Contract) *schema.Contract {
	if op == nil {
		return nil
	}
	promise := op.promise(seen.ID.Status)
	areXML := promise != nil && promise.XML && seen.XML
	if areXML && !slices.Equal(promise.Root.FieldNames(), seen.Root.FieldNames()) {
		return nil // another root element is the answer of another operation, which only its query tells apart
	}
	return promise
}

// promised pairs what was seen with what the spec promises of it, if anything.
func (c *comparer) promised(promise, seen *schema.Contract) answers {
	p := answers{Pair: pairing.Pair{New: seen}}
	if promise == nil {
		return p
	}
	if promise.XML && seen.XML {
		infer.ReadAs(c.before, promise.Root, seen.Root, 0)
	}
	root := c.expectation(promise.Root, cmp.Or(seen.Root, &schema.Node{}))
	if c.before.Kind == schema.GraphQL && seen.Root.Child(schema.Field("errors")) != nil {
		root.Loosen(schema.Path{schema.Field("data")}) // beside errors, any field may be null
	}
	p.Old = &schema.Contract{ID: promise.ID, Traits: seen.Traits, Root: root}
	p.Old.XML = promise.XML
	p.newSuccesses = seen.Responses().Values()
	if seen.ID.Status.Succeeded() {
		success := &schema.Contract{ID: promise.ID, Root: promise.Root, Traits: schema.Traits{XML: promise.XML}}
		if c.before.Kind == schema.Smithy {
			success.Opaque = schema.EmptyBody // which its protocols read as an output without members
		}
		p.oldSuccesses = []*schema.Contract{success}
	}
	return p
}

func (c *comparer) noteUnchecked(why string, contracts []*schema.Contract) {
	if len(contracts) == 0 {
		return
	}
	var names []string
	for _, contract := range contracts {
		names = append(names, contract.ID.String())
	}
	c.Notes = append(c.Notes, fmt.Sprintf("endpoints that %s were not checked (%d of %d): %s",
		why, len(names), len(c.after.Contracts), list(names)))
}

// expectation writes a declared node out as far as seen reaches, allowing whatever the spec does not forbid.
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
	n := expectedValue(promised, seen)
	n.Types |= c.before.Allows(use).Types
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
			member := c.expectation(values, field)
			member.Optional = true
			n.SetChild(schema.Field(name), member)
		}
	}
	return n
}

// expectedValue returns a node with the promised facts, and no children.
func expectedValue(promised, seen *schema.Node) *schema.Node {
	n := &schema.Node{}
	n.Types = promised.Types
	n.Optional = promised.Optional
	n.Width = promised.Width
	n.Format = promised.Format
	// A snapshot no longer knows the format of what it took for free text.
	canCheckFormat := slices.Contains(inferredFormats, n.Format) && seen.Seen != nil
	if n.Format != "" && !canCheckFormat {
		n.Format = schema.Text
	}
	n.EmptyArray = promised.MinItems == 0
	n.EmptyString = !n.Format.Specific() && (promised.Enum == nil || slices.Contains(promised.Enum, ""))
	if seen.Words() != nil {
		n.Enum = promised.Enum
	}
	return n
}
