package source

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
)

// SitesByField is what Added needs to know of the older checkout.
func SitesByField(hazards []*Hazard) map[string][]finding.Site {
	sites := map[string][]finding.Site{}
	for _, h := range hazards {
		sites[fieldKey(h.Field)] = append(sites[fieldKey(h.Field)], h.Sites...)
	}
	return sites
}

// Added reports the sites in after that are not in old. A site is old if its
// function trusted the field already, or its code has moved from one that did.
func Added(probe string, old map[string][]finding.Site, after []*Hazard) []*finding.Finding {
	functions := map[string]bool{}
	for _, h := range after {
		for _, site := range h.Sites {
			functions[fieldKey(h.Field)+" "+site.Function] = true
		}
	}
	var added []*finding.Finding
	for _, h := range after {
		known := old[fieldKey(h.Field)]
		fresh := slices.DeleteFunc(slices.Clone(h.Sites), func(is finding.Site) bool {
			return slices.ContainsFunc(known, func(was finding.Site) bool {
				return was.Function == is.Function || was.Code == is.Code && !functions[fieldKey(h.Field)+" "+was.Function]
			})
		})
		if len(fresh) > 0 {
			f := h.finding(rules.HazardAdded, probe, "is newly trusted without a guard")
			f.Sites = fresh
			added = append(added, f)
		}
	}
	return added
}

// fieldKey drops the function from the name of a raw getter, which may be renamed.
func fieldKey(field string) string {
	key, _, _ := strings.Cut(field, " in ")
	return key
}
