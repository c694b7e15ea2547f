package program

import (
	"net/http"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
)

// Model returns what is known of a call without looking into it. A function
// of the provider is judged by its body, unless it sets state by reflection.
func (p *Program) Model(call *ssa.CallCommon) model.Model {
	var known model.Model
	fn := ssaform.CalledFunc(call)
	if fn != nil {
		var found bool
		known, found = p.models[fn]
		if !found {
			known = model.Of(fn)
			p.models[fn] = known
		}
	}
	switch callee := call.StaticCallee(); {
	case p.isTransport(call):
		return model.Model{Effect: model.Fetches}
	case p.Body(callee) && p.IsOwn(callee) && known.Effect != model.Sets:
		return model.Model{}
	}
	return known
}

// isTransport reports whether a call returns an HTTP response, and there is nothing to learn inside it:
// it takes a finished request and nothing to decode into, or it cannot be entered.
func (p *Program) isTransport(call *ssa.CallCommon) bool {
	signature := call.Signature()
	if signature.Results().Len() == 0 || !ssaform.IsNamed(signature.Results().At(0).Type(), "net/http", "Response") {
		return false
	}
	takesRequest, takesAny := false, false
	for parameter := range signature.Params().Variables() {
		takesRequest = takesRequest || ssaform.IsNamed(parameter.Type(), "net/http", "Request")
		takesAny = takesAny || ssaform.IsAny(parameter.Type())
	}
	return takesRequest && !takesAny || !slices.ContainsFunc(p.Targets(call), p.Body)
}

// meansNoContent reports whether an operand is a sign that code looks out for an empty body:
// io.EOF, the status 204, a response's ContentLength, or the length of some bytes.
func meansNoContent(operand *ssa.Value) bool {
	switch v := (*operand).(type) {
	case *ssa.Global:
		return v.Name() == "EOF"
	case *ssa.Const:
		n, isInteger := ssaform.IntOf(v)
		return isInteger && n == http.StatusNoContent
	case *ssa.FieldAddr:
		return ssaform.FieldOf(v).Name() == "ContentLength" && ssaform.IsNamed(v.X.Type(), "net/http", "Response")
	case *ssa.Call:
		measured := ssaform.LengthOf(v)
		return measured != nil && measured.Type().String() == "[]byte"
	}
	return false
}

// IsStrict reports whether the decoder of a call has been told, on every way there, to reject unknown keys.
func (p *Program) IsStrict(decode ssa.CallInstruction) bool {
	decoder := decode.Common().Args[0]
	if p.isMadeStrict(decoder, decode.Block()) {
		return true
	}
	made, isMade := decoder.(*ssa.Call)
	if !isMade || !p.Body(made.Call.StaticCallee()) {
		return false
	}
	returnsLenient := func(block *ssa.BasicBlock) bool {
		exit, returns := ssaform.Terminator(block).(*ssa.Return)
		return returns && !p.isMadeStrict(exit.Results[0], block)
	}
	return !slices.ContainsFunc(made.Call.StaticCallee().Blocks, returnsLenient)
}

func (p *Program) isMadeStrict(decoder ssa.Value, before *ssa.BasicBlock) bool {
	return decoder.Referrers() != nil && slices.ContainsFunc(*decoder.Referrers(), func(use ssa.Instruction) bool {
		call, ok := use.(*ssa.Call)
		return ok && p.Model(&call.Call).Effect == model.RejectsUnknownKeys && call.Block().Dominates(before)
	})
}
