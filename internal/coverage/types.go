package coverage

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/collect"
)

// types takes a type for watched if a probe runs its read, and else for
// as well watched as the least of its read calls. calls may be nil.
func (w watchers) types(types []string, from string, calls *report.Tally) *report.Tally {
	callsOf := map[string][]report.Watched{}
	if calls != nil {
		for _, call := range calls.Items {
			for _, name := range call.Resources {
				callsOf[name] = append(callsOf[name], call)
			}
		}
	}
	tally := &report.Tally{From: from}
	reads := w.reads()
	for _, name := range types {
		item := watchByCalls(callsOf[name])
		if read := reads[name]; read != nil {
			item = w.watchByRead(read)
		}
		item.Name = name
		item.Probes = collect.SortedUnion(item.Probes)
		tally.Add(item)
	}
	return tally
}

// read is what probes have seen by running one type's read.
type read struct {
	probes []string
	// filled says of each call whether its answer was ever more than an empty list.
	filled map[schema.Call]bool
}

// reads has one for each type whose read was run.
func (w watchers) reads() map[string]*read {
	reads := map[string]*read{}
	for probe, set := range w.answers {
		for _, c := range set.Contracts {
			if c.Root == nil || c.ID.Failed() {
				continue // it has no shape that could be seen to change
			}
			for _, label := range c.Resources {
				name := schema.ReaderOf(label).String()
				r := cmp.Or(reads[name], &read{filled: map[schema.Call]bool{}})
				r.probes = append(r.probes, probe)
				r.filled[c.ID.Call] = r.filled[c.ID.Call] || !infer.IsEmptyList(c)
				reads[name] = r
			}
		}
	}
	return reads
}

func (w watchers) watchByRead(r *read) report.Watched {
	var empty []string
	for call, filled := range r.filled {
		if !filled {
			empty = append(empty, call.String())
		}
	}
	slices.Sort(empty)
	switch {
	case len(empty) == len(r.filled):
		return report.Watched{Watch: report.Empty, Probes: r.probes}
	case len(empty) > 0:
		return report.Watched{Watch: report.Partly, Probes: r.probes, Missing: empty}
	}
	return report.Watched{Watch: w.watch(r.probes), Probes: r.probes}
}

func watchByCalls(calls []report.Watched) report.Watched {
	counts := map[report.Watch]int{}
	var probes, missing []string
	for _, call := range calls {
		counts[call.Watch]++
		if call.Watch != report.Doubtful {
			probes = append(probes, call.Probes...)
		}
		if call.Watch != report.Upstream && call.Watch != report.Recorded {
			missing = append(missing, call.Name)
		}
	}
	noneCovered := len(missing) == len(calls)
	switch {
	case noneCovered && counts[report.Empty] > 0:
		return report.Watched{Watch: report.Empty, Probes: probes}
	case noneCovered:
		return report.Watched{Watch: report.Unwatched}
	case len(missing) > 0 || !slices.ContainsFunc(calls, isSpecific):
		return report.Watched{Watch: report.Partly, Probes: probes, Missing: missing}
	case counts[report.Recorded] > 0:
		return report.Watched{Watch: report.Recorded, Probes: probes}
	}
	return report.Watched{Watch: report.Upstream, Probes: probes}
}

// isSpecific reports whether a call is that of a few types. Where only one
// that many share was found, such as a login, the analysis may have missed a type's own.
func isSpecific(call report.Watched) bool {
	const few = 4
	return len(call.Resources) <= few
}
