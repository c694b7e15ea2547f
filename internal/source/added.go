package source

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
)

// SitesByField is what Added needs to know of the older checkout.
func SitesByField(hazards []*Hazard) map[FieldKey][]finding.Site {
	sites := map[FieldKey][]finding.Site{}
	for _, h := range hazards {
		sites[h.key] = append(sites[h.key], h.Sites...)
	}
	return sites
}

// Added reports the sites in after that are not in old. A site is old if its
// function trusted the field already, or its code has moved from one that did.
func Added(probe string, old map[FieldKey][]finding.Site, after []*Hazard) (added []*finding.Finding) {
	current := SitesByField(after)
	for _, h := range after {
		isOld := func(site finding.Site) bool { return existed(site, old[h.key], current[h.key]) }
		if fresh := slices.DeleteFunc(slices.Clone(h.Sites), isOld); len(fresh) > 0 {
			f := h.finding(rules.HazardAdded, probe, "is newly trusted without a guard")
			f.Sites = fresh
			added = append(added, f)
		}
	}
	return added
}

// existed reports whether one of a field's current sites is among its old ones.
func existed(site finding.Site, old, current []finding.Site) bool {
	return slices.ContainsFunc(old, func(was finding.Site) bool {
		staysThere := func(is finding.Site) bool { return is.Function == was.Function }
		hasMoved := was.Code == site.Code && !slices.ContainsFunc(current, staysThere)
		return was.Function == site.Function || hasMoved
	})
}
