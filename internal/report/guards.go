package report

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/collect"
)

// A maintainer mends the findings of prove and scan one guard at a time, and many findings ask for the same guard.
// So every format but JSON lists entries in their place.

// entry is one thing to mend.
type entry struct {
	// findings are those that it ends, in the order of their risk. The first speaks for all.
	findings []*finding.Finding
	// sites are its lines, if it has any. No line is in two entries.
	sites []finding.Site
}

// isRanked reports whether a finding is about an answer that the API could give, and so belongs to an entry.
func isRanked(f *finding.Finding) bool { return isFromTrial(f) || f.Likelihood != 0 }

// ByRisk puts first what fails a run, then the likelier change, and then the worse harm.
func ByRisk(a, b *finding.Finding) int {
	return cmp.Or(
		trueFirst(a.Severity == finding.Breaking, b.Severity == finding.Breaking),
		trueFirst(!isRanked(a), !isRanked(b)),
		trueFirst(needsMending(a), needsMending(b)),
		cmp.Compare(b.Likelihood, a.Likelihood),
		b.Impact.Compare(a.Impact),
		trueFirst(a.Orphans, b.Orphans),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// needsMending reports whether a finding does such harm that only a low likelihood excuses it.
func needsMending(f *finding.Finding) bool {
	switch f.Rule {
	case rules.Trusted:
		return false
	case rules.OrderMatters:
		return !f.PlanIsEmpty
	case rules.TrialOutcome:
		return f.Impact == finding.Replace
	}
	return true
}

// isLikely reports whether a finding is worth its line in a short report.
func isLikely(f *finding.Finding) bool {
	// Any field that a configured attribute is read from does these when it goes missing, so they take more evidence.
	comesOfAnyField := (f.Impact == finding.Replace || f.Impact == finding.Inconsistent) && f.Rule != rules.OrderMatters
	switch {
	case f.Severity == finding.Breaking:
		return true
	case comesOfAnyField:
		return f.Likelihood >= finding.Nullable
	}
	return f.Likelihood >= finding.Possible
}

// entryList is all the entries of a report, each part in the order of their risk.
type entryList struct {
	// likely are always listed, and unlikely are otherwise counted. harmless are listed only with Options.All.
	likely, unlikely, harmless []entry
}

func entriesOf(r *Report) (list entryList) {
	ranked := slices.DeleteFunc(slices.Clone(r.Findings), func(f *finding.Finding) bool { return !isRanked(f) })
	slices.SortStableFunc(ranked, func(a, b *finding.Finding) int {
		return cmp.Or(trueFirst(needsMending(a) && isLikely(a), needsMending(b) && isLikely(b)), ByRisk(a, b))
	})
	for _, e := range byLeader(byGuard(byLine(ranked))) {
		switch first := e.findings[0]; {
		case !needsMending(first):
			list.harmless = append(list.harmless, e)
		case isLikely(first):
			list.likely = append(list.likely, e)
		default:
			list.unlikely = append(list.unlikely, e)
		}
	}
	return list
}

// shown returns the entries that a report lists in full.
func (l entryList) shown(options Options) []entry {
	if options.All {
		return slices.Concat(l.likely, l.unlikely, l.harmless)
	}
	return l.likely
}

// byLine gives an entry for each line that panics. What has no line gets one for each type, operation and impact.
func byLine(findings []*finding.Finding) []entry {
	var all []entry
	for _, f := range findings {
		sites := slices.DeleteFunc(slices.Clone(f.Sites), func(site finding.Site) bool { return site.InSDK })
		if len(sites) == 0 {
			all = append(all, entry{findings: []*finding.Finding{f}})
		}
		for _, site := range sites {
			all = append(all, entry{findings: []*finding.Finding{f}, sites: []finding.Site{site}})
		}
	}
	return joinBy(all, entry.place)
}

// place is where an entry is: at a line, or else in an operation of a type.
type place struct {
	file      string
	line      int
	resource  string
	operation finding.Operation
	impact    finding.Impact
	// isOfOrder and isMild keep apart what has one impact for different reasons.
	isOfOrder, isMild bool
}

func (e entry) place() place {
	if len(e.sites) > 0 {
		return place{file: e.sites[0].File, line: e.sites[0].Line}
	}
	f := e.findings[0]
	at := place{resource: f.Resource, impact: f.Impact, isOfOrder: f.Rule == rules.OrderMatters, isMild: !needsMending(f)}
	if len(f.Operations) > 0 && !at.isOfOrder {
		at.operation = f.Operations[0]
	}
	return at
}

// byGuard joins the lines of one function that lack the same check. Without a source to spell that check,
// they are those that panic on the same change.
func byGuard(lines []entry) []entry {
	type guard struct {
		place
		function, check, path, change string
	}
	return joinBy(lines, func(e entry) guard {
		if len(e.sites) == 0 {
			return guard{place: e.place()}
		}
		site := e.sites[0]
		g := guard{place: place{file: site.File}, function: site.Function, check: site.Guard}
		if site.Guard == "" {
			g.path = e.findings[0].Path.String()
			g.change = e.findings[0].Change
		}
		return g
	})
}

// byLeader joins the guards that one finding leads, as a field of a scan does wherever it is trusted.
func byLeader(guards []entry) []entry {
	return joinBy(guards, func(e entry) *finding.Finding { return e.findings[0] })
}

func joinBy[K comparable](entries []entry, keyOf func(entry) K) (joined []entry) {
	for _, part := range partition(entries, keyOf) {
		var whole entry
		for _, e := range part {
			whole.findings = append(whole.findings, e.findings...)
			whole.sites = append(whole.sites, e.sites...)
		}
		whole.findings = collect.Distinct(whole.findings)
		whole.sites = collect.DistinctBy(whole.sites, func(s finding.Site) place { return place{file: s.File, line: s.Line} })
		joined = append(joined, whole)
	}
	return joined
}

// marked returns the findings that mark lines of a repository. Each entry's first stands for its others.
func marked(r *Report, options Options) []*finding.Finding {
	findings := slices.DeleteFunc(slices.Clone(r.Findings), isRanked)
	for _, e := range entriesOf(r).shown(options) {
		findings = append(findings, e.findings[0])
	}
	return slices.DeleteFunc(findings, func(f *finding.Finding) bool { return !options.shows(f) })
}
