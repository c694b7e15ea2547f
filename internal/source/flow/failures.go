package flow

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/ssaform"
)

// isFailure reports whether an error that is returned from a block is surely not nil.
func isFailure(p *program.Program, err ssa.Value, from *ssa.BasicBlock, depth int) bool {
	const deepest = 3 // wrappers and helpers around the making of the error
	if depth > deepest {
		return false
	}
	switch e := err.(type) {
	case *ssa.MakeInterface:
		return true
	case *ssa.UnOp:
		if isSentinel := ssaform.Is[*ssa.Global](e.X); isSentinel {
			return true
		}
	case *ssa.Call:
		if makesError(p, e) || wrapsFailure(p, e, from, depth) || onlyFails(p, e.Call.StaticCallee(), depth) {
			return true
		}
	}
	return ssaform.IsTestedNonNil(err, from)
}

func makesError(p *program.Program, call *ssa.Call) bool {
	pkg, name := ssaform.Callee(&call.Call)
	appendsDiagnostic := pkg == nil && ssaform.IsDiagnostics(call.Type())
	return p.Model(&call.Call).Effect == model.MakesError || appendsDiagnostic || strings.HasSuffix(name, "Errorf")
}

func wrapsFailure(p *program.Program, call *ssa.Call, from *ssa.BasicBlock, depth int) bool {
	return slices.ContainsFunc(call.Call.Args, func(argument ssa.Value) bool {
		return ssaform.IsError(argument.Type()) && isFailure(p, ssaform.LastStored(argument), from, depth+1)
	})
}

func onlyFails(p *program.Program, fn *ssa.Function, depth int) bool {
	maySucceed := func(block *ssa.BasicBlock) bool {
		exit, returns := ssaform.Terminator(block).(*ssa.Return)
		return returns && !isFailure(p, ssaform.LastStored(exit.Results[0]), block, depth+1)
	}
	return p.Body(fn) && !slices.ContainsFunc(fn.Blocks, maySucceed)
}
