package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
)

// library interprets a call by its row in package model, instead of entering it.
type library struct {
	*scope
	uses       *recorder
	parts      *partTree
	values     *valueTable
	containers *containers
	responses  *responses
	// calls runs the functions that a library is given.
	calls *calls
}

// apply interprets a call that has the given model.
func (l *library) apply(known model.Model, c *invocation) {
	c.mergeOpaque()
	l.callBack(known, c)
	given := l.heap.reachable(c.all().without(closure))
	switch known.Effect {
	case model.Logs, model.MakesError, model.RejectsUnknownKeys, model.Waits:
	case model.Exits:
		l.uses.abort()
	case model.Sets, model.BuildsSet:
		l.uses.useEach(given, Set)
		c.give(value{{kind: configured}})
	case model.Converts:
		l.convertByReflection(given)
	case model.Configures:
		l.uses.output(given)
		c.give(value{{kind: configured}})
	case model.Sends:
		l.uses.useEach(given, Whole)
		c.address(given.without(configured))
	case model.Fetches:
		l.uses.useEach(given, Whole)
		c.give(append(requestsIn(given), atom{kind: body}))
	case model.Operates:
		l.uses.useEach(given, Whole)
		if len(c.results) > 1 {
			c.results[0] = value{l.responses.operation(c, c.resultType(0))}
		}
	case model.GetsRawValue, model.TestsNull, model.GetsAttribute:
		l.applyToRawValue(known.Effect, c)
	case model.Wraps, model.CopiesInto, model.Decodes, model.DecodesAsConfigured, model.Encodes, model.Queries:
		l.applyToBytes(known, c, given)
	case model.Unmodelled:
		l.uses.escape(given)
		c.address(given)
	default:
		l.applyToText(known.Effect, c, given)
	}
}

// convertByReflection lets a struct escape, since reflection hides what becomes of its fields.
func (l *library) convertByReflection(given value) {
	for _, a := range given.only(atom.tracked) {
		if a.typ != nil && holdsStruct(a.typ) {
			l.uses.useAs(a, Escape)
		} else {
			l.uses.useAs(a, Set)
		}
	}
}

func holdsStruct(t types.Type) bool {
	for range maxDepth {
		container, ok := t.Underlying().(interface{ Elem() types.Type })
		if !ok {
			break
		}
		t = container.Elem()
	}
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct
}

// applyToBytes interprets the functions that read, decode or encode a body.
func (l *library) applyToBytes(known model.Model, c *invocation, given value) {
	last := len(c.args) - 1
	switch known.Effect {
	case model.Wraps:
		c.give(slices.Concat(c.all(), given.markers()))
	case model.CopiesInto:
		copied := slices.Concat(c.args[1:]...)
		for _, a := range c.args[0].of(pointer) {
			l.values.write(a.cell, l.heap.reachable(copied).markers())
		}
		l.uses.escape(copied)
	case model.Decodes:
		l.responses.decode(c.site, known, slices.Concat(c.args[:last]...), c.args[last])
	case model.DecodesAsConfigured:
		l.responses.decode(c.site, known, c.args[last], configuredTarget(c.args[0]))
	case model.Encodes:
		l.encode(c, given)
	case model.Queries:
		c.results[0] = l.parts.query(c.args[0], c.args[last])
	default:
	}
}

// configuredTarget returns what a decoder's configuration says to decode into.
func configuredTarget(config value) (target value) {
	for _, a := range config.of(pointer) {
		for i, field := range a.cell.fields {
			if field != nil && model.CodecFilling(a.cell.typ.Underlying().(*types.Struct).Field(i)) != 0 {
				target = append(target, field.load()...)
			}
		}
	}
	return target
}

// encode keeps a part that is marshalled whole. Of one inside something else, only that it matters is kept.
func (l *library) encode(c *invocation, given value) {
	whole := c.args[len(c.args)-1]
	if len(c.args) > 2 {
		whole = c.args[0] // before the prefix and indent
	}
	for _, a := range whole.of(pointer, record) {
		whole = slices.Concat(whole, a.cell.contents)
	}
	c.give(whole.of(part).as(encoded))
	for _, a := range given.only(func(a atom) bool { return a.tracked() && !slices.Contains(whole, a) }) {
		l.uses.useAs(a, Whole)
		c.give(value{a.as(derived)})
	}
	if given.has(body) {
		c.give(given.markers())
	} else if !given.anyTracked() {
		c.give(value{{kind: configured}})
	}
}

// applyToRawValue models the raw configuration, plan and state.
func (l *library) applyToRawValue(effect model.Effect, c *invocation) {
	raw := c.all().only(func(a atom) bool { return a.kind == part && a.place.Origin.Host != "" })
	switch {
	case effect == model.GetsRawValue && len(c.results) == 1:
		// All calls of one getter in a function are the same value, so that a test of one guards the next.
		_, name := ssaform.Callee(c.site.Common())
		origin := l.responses.origin(originKey{host: name, mapper: l.mappers[0]}, c.resultType(0), decoderFacts{})
		origin.Host = name
		c.results[0] = value{origin.root()}
	case effect == model.TestsNull:
		c.implies = map[bool]situation{false: passing(raw, nonNil)}
	default:
		for _, a := range raw {
			l.uses.use(a, gone, Use{Kind: Deref})
		}
		c.give(value{{kind: configured}})
	}
}

// callBack runs the functions that a library is given: a retry loop's, a
// waiter's Refresh, a pager's, or a set's hash. Only a waiter returns what its function did.
func (l *library) callBack(known model.Model, c *invocation) {
	functions := c.all().of(closure)
	var items value
	switch known.Effect {
	case model.Waits:
		functions = l.heap.reachable(c.args[0]).of(closure)
	case model.BuildsSet:
		items = l.containers.elements(c.args[1], c.site)
	default:
	}
	for _, function := range functions {
		if !l.program.Body(function.fn) {
			l.hash(function.fn, items)
			continue
		}
		inner := newInvocation(l.values, c.site, function.fn.Signature)
		inner.args = l.callbackArguments(known, c, function.fn, items)
		l.calls.invoke(inner, target{fn: function.fn, captured: function.cell}, inner.args)
		if known.Effect == model.Waits && len(inner.results) > 0 {
			// A waiter takes a nil result for not found, and goes on or fails.
			l.values.join(&c.results[0], inner.results[0].without(zeroIf)...)
			l.uses.useEach(slices.Concat(inner.results[1:]...), Read)
		} else {
			l.uses.output(slices.Concat(inner.results...))
		}
	}
}

// callbackArguments gives a pager's function the operation's output, and a hash function the items of its set.
func (l *library) callbackArguments(known model.Model, c *invocation, fn *ssa.Function, items value) []value {
	args := make([]value, len(fn.Params))
	if len(args) > 0 && known.Effect == model.Operates && strings.HasSuffix(fn.Params[0].Type().String(), "Output") {
		args[0] = value{l.responses.operation(c, fn.Params[0].Type())}
	} else if len(args) == 1 {
		args[0] = items
	}
	return args
}

// hash models the plugin SDK's hash functions, which assert their element's type.
func (l *library) hash(fn *ssa.Function, items value) {
	asserted := model.HashedType(fn.Name())
	for _, a := range items {
		if asserted == nil {
			l.uses.output(value{a})
		} else if a.kind == part && types.IsInterface(a.typ) {
			l.uses.use(a, gone|finding.Retyped, Use{Kind: Assert, Asserted: asserted, Argument: Argument{InCall: true}})
		}
	}
}
