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

// destination is an operand of a call, or a field of one, that the callee may decode a response into.
type destination struct {
	variables value
	fate      sink.Fate
	// others is all else that the call is given.
	others value
}

// decodesArgument interprets a call such as client.Do(request, &vm), which is handed a variable to
// decode into, and reports whether c is one. Nothing inside the client bears on the provider.
func (rs *responses) decodesArgument(c *invocation) bool {
	targets := rs.program.Targets(c.site.Common())
	for i := range c.args {
		into, ok := rs.destinationIn(c, targets, i)
		if !ok || !rs.hasResponse(targets, into.others) {
			continue
		}
		d := decoderFacts{
			codecs:         cmp.Or(into.fate.Codecs, model.Tagged),
			strict:         into.fate.Strict,
			unheeded:       into.fate.Codecs != 0 && !into.fate.Heeded || ssaform.IgnoresError(c.site),
			assumed:        into.fate.Codecs == 0,
			takesEmptyBody: rs.anyCan(targets, program.ExpectsNoContent),
			requests:       requestsIn(into.others),
		}
		rs.fillTarget(c.site, d, into.variables)
		rs.uses.useEach(into.others, Whole)
		c.mergeOpaque()
		c.address(into.others)
		return true
	}
	return false
}

// destinationIn returns the destination that argument i is, or holds in a field.
func (rs *responses) destinationIn(c *invocation, targets []*ssa.Function, i int) (into destination, ok bool) {
	operand := c.operands()[i]
	if !types.IsInterface(operand.Type()) {
		return rs.destinationInField(c, targets, i)
	}
	isNil := ssaform.IsZero(operand)
	if !c.args[i].has(pointer) && !isNil {
		return into, false
	}
	fate := rs.sinks.OfArgument(targets, i, len(c.args))
	isDecodedInto := fate.Codecs != 0 || fate.Kept && isUntouched(operand)
	if !isDecodedInto || isNil && rs.decodesLater(c, targets, i) {
		return into, false
	}
	others := rs.heap.reachable(slices.Concat(slices.Concat(c.args[:i], c.args[i+1:])...))
	return destination{variables: c.args[i], fate: fate, others: others}, true
}

// destinationInField finds the one in run(job{path: path, into: &vm}), where some code decodes into that field.
func (rs *responses) destinationInField(c *invocation, targets []*ssa.Function, i int) (into destination, ok bool) {
	if !rs.anyCan(targets, program.Decodes) {
		return into, false
	}
	for _, field := range pointingFields(c.args[i], c.operands()[i].Type(), 1) {
		if fate := rs.sinks.OfField(field.Var); fate.Codecs != 0 && model.CodecFilling(field.Var) == 0 {
			into.variables = append(into.variables, field.cell.load()...)
			into.fate.Add(fate)
		}
	}
	if len(into.variables) == 0 {
		return into, false
	}
	// In a loop, the variable already holds the response of the last turn.
	inside := rs.heap.reachable(into.variables)
	into.others = rs.heap.reachable(c.all()).only(func(a atom) bool { return !slices.Contains(inside, a) })
	return into, true
}

// slot is a field of a struct, with its cell and its index there.
type slot struct {
	*types.Var
	index int
	cell  *cell
}

// pointingFields returns the fields of interface type that hold a pointer, in the structs of type t that v refers to.
// It looks depth levels into the structs inside those.
func pointingFields(v value, t types.Type, depth int) (found []slot) {
	layout, isStruct := wire.Deref(t).Underlying().(*types.Struct)
	if !isStruct || depth < 0 {
		return nil
	}
	for _, holder := range structCells(v) {
		for n, held := range holder.fields[:min(len(holder.fields), layout.NumFields())] {
			switch field := layout.Field(n); {
			case held == nil:
			case !types.IsInterface(field.Type()):
				inner := slices.Concat(held.contents.of(pointer), value{{kind: record, cell: held}})
				found = append(found, pointingFields(inner, field.Type(), depth-1)...)
			case held.contents.has(pointer):
				found = append(found, slot{Var: field, index: n, cell: held})
			}
		}
	}
	return found
}

// structCells returns the cells that v refers to, and those of the structs that were stored in them whole.
func structCells(v value) (cells []*cell) {
	for queue := slices.Clone(v.of(pointer, record)); len(queue) > 0; queue = queue[1:] {
		if held := queue[0].cell; !slices.Contains(cells, held) {
			cells = append(cells, held)
			queue = append(queue, held.contents.of(record)...)
		}
	}
	return cells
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
