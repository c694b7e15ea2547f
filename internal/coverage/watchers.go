package coverage

import (
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
)

// watchers is what the probes' snapshots hold, by probe.
type watchers struct {
	answers, schemas map[string]*schema.Set
	// upstream has the probes that see today's API, and not only committed files.
	upstream map[string]bool
}

// watch says how well some probes watch something.
func (w watchers) watch(probes []string) report.Watch {
	switch {
	case slices.ContainsFunc(probes, func(name string) bool { return w.upstream[name] }):
		return report.Upstream
	case len(probes) > 0:
		return report.Recorded
	}
	return report.Unwatched
}

// typesOfSchemas returns those of the terraform probes. One may watch another provider
// than the source's, so it counts only if the two have a type in common.
func (w watchers) typesOfSchemas(inSource finding.Readers) (types finding.Readers, probes []string) {
	for _, name := range slices.Sorted(maps.Keys(w.schemas)) {
		own := typesIn(w.schemas[name])
		isOwn := func(t schema.ID) bool { return slices.Contains(own, fullName(t, own)) }
		if len(inSource) == 0 || slices.ContainsFunc(inSource, isOwn) {
			types = append(types, own...)
			probes = append(probes, name)
		}
	}
	return types, probes
}

func typesIn(set *schema.Set) finding.Readers {
	var types finding.Readers
	for _, c := range set.Sorted() {
		if c.ID.Sort == schema.ResourceSort || c.ID.Sort == schema.DataSort {
			types = append(types, c.ID.Sort.Of(c.ID.Subject))
		}
	}
	return types
}

// typesSeenBy returns those whose calls a probe's snapshot has.
func (w watchers) typesSeenBy(probe string) (types finding.Readers) {
	if w.answers[probe] == nil {
		return nil
	}
	for _, c := range w.answers[probe].Sorted() {
		for _, label := range c.Resources {
			if name, isData := strings.CutPrefix(label, "data."); isData {
				types = append(types, schema.DataSort.Of(name))
			} else {
				types = append(types, schema.ResourceSort.Of(name))
			}
		}
	}
	return types
}

// fullName fills in the provider's name, where the source has a * for it.
func fullName(name schema.ID, types finding.Readers) schema.ID {
	suffix, isUnnamed := strings.CutPrefix(name.Subject, "*_")
	if !isUnnamed {
		return name
	}
	for _, known := range types {
		if _, rest, _ := strings.Cut(known.Subject, "_"); rest == suffix && known.Sort == name.Sort {
			return known
		}
	}
	return name
}

// calls tallies the read calls of the source.
func (w watchers) calls(calls []source.Call, types finding.Readers) *report.Tally {
	tally := &report.Tally{From: "the source"}
	for _, call := range calls {
		item := report.Watched{Name: call.Name, File: call.File, Line: call.Line}
		item.Watch, item.Probes = w.watchOfCall(call)
		for _, reader := range call.Readers {
			item.Resources = append(item.Resources, fullName(reader, types).String())
		}
		tally.Add(item)
	}
	return tally
}

func (w watchers) watchOfCall(call source.Call) (watch report.Watch, probes []string) {
	switch {
	case len(call.Covered) > 0:
		return w.watch(call.Covered), call.Covered
	case len(call.Empty) > 0:
		return report.Empty, call.Empty
	case len(call.Doubtful) > 0:
		return report.Doubtful, call.Doubtful
	}
	return report.Unwatched, nil
}
