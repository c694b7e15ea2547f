package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow/sink"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// responses makes an Origin wherever a frame decodes a response, and tells it which request that answers.
type responses struct {
	*scope
	uses   *recorder
	parts  *partTree
	values *valueTable

	origins map[originKey]*Origin
}

type originKey struct {
	site   ssa.Instruction
	cell   *cell
	mapper *wire.Mapper
	host   string
}

// decoderFacts is what is known of the code that decodes a response.
type decoderFacts struct {
	codecs                          model.Codec
	strict, assumed, takesEmptyBody bool
	// requests are the markers of the request that it answers.
	requests value
}

func (o *Origin) root() atom { return atom{kind: part, place: o.Root, typ: o.Root.Type} }

// origin returns the one Origin of a key, and adds to what is known of its request.
func (rs *responses) origin(key originKey, t types.Type, d decoderFacts) *Origin {
	origin := rs.origins[key]
	if origin == nil {
		origin = &Origin{
			Pos: rs.uses.position(), Func: rs.fn, Assumed: d.assumed, TakesEmptyBody: d.takesEmptyBody, frame: rs.frame,
		}
		origin.Root = &Place{Origin: origin, Type: t, Mapper: key.mapper, id: rs.nextPlaceID()}
		origin.Root.Decoding = Decoding{Decoded: true, Strict: d.strict}
		rs.origins[key] = origin
		rs.found.Origins = append(rs.found.Origins, origin)
	}
	for _, a := range d.requests {
		if !slices.Contains(origin.request, a.text) {
			origin.request = append(origin.request, a.text)
		}
	}
	return origin
}

// fill decodes a fresh response into a variable.
func (rs *responses) fill(site ssa.Instruction, d decoderFacts, variable *cell) {
	for _, mapper := range rs.mappers.Choose(d.codecs, variable.typ) {
		origin := rs.origin(originKey{site: site, cell: variable, mapper: mapper}, variable.typ, d)
		rs.values.write(variable, value{origin.root()})
	}
}

// decode goes by where the bytes came from: a response, a part of one, or the user.
func (rs *responses) decode(site ssa.CallInstruction, known model.Model, source, target value) {
	d := decoderFacts{
		codecs:         known.Codec,
		strict:         sink.IsStrict(rs.program, site),
		takesEmptyBody: rs.program.Can(rs.fn, program.ExpectsNoContent),
	}
	given := rs.heap.reachable(source)
	variables := decodable(target)
	for _, a := range given.only(atom.tracked) {
		isWholeInput := slices.Contains(source, a) && (a.kind == part || a.kind == encoded)
		switch {
		case a.kind == zeroIf: // nothing is decoded, and the part itself comes on another way
		case isWholeInput && len(variables) > 0:
			rs.decodeAgain(a, d, variables)
		default:
			rs.uses.useAs(a, Escape)
		}
	}
	isFromUser := !given.has(body) && (given.has(configured) || given.has(text))
	if given.anyTracked() || isFromUser {
		return
	}
	d.requests = given.of(request)
	for _, variable := range variables {
		rs.fill(site, d, variable)
	}
}

// decodeAgain decodes a part into variables of another type.
func (rs *responses) decodeAgain(a atom, d decoderFacts, variables []*cell) {
	key := childKey{same: true}
	if isJSONInString := a.kind == part && !wire.IsRaw(a.typ) && d.codecs != model.Mapstructure; isJSONInString {
		rs.uses.useAs(a, Parse)
		key = childKey{step: schema.Embedded}
	}
	for _, variable := range variables {
		key.by = variable
		for _, again := range rs.parts.descend(a, key, variable.typ) {
			again.place.Mapper = rs.mappers.Choose(d.codecs, variable.typ)[0]
			again.place.Decoding = Decoding{Decoded: true, Strict: d.strict}
			rs.values.write(variable, value{again})
		}
	}
}

// decodable returns the variables that decoding into target fills.
func decodable(target value) (cells []*cell) {
	isVariable := func(a atom) bool { return a.kind == pointer && a.cell.typ != nil }
	seen := map[*cell]bool{}
	for queue := slices.Clone(target); len(queue) > 0; queue = queue[1:] {
		switch a := queue[0]; {
		case !isVariable(a) || seen[a.cell]:
		case slices.ContainsFunc(a.cell.contents, isVariable) && wire.Natural(a.cell.typ) != schema.Array:
			// A pointer to a variable that already points somewhere decodes there.
			seen[a.cell] = true
			queue = append(queue, a.cell.contents...)
		case !a.cell.parameter:
			seen[a.cell] = true
			cells = append(cells, a.cell)
		}
	}
	return cells
}

// decodesArgument interprets a call such as client.Do(request, &vm), which is handed a variable as an
// interface to decode into, and reports whether c is one. Nothing inside the client bears on the provider.
func (rs *responses) decodesArgument(c *invocation) bool {
	targets := rs.program.Targets(c.site.Common())
	for i, operand := range c.operands() {
		isNil := ssaform.IsZero(operand)
		if !types.IsInterface(operand.Type()) || !c.args[i].has(pointer) && !isNil {
			continue
		}
		fate := rs.sinks.OfArgument(targets, i, len(c.args))
		others := rs.heap.reachable(slices.Concat(slices.Concat(c.args[:i], c.args[i+1:])...))
		isDecodedInto := fate.Codecs != 0 || fate.Kept && isUntouched(operand)
		if !rs.hasResponse(targets, others) || !isDecodedInto || isNil && rs.decodesLater(c, targets, i) {
			continue
		}
		d := decoderFacts{
			codecs:         cmp.Or(fate.Codecs, model.Tagged),
			strict:         fate.Strict,
			assumed:        fate.Codecs == 0,
			takesEmptyBody: rs.anyCan(targets, program.ExpectsNoContent),
			requests:       requestsIn(others),
		}
		for _, variable := range decodable(c.args[i]) {
			rs.fill(c.site, d, variable)
		}
		rs.uses.useEach(others, Whole)
		c.mergeOpaque()
		c.address(others)
		return true
	}
	return false
}

// hasResponse reports whether what a call decodes is a fresh response, going by its targets and its other arguments.
func (rs *responses) hasResponse(targets []*ssa.Function, others value) bool {
	switch {
	case rs.anyCan(targets, program.Fetches):
		return true
	case others.anyTracked():
		return false
	}
	callerFetches := rs.program.Can(rs.fn, program.Fetches) && !others.has(configured)
	return others.has(body) || slices.ContainsFunc(targets, takesResponse) || callerFetches
}

func (rs *responses) anyCan(functions []*ssa.Function, ability program.Ability) bool {
	return slices.ContainsFunc(functions, func(fn *ssa.Function) bool { return rs.program.Can(fn, ability) })
}

// decodesLater reports whether an argument after the given one is decoded into.
func (rs *responses) decodesLater(c *invocation, targets []*ssa.Function, after int) bool {
	for i := after + 1; i < len(c.args); i++ {
		if c.args[i].has(pointer) && rs.sinks.OfArgument(targets, i, len(c.args)).Codecs != 0 {
			return true
		}
	}
	return false
}

// isUntouched reports whether v points to a new variable that nothing has been put in, and so cannot be a request.
func isUntouched(v ssa.Value) bool {
	boxed, ok := v.(*ssa.MakeInterface)
	if !ok {
		return false
	}
	variable, ok := boxed.X.(*ssa.Alloc)
	if !ok || !wire.Natural(variable.Type()).Has(schema.Object|schema.Array) || ssaform.IsAssigned(variable) {
		return false
	}
	return !slices.ContainsFunc(*variable.Referrers(), func(use ssa.Instruction) bool {
		field, isField := use.(*ssa.FieldAddr)
		return isField && ssaform.HasUse[*ssa.Store](field)
	})
}
