package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sort"
	"strconv"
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

// source is one package, as text.
type source struct {
	*packages.Package
	role      Role
	imports   map[string]*source
	importers []*source
	// distance counts the modules on the shortest way here from the provider.
	distance int

	files func() []*file
	// declared holds its declarations by name, and methods by their receiver's name.
	declared, methods map[string][]*declaration
}

type file struct {
	source       *source
	name         string
	text         []byte
	declarations []*declaration
	// plain and words serve searches, and are made for the first.
	plain string
	words wordSet
	// imports holds the packages that it imports by their local names, of which "." may have several.
	imports func() map[string][]*source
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
	w.unlisted, w.owners = sync.OnceValue(w.findUnlisted), sync.OnceValue(w.findOwners)
	w.link(roots)
	own := slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool { return !slices.Contains(roots, s.Package) })
	inParallel(ctx, own, func(s *source) { s.files() })
	for _, s := range own {
		w.own = append(w.own, slices.DeleteFunc(slices.Clone(s.files()), (*file).helpsTests)...)
	}
	return w, ctx.Err()
}

func list(ctx context.Context, env process.Environment, dir string) ([]*packages.Package, error) {
	// -mod=mod in the user's GOFLAGS would let the go command rewrite go.mod.
	flags := slices.DeleteFunc(strings.Fields(env["GOFLAGS"]), func(flag string) bool { return flag == "-mod=mod" })
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Dir: dir,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:  append(env.List(), "CGO_ENABLED=0", "GOPACKAGESDRIVER=off", "GOFLAGS="+strings.Join(append(flags, "-buildvcs=false"), " ")),
	}, "./...")
	if err != nil {
		return nil, fmt.Errorf("the go command could not list its packages: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	if len(roots) == 0 {
		return nil, errors.New("it holds no Go package; name the folder with the provider's go.mod")
	}
	return roots, nil
}

func (w *Workspace) link(roots []*packages.Package) {
	byPackage := map[*packages.Package]*source{}
	for pkg := range packages.Postorder(roots) {
		s := &source{Package: pkg, role: Library, imports: map[string]*source{}}
		s.files = sync.OnceValue(s.read)
		if pkg.Module != nil && pkg.Module.Main {
			s.role = Provider
		} else if model.IsPlumbing(pkg.PkgPath, pkg.Module == nil) {
			s.role = Plumbing
		}
		for path, imported := range pkg.Imports {
			if target := byPackage[imported]; target != nil { // nil in a cycle, which does not compile
				s.imports[path] = target
				target.importers = append(target.importers, s)
			}
		}
		byPackage[pkg] = s
		w.sources = append(w.sources, s)
	}
	for _, s := range slices.Backward(w.sources) {
		if s.role != Provider {
			s.distance = len(w.sources)
		}
		for _, importer := range s.importers {
			s.distance = min(s.distance, importer.distance+1)
			if importer.Module != nil && s.Module != nil && importer.Module.Path == s.Module.Path {
				s.distance = min(s.distance, importer.distance)
			}
		}
	}
}

// read leaves out a file that cannot be read, so that what it declares is undefined.
func (s *source) read() (files []*file) {
	s.declared = map[string][]*declaration{}
	s.methods = map[string][]*declaration{}
	for _, name := range s.GoFiles {
		text, err := os.ReadFile(name)
		if err != nil {
			continue
		}
		f := &file{source: s, name: name, text: bytes.TrimPrefix(text, []byte("\ufeff"))}
		f.declarations, f.imports, files = split(f), sync.OnceValue(f.readImports), append(files, f)
		for _, d := range f.declarations {
			if d.receiver != "" {
				s.methods[d.receiver] = append(s.methods[d.receiver], d)
				continue
			}
			for _, name := range d.names {
				s.declared[name] = append(s.declared[name], d)
			}
		}
	}
	return files
}

func (f *file) readImports() map[string][]*source {
	byName := map[string][]*source{}
	if header, _ := parser.ParseFile(token.NewFileSet(), "", f.text, parser.ImportsOnly); header != nil { // a later parse reports its errors
		for _, spec := range header.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			if imported := f.source.imports[path]; imported != nil && spec.Name != nil {
				byName[spec.Name.Name] = append(byName[spec.Name.Name], imported)
			} else if imported != nil {
				byName[imported.Name] = []*source{imported}
			}
		}
	}
	return byName
}

// sees reports whether the file is in a package, or imports it.
func (f *file) sees(s *source) bool {
	return f.source == s || f.source.imports[s.PkgPath] != nil && bytes.Contains(f.text, []byte(strconv.Quote(s.PkgPath)))
}

func (f *file) helpsTests() bool {
	return slices.ContainsFunc(f.declarations, func(d *declaration) bool {
		return d.kind == token.IMPORT && (bytes.Contains(d.text(), []byte(`"testing"`)) || bytes.Contains(d.text(), []byte("terraform-plugin-testing")))
	})
}

// declarationAt returns the declaration that holds an offset, or nil.
func (f *file) declarationAt(offset int) *declaration {
	i := sort.Search(len(f.declarations), func(i int) bool { return f.declarations[i].end > offset })
	if i == len(f.declarations) || f.declarations[i].start > offset {
		return nil
	}
	return f.declarations[i]
}

// occurrences yields the offset of each occurrence of needle in text.
func occurrences(text []byte, needle string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at, wanted := 0, []byte(needle); ; at++ {
			n := bytes.Index(text[at:], wanted)
			at += n
			if n < 0 || !yield(at) {
				return
			}
		}
	}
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
