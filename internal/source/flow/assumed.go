package flow

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// assume takes the first result of a call for the decoded answer to the given requests, if its type has tags.
func (rs *responses) assume(c *invocation, requests value) {
	d := decoderFacts{codecs: model.Tagged, assumed: true, requests: requests}
	t := c.resultType(0)
	mappers := rs.mappers.Tagging(d.codecs, t)
	if len(mappers) == 0 {
		return
	}
	result := rs.values.allocate(c.site.Value(), wire.Deref(t))
	// A generated client returns the body in a field of a struct of its own.
	for _, i := range wire.PayloadFields(t) {
		payload := wire.Deref(t).Underlying().(*types.Struct).Field(i)
		rs.fill(c.site, d, result.cell.field(i, payload.Type()))
	}
	if len(result.cell.fields) > 0 {
		c.results[0] = value{result, {kind: record, cell: result.cell}}
		return
	}
	for _, mapper := range mappers {
		origin := rs.origin(originKey{site: c.site, mapper: mapper}, t, d)
		rs.values.join(&c.results[0], rs.guards.knowing(origin.root(), nonNil))
	}
}

// operation returns the output of a call that is modelled whole, as those of AWS's SDKs are.
func (rs *responses) operation(c *invocation, output types.Type) atom {
	name := value{{kind: request, text: model.OperationOf(ssaform.CalledFunc(c.site.Common()))}}
	key := originKey{site: c.site, mapper: rs.mappers.Choose(model.Smithy, output)[0]}
	origin := rs.origin(key, output, decoderFacts{requests: name, takesEmptyBody: true})
	origin.IsOperation = true
	return rs.guards.knowing(origin.root(), nonNil)
}

// construct gives a cell to a struct that comes from a function which was not entered, if it may be decoded into.
func (rs *responses) construct(c *invocation) {
	call := c.site.Value()
	if call == nil || len(c.results) != 1 || call.Type() != c.resultType(0) {
		return
	}
	made, isPointer := call.Type().(*types.Pointer)
	if isPointer && len(rs.mappers.Tagging(model.JSON, made)) > 0 && ssaform.HasUse[*ssa.MakeInterface](call) {
		rs.values.join(&c.results[0], rs.values.allocate(call, made.Elem()))
	}
}

// handedBack models the clients that keep what they decoded in their response
// object, from which `response.Result().(*T)` takes it.
func (rs *responses) handedBack(assertion *ssa.TypeAssert) value {
	call, isCall := assertion.X.(*ssa.Call)
	target, isPointer := assertion.AssertedType.(*types.Pointer)
	if !isCall || !isPointer {
		return nil
	}
	getter := call.Call.StaticCallee()
	if !rs.program.Body(getter) || !takesResponse(getter) || !wire.Natural(target).Has(schema.Object|schema.Array) {
		return nil
	}
	var earlier value
	for key := range rs.origins {
		if key.cell != nil && key.site != ssa.Instruction(assertion) && types.Identical(key.cell.typ, target.Elem()) {
			earlier = append(earlier, atom{kind: pointer, cell: key.cell})
		}
	}
	if len(earlier) > 0 {
		return earlier
	}
	result := rs.values.allocate(assertion, target.Elem())
	d := decoderFacts{codecs: model.JSON, assumed: true, requests: rs.values.get(call).of(request)}
	rs.fill(assertion, d, result.cell)
	return value{result}
}
