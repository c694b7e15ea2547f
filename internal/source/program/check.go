package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"runtime"
	"sync"

	"golang.org/x/tools/go/packages"
)

// unit is one package on its way through the type checker.
type unit struct {
	*packages.Package
	role   Role
	done   chan struct{}
	types  *types.Package
	files  []*ast.File
	info   *types.Info
	errors []error
}

// checkAll type-checks from source, skipping the bodies of plumbing. That is
// far quicker than compiling it, and needs no build cache.
func checkAll(ctx context.Context, fileSet *token.FileSet, roots []*packages.Package, progress func(string)) []*unit {
	var units []*unit
	byPackage := map[*packages.Package]*unit{}
	for pkg := range packages.Postorder(roots) {
		byPackage[pkg] = &unit{Package: pkg, role: roleOf(pkg), done: make(chan struct{})}
		units = append(units, byPackage[pkg])
	}
	progress(fmt.Sprintf("reading %d Go packages", len(units)))
	queue := make(chan *unit)
	var workers sync.WaitGroup
	for range 2 * runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for u := range queue {
				if ctx.Err() == nil {
					u.check(fileSet, byPackage)
				}
				close(u.done)
			}
		})
	}
	for _, u := range units {
		queue <- u
	}
	close(queue)
	workers.Wait()
	return units
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func (u *unit) check(fileSet *token.FileSet, units map[*packages.Package]*unit) {
	if u.PkgPath == "unsafe" {
		u.types = types.Unsafe
		return
	}
	var files []*ast.File
	for _, name := range u.GoFiles {
		file, err := parse(fileSet, name, u.role >= Library)
		if err != nil {
			u.errors = append(u.errors, err)
			continue
		}
		files = append(files, file)
	}
	config := types.Config{
		IgnoreFuncBodies: u.role < Library, Sizes: types.SizesFor("gc", runtime.GOARCH),
		Error: func(err error) { u.errors = append(u.errors, err) },
		Importer: importer(func(path string) (*types.Package, error) {
			if imported := units[u.Imports[path]]; imported != nil {
				if <-imported.done; imported.types != nil {
					return imported.types, nil
				}
			}
			return nil, errors.New("it was not found")
		}),
	}
	if u.role >= Library {
		u.files = files
		u.info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{}, Scopes: map[ast.Node]*types.Scope{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
		}
	}
	u.types, _ = config.Check(u.PkgPath, fileSet, files, u.info) // Error has them all
}

func parse(fileSet *token.FileSet, name string, withBodies bool) (*ast.File, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if !withBodies {
		// This fails where a raw string has lines that look like a function's.
		if file, err := parser.ParseFile(fileSet, name, withoutBodies(text), parser.SkipObjectResolution); err == nil {
			return file, nil
		}
	}
	return parser.ParseFile(fileSet, name, text, parser.SkipObjectResolution)
}

// withoutBodies empties the functions and comment lines of a formatted file,
// which are most of what the parser would read. Its lines keep their numbers.
func withoutBodies(text []byte) []byte {
	kept, inBody := make([]byte, 0, len(text)/4), false
	for line := range bytes.Lines(text) {
		inBody = inBody && string(line) != "}\n"
		inComment := bytes.HasPrefix(bytes.TrimLeft(line, "\t"), []byte("//")) && !bytes.Contains(line, []byte("*/"))
		if inBody || inComment {
			kept = append(kept, '\n')
			continue
		}
		kept, inBody = append(kept, line...), bytes.HasPrefix(line, []byte("func ")) && bytes.HasSuffix(line, []byte(" {\n"))
	}
	return kept
}
