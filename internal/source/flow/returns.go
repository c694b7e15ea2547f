package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
)

// exit gathers results, and what a true or successful result implies.
func (f *frame) exit(i *ssa.Return) {
	for _, site := range f.postponed {
		f.call(site)
	}
	failed := false
	if len(i.Results) > 0 {
		switch last := lastStored(i.Results[len(i.Results)-1]); {
		case isError(last.Type()) || isDiagnostics(last.Type()):
			// Diagnostics are gathered in a variable, so beside a zero result they are taken for errors.
			failed = f.isFailure(last, i.Block(), 0) || isDiagnostics(last.Type()) && !isZero(last) && isZero(lastStored(i.Results[0]))
			f.exitWithError(last, failed)
		case isBasic(last.Type(), types.IsBoolean):
			failed = len(i.Results) > 1 && f.implied(last, true).dead
			for _, truth := range []bool{true, false} {
				f.implies[truth] = f.implies[truth].or(f.here.and(f.implied(last, truth)))
			}
		}
	}
	for n, result := range i.Results {
		if load, ok := lastStored(result).(*ssa.UnOp); ok && load.Op == token.MUL && load.Block() == i.Block() {
			if _, isVariable := load.X.(*ssa.Alloc); isVariable {
				f.unary(load) // in `return v, decode(&v)`, the compiler reads v last
			}
		}
		for _, a := range f.merging(lastStored(result), f.here) {
			a.failed = a.kind == zeroIf && (failed || a.failed)
			f.changed = f.join(&f.results[n], a) && f.reentered || f.changed
		}
	}
}

func (f *frame) exitWithError(err ssa.Value, failed bool) {
	if !failed {
		f.implies[true] = f.implies[true].or(f.here.and(f.errorTest(err, true)))
		return
	}
	causes := f.implies[false].causes
	for _, cause := range f.here.causes {
		cause.failed = true
		f.join(&causes, cause)
	}
	f.implies[false] = situation{causes: causes}
}

func isDiagnostics(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Diagnostics"
}

// isFailure reports whether an error that is returned from a block is surely not nil.
func (f *frame) isFailure(err ssa.Value, from *ssa.BasicBlock, depth int) bool {
	const deepest = 3
	if depth > deepest {
		return false
	}
	switch e := err.(type) {
	case *ssa.MakeInterface:
		return true
	case *ssa.UnOp:
		if _, isSentinel := e.X.(*ssa.Global); isSentinel {
			return true
		}
	case *ssa.Call:
		if f.makesFailure(e, from, depth) {
			return true
		}
	}
	return isTestedNonNil(err, from)
}

// makesFailure reports whether a call makes an error, wraps one, or runs a function that only ever fails.
func (f *frame) makesFailure(call *ssa.Call, from *ssa.BasicBlock, depth int) bool {
	pkg, name := program.Callee(&call.Call)
	if f.program.Model(&call.Call).Effect == model.MakesError || pkg == nil && isDiagnostics(call.Type()) || strings.HasSuffix(name, "Errorf") {
		return true
	}
	if slices.ContainsFunc(call.Call.Args, func(argument ssa.Value) bool {
		return isError(argument.Type()) && f.isFailure(lastStored(argument), from, depth+1)
	}) {
		return true
	}
	callee := call.Call.StaticCallee()
	return f.program.Body(callee) && !slices.ContainsFunc(callee.Blocks, func(block *ssa.BasicBlock) bool {
		exit, returns := block.Instrs[len(block.Instrs)-1].(*ssa.Return)
		return returns && !f.isFailure(lastStored(exit.Results[0]), block, depth+1)
	})
}

// isTestedNonNil reports whether a block is only reached once err, or the variable that it is loaded from, was not nil.
func isTestedNonNil(err ssa.Value, block *ssa.BasicBlock) bool {
	same := func(tested ssa.Value) bool {
		load, isLoad := tested.(*ssa.UnOp)
		other, isOtherLoad := err.(*ssa.UnOp)
		return lastStored(tested) == err || isLoad && isOtherLoad && load.X == other.X
	}
	for ; block.Idom() != nil; block = block.Idom() {
		from := block.Preds[0]
		branch, branches := from.Instrs[len(from.Instrs)-1].(*ssa.If)
		if !branches || len(block.Preds) > 1 {
			continue
		}
		if test, ok := branch.Cond.(*ssa.BinOp); ok && isZero(test.Y) && same(test.X) && (test.Op == token.NEQ) == (block == from.Succs[0]) {
			return true
		}
	}
	return false
}
