package program

import (
	"bytes"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"runtime"
	"slices"
	"sync"
)

// unit is one package on its way through the type checker.
type unit struct {
	*source
	// entered means that its bodies are analysed.
	entered bool
	done    chan struct{}
	types   *types.Package
	// syntax and info are nil for a package that is not entered.
	syntax []*ast.File
	info   *types.Info
	errors []error
}

// checkAll type-checks a slice from source. That is far quicker than compiling it, and needs no build cache.
func (p *Program) checkAll(ctx context.Context, fileSet *token.FileSet) (units []*unit) {
	needed := map[*source]bool{}
	for d := range p.slice.kept {
		needed[d.file.source] = true
	}
	checked := &checkedPackages{units: map[*source]*unit{}}
	for _, s := range p.sources {
		if needed[s] && s.PkgPath != "unsafe" {
			u := &unit{source: s, entered: s.role == Provider || p.slice.entered[s], done: make(chan struct{})}
			checked.units[s] = u
			units = append(units, u)
		}
	}
	// Each package starts after those that it imports, so none waits for ever.
	// After cancellation the rest are checked without their files.
	inParallel(context.WithoutCancel(ctx), units, func(u *unit) {
		defer close(u.done)
		u.check(fileSet, u.parse(ctx, fileSet, p.slice), checked)
	})
	checked.stubs.Range(func(s, stub any) bool {
		units = append(units, &unit{source: s.(*source), types: stub.(*types.Package)})
		return true
	})
	return units
}

// checkedPackages gives the type checker the packages that another imports.
type checkedPackages struct {
	units map[*source]*unit
	// stubs holds an empty package for each source of which nothing is kept.
	stubs sync.Map
}

// await returns a package once it has been checked. s is nil for an import that was not listed.
func (c *checkedPackages) await(s *source) (*types.Package, error) {
	switch u := c.units[s]; {
	case s != nil && s.PkgPath == "unsafe":
		return types.Unsafe, nil
	case s == nil || len(s.GoFiles) == 0:
		return nil, errors.New("it was not found")
	case u != nil:
		<-u.done
		return u.types, nil
	}
	empty := types.NewPackage(s.PkgPath, s.Name)
	empty.MarkComplete()
	stub, _ := c.stubs.LoadOrStore(s, empty)
	return stub.(*types.Package), nil
}

func (u *unit) parse(ctx context.Context, fileSet *token.FileSet, kept *slice) (files []*ast.File) {
	for _, f := range u.files() {
		text := kept.render(f)
		if text == nil || ctx.Err() != nil {
			continue
		}
		syntax, err := parser.ParseFile(fileSet, f.name, text, parser.SkipObjectResolution)
		if err != nil {
			u.errors = append(u.errors, err)
			continue
		}
		for fn := range functionsOf(syntax) {
			if at := fileSet.File(fn.Pos()).Offset(fn.Body.Pos()); bytes.HasPrefix(text[at:], []byte(noBody)) {
				fn.Body = nil
			}
		}
		files = append(files, syntax)
	}
	return files
}

func functionsOf(files ...*ast.File) iter.Seq[*ast.FuncDecl] {
	return func(yield func(*ast.FuncDecl) bool) {
		for _, file := range files {
			for _, declared := range file.Decls {
				if fn, ok := declared.(*ast.FuncDecl); ok && fn.Body != nil && !yield(fn) {
					return
				}
			}
		}
	}
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

// check takes the body from a function that has an error, and so makes it opaque.
func (u *unit) check(fileSet *token.FileSet, files []*ast.File, checked *checkedPackages) {
	var faults []token.Pos
	config := types.Config{
		Sizes:    types.SizesFor("gc", runtime.GOARCH),
		Importer: importer(func(path string) (*types.Package, error) { return checked.await(u.imports[path]) }),
		Error: func(err error) {
			// A slice has unused imports and functions without bodies, which are soft errors.
			if fault, _ := errors.AsType[types.Error](err); !fault.Soft {
				u.errors = append(u.errors, err)
				faults = append(faults, fault.Pos)
			}
		},
	}
	if u.entered {
		u.syntax = files
		u.info = infoForSSA()
	}
	u.types, _ = config.Check(u.PkgPath, fileSet, files, u.info) // Error has them all
	if len(u.errors) == 0 || !u.entered {
		return
	}
	u.info.InitOrder = nil
	for fn := range functionsOf(files...) {
		isInside := func(at token.Pos) bool { return fn.Pos() <= at && at < fn.End() }
		if slices.ContainsFunc(faults, isInside) || u.usesInvalidType(fn) {
			fn.Body = nil
		}
	}
}

func infoForSSA() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}

// usesInvalidType finds what the checker is silent about, since it follows from an earlier error.
func (u *unit) usesInvalidType(fn *ast.FuncDecl) (found bool) {
	ast.Inspect(fn.Body, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.SelectorExpr, *ast.CallExpr, *ast.CompositeLit:
			t := u.info.TypeOf(node.(ast.Expr))
			found = found || t == nil || t.Underlying() == types.Typ[types.Invalid]
		}
		return !found
	})
	return found
}
