// Package program loads a provider and the SDKs that it pins into SSA form.
// Nothing is compiled, run or written.
package program

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// Role says what a package is to the analysis.
type Role uint8

// The roles. Only Library and Provider packages are loaded with their bodies.
const (
	// Plumbing is the standard library, plugin SDKs, gRPC and the like.
	Plumbing Role = iota
	// Generated is an SDK whose decoders are generated code instead of tags.
	Generated
	// Library is any other dependency, which may be the API's SDK.
	Library
	Provider
)

var (
	// Version 1 of AWS's SDK is among these because it decodes by reflection alone.
	plumbing = regexp.MustCompile(`^(?:github\.com/hashicorp/(?:terraform(?:$|/|-plugin|-json|-exec|-svchost|-registry|-config)|hcl|hil|hc-install|yamux|go-(?:cty|plugin|hclog|getter|multierror|retryablehttp|version))|` +
		`github\.com/(?:zclconf|mitchellh|vmihailenco|davecgh|apparentlymart|pulumi/pulumi|aws/smithy-go|aws/aws-sdk-go/|golang|gogo|google/(?:go-cmp|gnostic|go-querystring)|stretchr|sirupsen|[^/]+/[\w-]*(?:jsonpath|yaml|json-?iter|mapstructure|copier)|json-iterator|dnaeon)[/\w.-]*$|` +
		`(?:golang\.org/x|google\.golang\.org/(?:grpc|protobuf|genproto|appengine)|go\.opentelemetry\.io|go\.uber\.org|gopkg\.in|go\.yaml\.in|k8s\.io|sigs\.k8s\.io)(?:/|$))`)
	// transparent plumbing passes values through, and is judged by its bodies.
	transparent = regexp.MustCompile(`^(?:slices|maps|cmp|golang\.org/x/exp/(?:slices|maps)|k8s\.io/utils/(?:ptr|pointer)|github\.com/aws/smithy-go/ptr)$`)
)

// Program is a loaded provider.
type Program struct {
	*ssa.Program
	// Dir is the folder that file names are relative to.
	Dir string
	// Functions are the provider's own, with their closures, in a stable order.
	Functions []*ssa.Function

	roles   map[*types.Package]Role
	modules []*packages.Module
	// methods lists the types of the analysed packages by the methods that they have.
	methods map[string][]types.Type
	// testHelpers are the files that support tests without being named like them.
	testHelpers map[*token.File]bool
	graph
}

// Load reads the Go packages in and below dir.
func Load(ctx context.Context, dir string, progress func(string)) (*Program, error) {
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
	progress("finding the provider's packages, and downloading any that are missing")
	roots, err := list(ctx, absolute)
	if err != nil {
		return nil, err
	}
	p := &Program{Dir: absolute, roles: map[*types.Package]Role{}, methods: map[string][]types.Type{}, testHelpers: map[*token.File]bool{}}
	fileSet := token.NewFileSet()
	units := checkAll(ctx, fileSet, roots, progress)
	p.Program = ssa.NewProgram(fileSet, ssa.InstantiateGenerics)
	for _, u := range units {
		if err := p.add(u); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	progress("following calls")
	if err := p.buildAhead(units); err != nil {
		return nil, err
	}
	p.connect(units)
	return p, nil
}

func list(ctx context.Context, dir string) ([]*packages.Package, error) {
	// -mod=mod in the user's GOFLAGS would let the go command rewrite go.mod.
	flags := slices.DeleteFunc(strings.Fields(os.Getenv("GOFLAGS")), func(flag string) bool { return flag == "-mod=mod" })
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Dir: dir,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:  append(os.Environ(), "CGO_ENABLED=0", "GOPACKAGESDRIVER=off", "GOFLAGS="+strings.Join(append(flags, "-buildvcs=false"), " ")),
	}, "./...")
	if err != nil {
		return nil, fmt.Errorf("the go command could not list its packages: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	if len(roots) == 0 {
		return nil, errors.New("it holds no Go package; name the folder with the provider's go.mod")
	}
	return roots, nil
}

func roleOf(pkg *packages.Package) Role {
	switch {
	case pkg.Module != nil && pkg.Module.Main:
		return Provider
	case transparent.MatchString(pkg.PkgPath):
		return Library
	case pkg.Module == nil || plumbing.MatchString(pkg.PkgPath):
		return Plumbing
	case slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return filepath.Base(name) == "deserializers.go" }):
		return Generated
	}
	return Library
}

func (p *Program) add(u *unit) error {
	for _, err := range u.Errors {
		if u.role == Provider || len(u.GoFiles) == 0 && !strings.Contains(err.Msg, "build constraints") {
			u.errors = slices.Insert(u.errors, 0, error(err))
		}
	}
	if len(u.errors) > 0 && (u.role == Provider || len(u.GoFiles) == 0) {
		cause := strings.Join(strings.Fields(strings.ReplaceAll(u.errors[0].Error(), p.Dir+string(filepath.Separator), "")), " ")
		return fmt.Errorf("it does not compile: %s; make `go build ./...` pass there", strings.TrimPrefix(cause, "-: "))
	}
	if u.types == nil {
		return nil
	}
	if len(u.errors) > 0 {
		// A library that needs cgo is treated as one that cannot be seen into.
		u.role, u.files, u.info = Plumbing, nil, nil
	}
	p.roles[u.types] = u.role
	if u.Module != nil {
		p.modules = append(p.modules, u.Module)
	}
	for _, file := range u.files {
		p.testHelpers[p.Fset.File(file.Pos())] = slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			return spec.Path.Value == `"testing"` || strings.Contains(spec.Path.Value, "terraform-plugin-testing")
		})
	}
	p.CreatePackage(u.types, u.files, u.info, true)
	u.files, u.info = nil, nil
	return nil
}

// buildAhead uses every core on the packages that will surely be needed: the
// provider's, and the libraries that those import.
func (p *Program) buildAhead(units []*unit) error {
	var builders errgroup.Group
	builders.SetLimit(runtime.GOMAXPROCS(0))
	started := map[*types.Package]bool{}
	for _, u := range slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return u.role != Provider }) {
		for _, pkg := range append([]*types.Package{u.types}, u.types.Imports()...) {
			if p.roles[pkg] < Library || started[pkg] {
				continue
			}
			started[pkg] = true
			builders.Go(func() (err error) {
				defer func() {
					if cause := recover(); cause != nil {
						err = fmt.Errorf("the analysis failed on %s (%v); please report this", pkg.Path(), cause)
					}
				}()
				p.Package(pkg).Build()
				return nil
			})
		}
	}
	return builders.Wait()
}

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
func (p *Program) Role(pkg *types.Package) Role { return p.roles[pkg] }

// Body reports whether fn has a body to analyse, building it on first use.
func (p *Program) Body(fn *ssa.Function) bool {
	if pkg := PackageOf(fn); p.roles[pkg] >= Library {
		p.Package(pkg).Build()
		return len(fn.Blocks) > 0
	}
	return false
}

// Locate names a position relative to Dir, or by its module if it lies outside.
func (p *Program) Locate(pos token.Pos) (file string, line int, onDisk string) {
	position := p.Fset.PositionFor(pos, false)
	if relative, err := filepath.Rel(p.Dir, position.Filename); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative), position.Line, position.Filename
	}
	for _, module := range p.modules {
		if relative, err := filepath.Rel(module.Dir, position.Filename); err == nil && filepath.IsLocal(relative) {
			return strings.TrimSuffix(module.Path+"@"+module.Version, "@") + "/" + filepath.ToSlash(relative), position.Line, position.Filename
		}
	}
	return filepath.Base(position.Filename), position.Line, position.Filename
}
