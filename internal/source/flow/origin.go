package flow

import "golang.org/x/tools/go/ssa"

// Callers lists the function that decodes the response, and then all that lead to it, nearest first.
func (o *Origin) Callers() []*ssa.Function { return Use{frame: o.frame}.Callers() }
