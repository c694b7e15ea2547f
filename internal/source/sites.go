package source

import (
	"cmp"
	"fmt"
	"go/token"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
)

// site describes a position with its line of source.
func (a *analysis) site(pos token.Pos, function string) finding.Site {
	file, line, onDisk := a.program.Position(pos)
	if a.lines[onDisk] == nil {
		text, _ := os.ReadFile(onDisk) // it was parsed a moment ago; without it the site only lacks its code
		a.lines[onDisk] = strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	}
	site := finding.Site{File: file, Line: line, Function: function}
	site.Quote(a.lines[onDisk])
	return site
}

// sites describes the lines of uses, once each and in order.
func (a *analysis) sites(uses []flow.Use) []finding.Site {
	type line struct {
		file   string
		number int
	}
	byLine := map[line]finding.Site{}
	resources := map[line]finding.Readers{}
	for _, u := range uses {
		site := a.site(u.Pos, functionName(u.Func))
		site.Guard = guardFor(u)
		at := line{file: site.File, number: site.Line}
		if known, seen := byLine[at]; !seen || site.Guard < known.Guard {
			byLine[at] = site
		}
		for _, caller := range u.Callers() {
			resources[at] = append(resources[at], a.program.Owners(caller)...)
		}
	}
	var sites []finding.Site
	for at, site := range byLine {
		site.Readers = resources[at].Sorted()
		sites = append(sites, site)
	}
	slices.SortFunc(sites, compareSites)
	return sites
}

func compareSites(x, y finding.Site) int {
	return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line)
}

func functionName(fn *ssa.Function) string {
	fn = outermost(fn)
	return fn.RelString(program.PackageOf(fn))
}

func outermost(fn *ssa.Function) *ssa.Function {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return cmp.Or(fn.Origin(), fn)
}

func (a *analysis) where(pos token.Pos) string {
	file, line, _ := a.program.Position(pos)
	return fmt.Sprintf("%s:%d", file, line)
}
