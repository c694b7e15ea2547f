package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// responses makes an Origin wherever a frame decodes a response, and tells it which request that answers.
type responses struct {
	*scope
	uses     *recorder
	parts    *partTree
	values   *valueTable
	branches *branches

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
	// unheeded means that the code goes on after its error.
	unheeded bool
	// requests are the markers of the request that it answers.
	requests value
}

func (d decoderFacts) decoding() Decoding {
	return Decoding{Decoded: true, Strict: d.strict, Unheeded: d.unheeded}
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
		origin.Root.Decoding = d.decoding()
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

// fillTarget decodes a fresh response into what a decoder is given.
func (rs *responses) fillTarget(site ssa.Instruction, d decoderFacts, target value) {
	variables := decodable(target)
	var roots value
	for _, variable := range variables {
		roots = append(roots, rs.fill(site, d, variable)...)
	}
	// In `vm := &VM{}; decode(&vm)`, a body of null makes vm nil.
	for _, a := range target.of(pointer) {
		if t := a.cell.typ; t == nil || !ssaform.IsPointer(t) || slices.Contains(variables, a.cell) {
			continue
		}
		for _, root := range roots {
			rs.values.write(a.cell, root.zeroAfter(finding.Null).ofType(a.cell.typ))
		}
	}
}

// fill decodes a fresh response into a variable, and returns the response as each codec has it.
func (rs *responses) fill(site ssa.Instruction, d decoderFacts, variable *cell) (roots value) {
	for _, mapper := range rs.mappers.Choose(d.codecs, variable.typ) {
		origin := rs.origin(originKey{site: site, cell: variable, mapper: mapper}, variable.typ, d)
		rs.values.write(variable, value{origin.root()})
		rs.fillThrough(origin, d, variable)
		rs.noteMediaTests(origin)
		roots = append(roots, origin.root())
	}
	return roots
}

// fillThrough follows a decoder into the variables that an envelope points to, as in Envelope{Data: &vm}.
func (rs *responses) fillThrough(origin *Origin, d decoderFacts, envelope *cell) {
	if wire.Nilable(envelope.typ) {
		return
	}
	for _, field := range pointingFields(value{{kind: record, cell: envelope}}, envelope.typ, 0) {
		for _, member := range rs.parts.member(origin.root(), field.index) {
			rs.decodeInto(member, childKey{same: true}, d, decodable(field.cell.load()))
		}
	}
}

// decode goes by where the bytes came from: a response, a part of one, or the user.
func (rs *responses) decode(site ssa.CallInstruction, known model.Model, source, target value) {
	d := decoderFacts{
		codecs:         known.Codec,
		strict:         rs.program.IsStrict(site),
		unheeded:       ssaform.IgnoresError(site),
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
	rs.fillTarget(site, d, target)
}

// decodeAgain decodes a part into variables of another type.
func (rs *responses) decodeAgain(a atom, d decoderFacts, variables []*cell) {
	key := childKey{same: true}
	if isJSONInString := a.kind == part && !wire.IsRaw(a.typ) && d.codecs != model.Mapstructure; isJSONInString {
		rs.uses.useAs(a, Parse)
		key = childKey{step: schema.Embedded}
	}
	rs.decodeInto(a, key, d, variables)
}

// decodeInto fills variables with what key selects of a part.
func (rs *responses) decodeInto(a atom, key childKey, d decoderFacts, variables []*cell) {
	for _, variable := range variables {
		key.by = variable
		for _, again := range rs.parts.descend(a, key, variable.typ) {
			again.place.Mapper = rs.mappers.Choose(d.codecs, variable.typ)[0]
			again.place.Decoding = d.decoding()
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
