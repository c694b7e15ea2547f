// Package source connects a changed field to the lines of a provider that read it.
package source

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/ignore"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// Override ties the contracts that match a pattern to a Go type, such as godo.dropletRoot.
type Override struct {
	Contract ignore.Pattern
	Type     string
}

// Analysis is one provider's source, analysed. It is not safe for concurrent use.
type Analysis struct {
	program   *program.Program
	mapper    *wire.Mapper
	flow      *flow.Result
	overrides []Override

	responses []*response
	// models lists where in all responses each resource's struct is reached.
	models map[types.Type][]*flow.Place
	owners map[*ssa.Function][]string
	lines  map[string][]string
}

// Load analyses the provider in dir.
func Load(ctx context.Context, dir string, overrides []Override, progress func(string)) (a *Analysis, err error) {
	defer func() {
		// Whatever code trips the analysis up, the findings must still be reported.
		if cause := recover(); cause != nil {
			a, err = nil, fmt.Errorf("source %s: the analysis failed (%v); please report this", dir, cause)
		}
	}()
	p, err := program.Load(ctx, dir, progress)
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", dir, err)
	}
	progress("following responses through the provider")
	a = &Analysis{program: p, mapper: wire.NewMapper(p), overrides: overrides, models: map[types.Type][]*flow.Place{}, lines: map[string][]string{}}
	a.flow = flow.Analyse(ctx, p, a.mapper)
	a.owners = owners(p)
	for _, origin := range a.flow.Origins {
		if origin.Host == "" {
			a.responses = append(a.responses, newResponse(origin))
			a.indexModels(origin.Root)
		}
	}
	for _, override := range overrides {
		if !slices.ContainsFunc(a.responses, func(r *response) bool { return isCalled(a.mapper, r.Root.Type, override.Type) }) {
			return nil, fmt.Errorf("source %s: no response is decoded into %s; under `types`, write the package's name and the type's, such as godo.dropletRoot", dir, override.Type)
		}
	}
	return a, ctx.Err()
}

// Responses counts the places where the provider decodes a response.
func (a *Analysis) Responses() int { return len(a.responses) }

// Incomplete reports whether the program was too large to follow to the end.
func (a *Analysis) Incomplete() bool { return a.flow.Incomplete }

// site describes a position with its line of source.
func (a *Analysis) site(pos token.Pos, function string) finding.Site {
	file, line, onDisk := a.program.Locate(pos)
	if a.lines[onDisk] == nil {
		text, _ := os.ReadFile(onDisk) // it was parsed a moment ago; without it the site only lacks its code
		a.lines[onDisk] = strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	}
	site := finding.Site{File: file, Line: line, Function: function}
	site.Quote(a.lines[onDisk])
	return site
}

// sites describes the lines of uses, once each and in order.
func (a *Analysis) sites(uses []placedUse) []finding.Site {
	type line struct {
		file   string
		number int
	}
	byLine := map[line]finding.Site{}
	resources := map[line][]string{}
	for _, u := range uses {
		site := a.site(u.Pos, functionName(u.Func))
		site.Guard = guardFor(u, site.Code)
		at := line{site.File, site.Line}
		if known, seen := byLine[at]; !seen || site.Guard < known.Guard {
			byLine[at] = site
		}
		for _, caller := range u.Callers() {
			resources[at] = append(resources[at], a.owners[caller]...)
		}
	}
	var sites []finding.Site
	for at, site := range byLine {
		slices.Sort(resources[at])
		site.Resource = strings.Join(slices.Compact(resources[at]), ", ")
		sites = append(sites, site)
	}
	slices.SortFunc(sites, func(x, y finding.Site) int { return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line) })
	return sites
}

func functionName(fn *ssa.Function) string {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	fn = cmp.Or(fn.Origin(), fn)
	return fn.RelString(program.PackageOf(fn))
}

func typeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string { return pkg.Name() })
}
