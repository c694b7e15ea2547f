package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
)

// apply interprets a call by its model, instead of entering it.
func (f *frame) apply(known model.Model, c *invocation) {
	c.merge(f, summary{})
	f.callBack(known, c)
	given := f.reachable(c.all().only(func(a atom) bool { return a.kind != closure }))
	switch known.Effect {
	case model.Logs, model.MakesError, model.RejectsUnknownKeys, model.Waits:
	case model.Exits:
		f.abort()
	case model.Sets, model.BuildsSet:
		f.useEach(given, Set)
		c.give(f, value{{kind: configured}})
	case model.Converts:
		f.convertByReflection(given)
	case model.Configures:
		f.output(given)
		c.give(f, value{{kind: configured}})
	case model.Sends:
		f.useEach(given, Whole)
		f.address(c, given.only(func(a atom) bool { return a.kind != configured }), false)
	case model.Fetches:
		f.useEach(given, Whole)
		c.give(f, append(requestsIn(given), atom{kind: body}))
	case model.Operates:
		f.useEach(given, Whole)
		if len(c.results) > 1 {
			c.results[0] = value{f.operation(c, c.resultType(0))}
		}
	case model.GetsRawValue, model.TestsNull, model.GetsAttribute:
		f.applyToRawValue(known.Effect, c)
	case model.Unmodelled:
		f.escape(given)
		f.address(c, given, false)
	default:
		if !f.applyToBytes(known, c, given) {
			f.applyToText(known.Effect, c, given)
		}
	}
}

// give adds atoms to every result that is no error.
func (c *invocation) give(f *frame, v value) {
	for i := range c.results {
		if !isError(c.resultType(i)) && !isBasic(c.resultType(i), types.IsBoolean) {
			f.join(&c.results[i], v...)
		}
	}
}

func (f *frame) convertByReflection(given value) {
	for _, a := range given.only(atom.tracked) {
		if t := a.typ; t != nil && holdsStruct(t) {
			f.use(a, anyChange, Use{Kind: Escape})
		} else {
			f.use(a, anyChange, Use{Kind: Set})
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

func (f *frame) operation(c *invocation, output types.Type) atom {
	name := value{{kind: request, text: model.OperationOf(program.CalledFunc(c.site.Common()))}}
	key := originKey{site: c.site, mapper: f.mappers.Choose(model.Smithy, output)[0]}
	origin := f.origin(key, output, decoder{requests: name, takesEmptyBody: true})
	origin.IsOperation = true
	return f.knowing(origin.root(), nonNil)
}

func (f *frame) applyToBytes(known model.Model, c *invocation, given value) bool {
	switch last := len(c.args) - 1; known.Effect {
	case model.Wraps:
		c.give(f, slices.Concat(c.all(), given.markers()))
	case model.CopiesInto:
		for _, a := range c.args[0].of(pointer) {
			f.write(a.cell, f.reachable(slices.Concat(c.args[1:]...)).markers())
		}
		f.escape(slices.Concat(c.args[1:]...))
	case model.Decodes:
		f.decode(c.site, known, slices.Concat(c.args[:last]...), c.args[last])
	case model.DecodesAsConfigured:
		f.decode(c.site, known, c.args[last], configuredTarget(c.args[0]))
	case model.Encodes:
		f.encode(c, given)
	case model.Queries:
		c.results[0] = f.query(c.args[0], c.args[last])
	default:
		return false
	}
	return true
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
func (f *frame) encode(c *invocation, given value) {
	whole := c.args[len(c.args)-1]
	if len(c.args) > 2 {
		whole = c.args[0] // before the prefix and indent
	}
	for _, a := range whole.of(pointer, record) {
		whole = slices.Concat(whole, a.cell.contents)
	}
	c.give(f, whole.of(part).as(encoded))
	for _, a := range given.only(func(a atom) bool { return a.tracked() && !slices.Contains(whole, a) }) {
		f.use(a, anyChange, Use{Kind: Whole})
		c.give(f, value{a.as(derived)})
	}
	if given.has(body) {
		c.give(f, given.markers())
	} else if !given.anyTracked() {
		c.give(f, value{{kind: configured}})
	}
}

// query models a JSONPath library, which fails on a missing key and passes a null on.
func (f *frame) query(expression, document value) (found value) {
	known, complete := knownKeys(expression)
	for _, spelled := range known {
		path, err := schema.ParsePath(strings.TrimSuffix(spelled, "[*]"))
		complete = complete && err == nil && !path.HasWildcard()
		if !complete {
			break
		}
		for _, a := range document.of(part) {
			parts := value{a}
			for i := 0; i < len(path) && len(parts) > 0; i++ {
				parts = f.descend(f.knowing(parts[0], nonNil|typed), childKey{step: path[i]}, types.NewInterfaceType(nil, nil))
			}
			for _, leaf := range parts {
				found = append(found, f.knowing(leaf, present))
			}
		}
	}
	if !complete || document.has(pointer) {
		f.escape(document)
	}
	return found
}

// applyToRawValue models the raw configuration, plan and state.
func (f *frame) applyToRawValue(effect model.Effect, c *invocation) {
	raw := c.all().only(func(a atom) bool { return a.kind == part && a.place.Origin.Host != "" })
	switch {
	case effect == model.GetsRawValue && len(c.results) == 1:
		// All calls of one getter in a function are the same value, so that a test of one guards the next.
		_, name := program.Callee(c.site.Common())
		origin := f.origin(originKey{host: name, mapper: f.mappers[0]}, c.resultType(0), decoder{})
		origin.Host, c.results[0] = name, value{origin.root()}
	case effect == model.TestsNull:
		c.implies = map[bool]situation{false: nilTest(raw, false)}
	default:
		for _, a := range raw {
			f.use(a, gone, Use{Kind: Deref})
		}
		c.give(f, value{{kind: configured}})
	}
}

// callBack runs the functions that a library is given: a retry loop's, a
// waiter's Refresh, a pager's, or a set's hash. Only a waiter returns what its function did.
func (f *frame) callBack(known model.Model, c *invocation) {
	functions := c.all().of(closure)
	items := value(nil)
	switch known.Effect {
	case model.Waits:
		functions = f.reachable(c.args[0]).of(closure)
	case model.BuildsSet:
		items = f.elements(c.args[1], c.site)
	default:
	}
	for _, function := range functions {
		if !f.program.Body(function.fn) {
			f.hash(function.fn, items)
			continue
		}
		inner := &invocation{site: c.site, args: make([]value, len(function.fn.Params)), results: make([]value, function.fn.Signature.Results().Len())}
		inner.signature = function.fn.Signature
		if len(inner.args) > 0 && known.Effect == model.Operates && strings.HasSuffix(function.fn.Params[0].Type().String(), "Output") {
			inner.args[0] = value{f.operation(c, function.fn.Params[0].Type())}
		} else if len(inner.args) == 1 {
			inner.args[0] = items
		}
		f.invoke(inner, target{fn: function.fn, captured: function.cell}, inner.args)
		if known.Effect == model.Waits && len(inner.results) > 0 {
			// A waiter takes a nil result for not found, and goes on or fails.
			f.join(&c.results[0], inner.results[0].only(func(a atom) bool { return a.kind != zeroIf })...)
			f.useEach(slices.Concat(inner.results[1:]...), Read)
		} else {
			f.output(slices.Concat(inner.results...))
		}
	}
}

// hash models the plugin SDK's hash functions, which assert their element's type.
func (f *frame) hash(fn *ssa.Function, items value) {
	asserted := model.HashedType(fn.Name())
	for _, a := range items {
		if asserted == nil {
			f.output(value{a})
		} else if a.kind == part && types.IsInterface(a.typ) {
			f.use(a, gone|finding.Retyped, Use{Kind: Assert, Asserted: asserted, Argument: Argument{InCall: true}})
		}
	}
}
