package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
)

// exit gathers results, and what a true or successful result implies.
func (in *interpreter) exit(i *ssa.Return) {
	for _, site := range in.postponed {
		in.calls.call(site)
	}
	failed := len(i.Results) > 0 && in.noteOutcome(i)
	for n, result := range i.Results {
		result = ssaform.LastStored(result)
		load, isLoad := result.(*ssa.UnOp)
		if isLoad && load.Op == token.MUL && load.Block() == i.Block() && ssaform.Is[*ssa.Alloc](load.X) {
			in.memory.load(load) // in `return v, decode(&v)`, the compiler reads v last
		}
		returned := slices.Concat(in.values.merging(result, in.here), in.branches.returnedByLoop(i, n))
		for _, a := range returned {
			a.failed = a.kind == zeroIf && (failed || a.failed)
			grew := in.values.join(&in.frame.results[n], a)
			if grew && in.frame.reentered {
				in.values.changed = true
			}
		}
	}
}

// noteOutcome adds what the last result implies, and reports whether that is surely an error or a false.
func (in *interpreter) noteOutcome(i *ssa.Return) (failed bool) {
	last := ssaform.LastStored(i.Results[len(i.Results)-1])
	isDiagnostics := ssaform.IsDiagnostics(last.Type())
	switch {
	case ssaform.IsError(last.Type()) || isDiagnostics:
		// Diagnostics are gathered in a variable, so beside a zero result they are taken for errors.
		hasDiagnostics := isDiagnostics && !ssaform.IsZero(last) && ssaform.IsZero(ssaform.LastStored(i.Results[0]))
		failed = isFailure(in.program, last, i.Block(), 0) || hasDiagnostics
		if failed {
			in.noteFailure()
		} else {
			in.noteImplied(true, in.branches.errorTest(last, true))
		}
	case ssaform.IsBool(last.Type()):
		failed = len(i.Results) > 1 && in.branches.implied(last, true).dead
		for _, truth := range []bool{true, false} {
			in.noteImplied(truth, in.branches.implied(last, truth))
		}
	}
	return failed
}

// noteImplied adds the current way to those on which the function's result has that truth.
func (in *interpreter) noteImplied(truth bool, implied situation) {
	in.frame.implies[truth] = in.frame.implies[truth].or(in.here.and(implied))
}

// noteFailure adds what has led here to the causes of the function's error.
func (in *interpreter) noteFailure() {
	causes := in.frame.implies[false].causes
	for _, cause := range in.here.causes.failing() {
		in.values.join(&causes, cause)
	}
	in.frame.implies[false] = situation{causes: causes}
}
