package source

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/source/program"
)

// ReachOf says which types a change to the checkout can affect, as program.Workspace.ReachOf does.
func (s Source) ReachOf(ctx context.Context, earlier map[string][]byte) (program.Reach, error) {
	reach := program.Reach{Everything: true}
	work := func(_ context.Context, w *program.Workspace, give func(program.Reach)) error {
		give(w.ReachOf(earlier))
		return nil
	}
	err := within(ctx, s, work, func(found program.Reach) { reach = found })
	return reach, err
}

// Added reports the unguarded uses that this checkout has, and an older one did not.
func (s Source) Added(probe string, older, own []*Hazard) (added []*finding.Finding) {
	before := sitesByField(older)
	fresh := sitesByField(own)
	for key, sites := range fresh {
		fresh[key] = s.withoutOld(sites, before[key])
	}
	for _, h := range own {
		isOld := func(site finding.Site) bool { return !slices.ContainsFunc(fresh[h.key], site.IsSameLine) }
		if sites := slices.DeleteFunc(slices.Clone(h.Sites), isOld); len(sites) > 0 {
			f := h.finding(rules.HazardAdded, probe, "is newly trusted without a guard")
			f.Sites = sites
			added = append(added, f)
		}
	}
	return added
}

func sitesByField(hazards []*Hazard) map[FieldKey][]finding.Site {
	sites := map[FieldKey][]finding.Site{}
	for _, h := range hazards {
		sites[h.key] = append(sites[h.key], h.Sites...)
	}
	return sites
}

// withoutOld lets each old site of a field account for one current site: itself, or else what it was moved to, or
// else what it was edited into. A line that is still there has been neither, but has got its guard.
func (s Source) withoutOld(current, old []finding.Site) []finding.Site {
	isSame := func(was, is finding.Site) bool { return inOneFunction(was, is) && was.Code == is.Code }
	isMoved := func(was, is finding.Site) bool { return was.Code == is.Code }
	isEdited := func(was, is finding.Site) bool { return inOneFunction(was, is) && !s.stillHas(was) }
	for _, became := range []func(was, is finding.Site) bool{isSame, isMoved, isEdited} {
		var unpaired []finding.Site
		for _, was := range old {
			i := slices.IndexFunc(current, func(is finding.Site) bool { return became(was, is) })
			if i < 0 {
				unpaired = append(unpaired, was)
			} else {
				current = slices.Delete(current, i, i+1)
			}
		}
		old = unpaired
	}
	return current
}

func inOneFunction(a, b finding.Site) bool {
	return a.Function == b.Function && path.Dir(a.File) == path.Dir(b.File)
}

// stillHas reports whether an older checkout's line is in the same function of this one.
func (s Source) stillHas(site finding.Site) bool {
	text, _ := os.ReadFile(filepath.Join(s.Dir, site.File)) // a file that is gone has no line
	name := site.Function[strings.LastIndexByte(site.Function, '.')+1:]
	for function := range strings.SplitSeq(string(text), "\nfunc ") {
		header, body, _ := strings.Cut(function, "\n")
		if strings.Contains(" "+header, " "+name+"(") && strings.Contains(body, site.Code) {
			return true
		}
	}
	return false
}
