package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

type originKey struct {
	site   ssa.Instruction
	cell   *cell
	mapper *wire.Mapper
	host   string
}

// decoder is what is known of the code that decodes a response.
type decoder struct {
	codecs                          model.Codec
	strict, assumed, takesEmptyBody bool
	// requests are the markers of the request that it answers.
	requests value
}

func (o *Origin) root() atom { return atom{kind: part, place: o.Root, typ: o.Root.Type} }

func (f *frame) origin(key originKey, t types.Type, d decoder) *Origin {
	origin := f.origins[key]
	if origin == nil {
		f.places++
		origin = &Origin{Pos: f.position(), Func: f.fn, Assumed: d.assumed, TakesEmptyBody: d.takesEmptyBody, frame: f}
		origin.Root = &Place{Origin: origin, Type: t, Mapper: key.mapper, Decoding: Decoding{Decoded: true, Strict: d.strict}, id: f.places}
		f.origins[key] = origin
		f.Origins = append(f.Origins, origin)
	}
	for _, a := range d.requests {
		if !slices.Contains(origin.request, a.text) {
			origin.request = append(origin.request, a.text)
		}
	}
	return origin
}

// fill decodes a fresh response into a variable.
func (f *frame) fill(site ssa.Instruction, d decoder, variable *cell) {
	for _, mapper := range f.mappers.Choose(d.codecs, variable.typ) {
		f.write(variable, value{f.origin(originKey{site: site, cell: variable, mapper: mapper}, variable.typ, d).root()})
	}
}

// decode goes by where the bytes came from: a response, a part of one, or the user.
func (f *frame) decode(site ssa.CallInstruction, known model.Model, source, target value) {
	d := decoder{codecs: known.Codec, strict: isStrict(f.program, site), takesEmptyBody: f.program.Can(f.fn, program.ExpectsNoContent)}
	given := f.reachable(source)
	variables := decodable(target)
	for _, a := range given.only(atom.tracked) {
		f.decodeAgain(a, d, variables, slices.Contains(source, a))
	}
	if given.anyTracked() || !given.has(body) && (given.has(configured) || given.has(text)) {
		return
	}
	d.requests = given.of(request)
	for _, variable := range variables {
		f.fill(site, d, variable)
	}
}

// decodeAgain decodes a part into variables of another type. whole says that it is all that is decoded.
func (f *frame) decodeAgain(a atom, d decoder, variables []*cell, whole bool) {
	key := childKey{same: true}
	switch {
	case a.kind == zeroIf:
		return // nothing is decoded, and the part itself comes on another way
	case len(variables) == 0 || !whole || a.kind != part && a.kind != encoded:
		f.use(a, anyChange, Use{Kind: Escape})
		return
	case a.kind == part && !wire.IsRaw(a.typ) && d.codecs != model.Mapstructure:
		f.use(a, anyChange, Use{Kind: Parse})
		key = childKey{step: schema.Embedded}
	}
	for _, variable := range variables {
		key.by = variable
		for _, again := range f.descend(a, key, variable.typ) {
			again.place.Mapper = f.mappers.Choose(d.codecs, variable.typ)[0]
			again.place.Decoding = Decoding{Decoded: true, Strict: d.strict}
			f.write(variable, value{again})
		}
	}
}

// decodable returns the variables that decoding into target fills.
func decodable(target value) (cells []*cell) {
	seen := map[*cell]bool{}
	for target = slices.Clone(target); len(target) > 0; target = target[1:] {
		switch a := target[0]; {
		case a.kind != pointer || a.cell.typ == nil || seen[a.cell]:
		case slices.ContainsFunc(a.cell.contents, func(held atom) bool { return held.kind == pointer && held.cell.typ != nil }) && wire.Natural(a.cell.typ) != schema.Array:
			// A pointer to a variable that already points somewhere decodes there.
			seen[a.cell] = true
			target = append(target, a.cell.contents...)
		case !a.cell.parameter:
			seen[a.cell] = true
			cells = append(cells, a.cell)
		}
	}
	return cells
}

// decodesArgument stops at an SDK's client: a call that is handed a variable as
// an interface to decode into. Nothing inside it bears on the provider.
func (f *frame) decodesArgument(c *invocation) bool {
	targets := f.program.Targets(c.site.Common())
	fetches := slices.ContainsFunc(targets, func(fn *ssa.Function) bool { return f.program.Can(fn, program.Fetches) })
	for i, operand := range c.operands() {
		if !types.IsInterface(operand.Type()) || !c.args[i].has(pointer) && !isZero(operand) {
			continue
		}
		s := f.sinkOfArgument(targets, i, len(c.args))
		others := f.reachable(slices.Concat(slices.Concat(c.args[:i], c.args[i+1:])...))
		isResponse := fetches || !others.anyTracked() && (others.has(body) || slices.ContainsFunc(targets, takesResponse) || f.program.Can(f.fn, program.Fetches) && !others.has(configured))
		if !isResponse || s.codecs == 0 && (!s.kept || !isUntouched(operand)) || isZero(operand) && f.decodesLater(c, targets, i) {
			continue
		}
		d := decoder{codecs: cmp.Or(s.codecs, ^model.Smithy), strict: s.strict, assumed: s.codecs == 0, requests: requestsIn(others)}
		d.takesEmptyBody = slices.ContainsFunc(targets, func(fn *ssa.Function) bool { return f.program.Can(fn, program.ExpectsNoContent) })
		for _, variable := range decodable(c.args[i]) {
			f.fill(c.site, d, variable)
		}
		f.useEach(others, Whole)
		c.merge(f, summary{})
		f.address(c, others, false)
		return true
	}
	return false
}

// decodesLater reports whether an argument after the given one is decoded into.
func (f *frame) decodesLater(c *invocation, targets []*ssa.Function, after int) bool {
	for i := after + 1; i < len(c.args); i++ {
		if c.args[i].has(pointer) && f.sinkOfArgument(targets, i, len(c.args)).codecs != 0 {
			return true
		}
	}
	return false
}

func (f *frame) sinkOfArgument(targets []*ssa.Function, i, count int) (s sink) {
	for _, fn := range targets {
		if f.program.Body(fn) && len(fn.Params) == count {
			s.add(f.sinks.of(fn.Params[i]))
		}
	}
	return s
}

// isUntouched reports whether v points to a new variable that nothing has been put in, and so cannot be a request.
func isUntouched(v ssa.Value) bool {
	boxed, ok := v.(*ssa.MakeInterface)
	if !ok {
		return false
	}
	fresh, ok := boxed.X.(*ssa.Alloc)
	return ok && wire.Natural(fresh.Type()).Has(schema.Object|schema.Array) && !isAssigned(fresh) &&
		!slices.ContainsFunc(*fresh.Referrers(), func(use ssa.Instruction) bool {
			field, isField := use.(*ssa.FieldAddr)
			return isField && slices.ContainsFunc(*field.Referrers(), isStore)
		})
}

// handedBack models the clients that keep what they decoded in their response
// object, from which `response.Result().(*T)` takes it.
func (f *frame) handedBack(assertion *ssa.TypeAssert) value {
	call, isCall := assertion.X.(*ssa.Call)
	target, isPointer := assertion.AssertedType.(*types.Pointer)
	if !isCall || !isPointer || !f.program.Body(call.Call.StaticCallee()) || !takesResponse(call.Call.StaticCallee()) || !wire.Natural(target).Has(schema.Object|schema.Array) {
		return nil
	}
	var earlier value
	for key := range f.origins {
		if key.cell != nil && key.site != ssa.Instruction(assertion) && types.Identical(key.cell.typ, target.Elem()) {
			earlier = append(earlier, atom{kind: pointer, cell: key.cell})
		}
	}
	if len(earlier) > 0 {
		return earlier
	}
	result := f.allocate(assertion, target.Elem())
	f.fill(assertion, decoder{codecs: model.JSON, assumed: true, requests: f.get(call).of(request)}, result.cell)
	return value{result}
}
