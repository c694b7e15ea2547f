package program

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

// Role says what a package is to the analysis.
type Role uint8

// The roles.
const (
	// Plumbing is the standard library, plugin SDKs and the like, which are modelled and never entered.
	Plumbing Role = iota
	// Library is any other dependency, which may be the API's SDK.
	Library
	Provider
)

// Workspace is a provider's packages and all that they import, listed but not loaded.
type Workspace struct {
	// Dir is the folder that file names are relative to.
	Dir string
	// sources has each package after those that it imports.
	sources []*source
	// own are the provider's files that lie in Dir, without those that only help its tests.
	own []*file

	unlisted func() []*file
	owners   func() map[functionKey][]schema.ID
}

// Open lists the Go packages in and below dir.
func Open(ctx context.Context, env process.Environment, dir string) (*Workspace, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return nil, errors.New("there is no such folder; name the provider's checkout")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("the Go toolchain is needed to read source, and `go` is not on PATH; install it")
	}
	roots, err := list(ctx, env, absolute)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Dir: absolute}
	w.unlisted = sync.OnceValue(w.findUnlisted)
	w.owners = sync.OnceValue(w.findOwners)
	w.link(roots)
	w.measureDistances()
	own := w.sourcesWhere(func(s *source) bool { return slices.Contains(roots, s.Package) })
	inParallel(ctx, own, func(s *source) { s.files() })
	for _, s := range own {
		w.own = append(w.own, slices.DeleteFunc(slices.Clone(s.files()), (*file).helpsTests)...)
	}
	return w, ctx.Err()
}

// list asks the go command for the packages, which downloads any that are missing.
func list(ctx context.Context, env process.Environment, dir string) ([]*packages.Package, error) {
	// -mod=mod in the user's GOFLAGS would let the go command rewrite go.mod.
	flags := slices.DeleteFunc(strings.Fields(env["GOFLAGS"]), func(flag string) bool { return flag == "-mod=mod" })
	flags = append(flags, "-buildvcs=false")
	roots, err := packages.Load(&packages.Config{
		Context: ctx,
		Dir:     dir,
		Mode:    packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:     append(env.List(), "CGO_ENABLED=0", "GOPACKAGESDRIVER=off", "GOFLAGS="+strings.Join(flags, " ")),
	}, "./...")
	if err != nil {
		return nil, fmt.Errorf("the go command could not list its packages: %s", oneLine(err.Error()))
	}
	if len(roots) == 0 {
		return nil, errors.New("it holds no Go package; name the folder with the provider's go.mod")
	}
	return roots, nil
}

// link makes a source of each package, and connects it with those that it imports.
func (w *Workspace) link(roots []*packages.Package) {
	byPackage := map[*packages.Package]*source{}
	for pkg := range packages.Postorder(roots) {
		s := &source{Package: pkg, role: roleOf(pkg), imports: map[string]*source{}}
		s.files = sync.OnceValue(s.read)
		for path, imported := range pkg.Imports {
			if target := byPackage[imported]; target != nil { // nil in a cycle, which does not compile
				s.imports[path] = target
				target.importers = append(target.importers, s)
			}
		}
		byPackage[pkg] = s
		w.sources = append(w.sources, s)
	}
}

func roleOf(pkg *packages.Package) Role {
	switch isStandard := pkg.Module == nil; {
	case !isStandard && pkg.Module.Main:
		return Provider
	case model.IsPlumbing(pkg.PkgPath, isStandard):
		return Plumbing
	}
	return Library
}

func (w *Workspace) measureDistances() {
	for _, s := range slices.Backward(w.sources) {
		if s.role != Provider {
			s.distance = len(w.sources)
		}
		for _, importer := range s.importers {
			distance := importer.distance + 1
			if importer.Module != nil && s.Module != nil && importer.Module.Path == s.Module.Path {
				distance = importer.distance
			}
			s.distance = min(s.distance, distance)
		}
	}
}

// sourcesWhere returns some of the packages, each after those that it imports.
func (w *Workspace) sourcesWhere(keep func(*source) bool) []*source {
	return slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool { return !keep(s) })
}

// inParallel panics in the caller's goroutine if some work does, since only there can that be recovered.
func inParallel[T any](ctx context.Context, items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, item := range items {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error { return rescue.Do(func() { do(item) }) })
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}
