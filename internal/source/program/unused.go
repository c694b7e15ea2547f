package program

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// IsUnused reports whether nothing in the provider calls fn or takes it as a value, though Terraform or a library
// still may. It is false in a module without a main package, whose functions anyone may call.
func (p *Program) IsUnused(fn *ssa.Function) bool {
	if len(p.callers[fn]) > 0 || p.named[fn.Object()] || p.Broken != nil {
		return false
	}
	isMain := func(f *file) bool { return f.source.Name == "main" }
	return slices.ContainsFunc(p.own, isMain) && !p.unloadedCodeNames(fn.Name())
}

func (p *Program) unloadedCodeNames(name string) bool {
	isWord := func(text []byte, at int) bool { return isWordAt(text, at, at+len(name)) }
	isUnloaded := func(d *declaration) bool { return !p.slice.roots[d] && !p.slice.kept[d] && d.names[0] != name }
	return !p.whole && slices.ContainsFunc(p.own, func(f *file) bool {
		return f.mayHaveWord(name) && slices.ContainsFunc(mentions([]*file{f}, name, isWord), isUnloaded)
	})
}

func (g *graph) noteNamed(operands []*ssa.Value) {
	for _, operand := range operands {
		if fn, isFunction := (*operand).(*ssa.Function); isFunction {
			g.named[fn.Object()] = true
		}
	}
}
