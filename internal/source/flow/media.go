package flow

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/ssaform"
)

// noteMediaTests remembers each test of the Content-Type that decides whether a response is decoded at the
// current instruction. A generated client skips the decoding on any other media type, and gives no error.
func (rs *responses) noteMediaTests(origin *Origin) {
	for test := range ssaform.TestsAbove(rs.fn.Blocks[0], rs.at.Block()) {
		if readsContentType(ssaform.Terminator(test).(*ssa.If).Cond, 0) {
			skipped := atom{kind: zeroIf, when: finding.OtherMedia, place: origin.Root}
			causes := rs.branches.undecoded[test]
			rs.values.join(&causes, skipped)
			rs.branches.undecoded[test] = causes
		}
	}
}

// readsContentType reports whether a value is computed from that header.
func readsContentType(v ssa.Value, depth int) bool {
	const deepest = 5 // as in strings.Contains(strings.ToLower(header.Get("Content-Type")), "json")
	if name, isText := ssaform.StringOf(v); isText {
		return strings.EqualFold(name, "Content-Type")
	}
	instruction, isComputed := v.(ssa.Instruction)
	// An error that a callee gives is the failure of the call, and no choice of a decoder.
	if !isComputed || depth == deepest || ssaform.IsError(v.Type()) {
		return false
	}
	return slices.ContainsFunc(instruction.Operands(nil), func(operand *ssa.Value) bool {
		return readsContentType(*operand, depth+1)
	})
}
