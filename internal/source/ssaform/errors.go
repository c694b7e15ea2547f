package ssaform

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// IgnoresError reports whether a call can fail, and the code goes on as if it had not. It may log the error first.
func IgnoresError(site ssa.CallInstruction) bool {
	results := site.Common().Signature().Results()
	if results.Len() == 0 || !IsError(results.At(results.Len()-1).Type()) {
		return false
	}
	uses := errorUses(site.Value(), results.Len())
	var handler *ssa.BasicBlock
	for _, use := range uses {
		if test, isTest := use.(*ssa.BinOp); isTest {
			handler = loggingBranch(test)
		}
	}
	return !slices.ContainsFunc(uses, func(use ssa.Instruction) bool {
		test, isTest := use.(*ssa.BinOp)
		return isTest && loggingBranch(test) == nil || !isTest && use.Block() != handler
	})
}

// errorUses returns the instructions that use the last of a call's results. call is nil if it is deferred.
func errorUses(call *ssa.Call, results int) []ssa.Instruction {
	if call == nil {
		return nil
	}
	if results == 1 {
		return *call.Referrers()
	}
	for _, use := range *call.Referrers() {
		if result, ok := use.(*ssa.Extract); ok && result.Index == results-1 {
			return *result.Referrers()
		}
	}
	return nil
}

// loggingBranch returns the body of `if err != nil { log.Print(err) }`, and nil for any other test.
func loggingBranch(test *ssa.BinOp) *ssa.BasicBlock {
	branch, branches := Terminator(test.Block()).(*ssa.If)
	if !branches || branch.Cond != ssa.Value(test) || test.Op != token.NEQ {
		return nil
	}
	body := test.Block().Succs[0]
	after := test.Block().Succs[1]
	changesNothing := slices.Equal(body.Succs, []*ssa.BasicBlock{after}) && !Is[*ssa.Phi](after.Instrs[0])
	if !changesNothing || !slices.ContainsFunc(body.Instrs, isLogLine) {
		return nil
	}
	return body
}

func isLogLine(instruction ssa.Instruction) bool {
	call, isCall := instruction.(*ssa.Call)
	if !isCall {
		return false
	}
	pkg, name := Callee(&call.Call)
	exits := strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic")
	return pkg != nil && strings.Contains(pkg.Name(), "log") && !exits
}
