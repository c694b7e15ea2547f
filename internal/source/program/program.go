// Package program loads as much of a provider and its SDKs as a question needs
// into SSA form. Nothing is compiled, run or written.
//
// A Workspace knows the source only as text. Locate finds the declarations that
// make a call, by their names; Load takes those as roots, slices out what they
// mention, and type-checks that alone. It assumes that code which leads to a call
// mentions a name that does; Unloaded says where that may not have held.
package program

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Program is a loaded slice of a provider.
type Program struct {
	*ssa.Program
	*Workspace
	// Functions are the provider's own, with their closures, in a stable order.
	Functions []*ssa.Function
	// Broken is the first error in the provider's own code. A function that has one is opaque.
	Broken error

	slice *slice
	whole bool
	units map[*types.Package]*unit
	// built says of each package whether its bodies could be built.
	built map[*types.Package]bool
	graph
}

// Load reads the roots, and all that they need.
func (w *Workspace) Load(ctx context.Context, roots *Roots) (*Program, error) {
	p := &Program{
		Program:   ssa.NewProgram(token.NewFileSet(), ssa.InstantiateGenerics),
		Workspace: w,
		slice:     newSlice(),
		whole:     roots.whole,
		units:     map[*types.Package]*unit{},
		built:     map[*types.Package]bool{},
	}
	p.slice.grow(ctx, roots.declarations)
	units := p.checkAll(ctx, p.Fset)
	for _, u := range units {
		p.units[u.types] = u
		if len(u.errors) > 0 && u.role == Provider && p.Broken == nil {
			cause := strings.ReplaceAll(u.errors[0].Error(), p.Dir+string(filepath.Separator), "")
			p.Broken = fmt.Errorf("it does not compile: %s; make `go build ./...` pass there", oneLine(cause))
		}
		p.CreatePackage(u.types, u.syntax, u.info, true)
	}
	p.CreatePackage(types.Unsafe, nil, nil, true)
	p.connect(ctx, units)
	slices.SortFunc(p.Functions, func(a, b *ssa.Function) int { return cmp.Compare(a.String(), b.String()) })
	return p, ctx.Err()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// PackageOf returns the package that declares fn, also for an instance of a
// generic function or a wrapper.
func PackageOf(fn *ssa.Function) *types.Package {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if fn.Object() != nil {
		return fn.Object().Pkg()
	}
	if fn.Pkg != nil {
		return fn.Pkg.Pkg
	}
	return nil
}

// Role returns the role of a package, which may be nil.
func (p *Program) Role(pkg *types.Package) Role {
	if u := p.units[pkg]; u != nil {
		return u.role
	}
	return Plumbing
}

// IsOwn reports whether fn is the provider's.
func (p *Program) IsOwn(fn *ssa.Function) bool { return p.Role(PackageOf(fn)) == Provider }

// Body reports whether fn has a body to analyse, building it on first use.
func (p *Program) Body(fn *ssa.Function) bool {
	return fn != nil && p.build(PackageOf(fn)) && len(fn.Blocks) > 0
}

// build leaves a package opaque if its errors trip the builder up.
func (p *Program) build(pkg *types.Package) (built bool) {
	built, tried := p.built[pkg]
	if u := p.units[pkg]; tried || u == nil || u.syntax == nil {
		return built
	}
	defer func() {
		if cause := recover(); cause != nil && p.Role(pkg) == Provider {
			p.Broken = cmp.Or(p.Broken, fmt.Errorf("the analysis failed on %s (%v); please report this", pkg.Path(), cause))
		}
		p.built[pkg] = built
	}()
	p.Package(pkg).Build()
	return true
}

// Files returns the names of the Go files of a package, on disk.
func (p *Program) Files(pkg *types.Package) []string {
	if u := p.units[pkg]; u != nil {
		return u.GoFiles
	}
	return nil
}

// Position names a position relative to Dir, or by its module if it lies outside.
func (p *Program) Position(pos token.Pos) (file string, line int, onDisk string) {
	position := p.Fset.PositionFor(pos, false)
	return p.nameOf(position.Filename), position.Line, position.Filename
}

func (w *Workspace) nameOf(onDisk string) string {
	if relative, err := filepath.Rel(w.Dir, onDisk); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	for _, s := range w.sources {
		if s.Module == nil || s.Dir != filepath.Dir(onDisk) {
			continue
		}
		if relative, err := filepath.Rel(s.Module.Dir, onDisk); err == nil {
			return strings.TrimSuffix(s.Module.Path+"@"+s.Module.Version, "@") + "/" + filepath.ToSlash(relative)
		}
	}
	return filepath.Base(onDisk)
}
