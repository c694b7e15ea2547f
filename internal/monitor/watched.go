package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// watchers is what the probes' snapshots hold, by probe.
type watchers struct {
	answers, schemas map[string]*schema.Set
	upstream         map[string]bool
}

// SelectRecorded is Select for a command that runs no probe, and so needs no credentials and starts no tests.
func (m *Monitor) SelectRecorded(names []string) ([]*config.Probe, error) {
	for i := range m.Config.Probes {
		if p := &m.Config.Probes[i]; m.store().Has(p.Name) {
			p.OnDemand = false
		}
	}
	return m.Select(names)
}

// Coverage says which of the provider's types and read calls the snapshots of some probes cover. It calls no API.
func (m *Monitor) Coverage(ctx context.Context, probes []*config.Probe) *report.Report {
	r := &report.Report{Notices: slices.Clip(m.passedOver)}
	w := m.watchers(probes, r)
	var code source.Inventory
	coverage := &report.Coverage{}
	if m.Config.Source != "" {
		code = m.inventory(ctx, w, r)
	}
	types, from := m.providerTypes(ctx, probes, w, code.Types, r)
	if len(code.Calls) > 0 {
		coverage.Calls = &report.Tally{From: "the source"}
		for _, call := range code.Calls {
			coverage.Calls.Add(w.call(call, types))
		}
	}
	if len(types) > 0 {
		coverage.Types = w.types(types.Names(), from, coverage.Calls)
	}
	switch {
	case coverage.Types == nil && coverage.Calls == nil:
		if len(r.Errors) == 0 {
			r.Fail("", errors.New("nothing says what the provider has, so there is nothing to count; set `source` to its Go module, or add a `refresh` or `terraform` probe"))
		}
		return r
	case m.Config.Source == "":
		r.Notices = append(r.Notices, "only `refresh` probes count here; with `source`, read calls are counted too, and the types that other probes cover")
	case coverage.Types == nil:
		r.Notices = append(r.Notices, "the source was not seen to declare a resource; add a `refresh` or `terraform` probe to have its types counted")
	}
	r.Coverage = coverage
	return r
}

func (m *Monitor) watchers(probes []*config.Probe, r *report.Report) watchers {
	w := watchers{map[string]*schema.Set{}, map[string]*schema.Set{}, map[string]bool{}}
	for _, p := range probes {
		set, err := m.store().Load(p.Name)
		r.Fail(p.Name, err)
		switch {
		case err != nil:
		case set.Kind == schema.Responses || set.Kind.IsModel():
			w.answers[p.Name] = set
			w.upstream[p.Name] = !slices.ContainsFunc(p.Files, func(name string) bool { return !probe.IsURL(name) })
		case set.Kind == schema.TerraformProvider && p.Terraform != nil:
			w.schemas[p.Name] = set
		}
	}
	return w
}

func (m *Monitor) inventory(ctx context.Context, w watchers, r *report.Report) source.Inventory {
	code, err := m.source(m.Config.Source).Inventory(ctx, w.answers)
	r.Fail("", err)
	if err == nil && len(code.Calls) == 0 {
		r.Fail("", errors.New("no code in the source was seen to read a response, so no call was counted; name the folder with the provider's go.mod"))
	}
	if code.Unfinished > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("the analysis gave up on %s, so some read calls may be missing", phrase.Plural(code.Unfinished, "entry point")))
	}
	return code
}

// providerTypes prefers the schema of a provider that is run. A terraform probe may watch
// another provider than the source's, so it counts only if the two have a type in common.
func (m *Monitor) providerTypes(ctx context.Context, probes []*config.Probe, w watchers, inSource finding.Readers, r *report.Report) (types finding.Readers, from string) {
	observer := m.observer()
	defer observer.Close()
	var names []string
	asked := map[config.Terraform]bool{}
	for _, p := range probes {
		if p.Refresh == nil || asked[p.Refresh.Provider] {
			continue
		}
		asked[p.Refresh.Provider] = true
		m.Progress("reading the provider's schema")
		seen := observer.Run(ctx, &config.Probe{Name: p.Name, Terraform: &p.Refresh.Provider, Timeout: p.Timeout})
		r.Fail(p.Name, seen.Errors...)
		if len(seen.Sets) > 0 {
			types = append(types, typesIn(seen.Sets[0])...)
			names = append(names, p.Name)
		}
	}
	isRun := len(names) > 0
	for _, name := range slices.Sorted(maps.Keys(w.schemas)) {
		own := typesIn(w.schemas[name])
		if !isRun && (len(inSource) == 0 || slices.ContainsFunc(inSource, func(t schema.ID) bool { return slices.Contains(own, fullName(t, own)) })) {
			types = append(types, own...)
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return inSource, "the source"
	}
	return types.Sorted(), "the provider of probe " + strings.Join(names, ", ")
}

func typesIn(set *schema.Set) (types finding.Readers) {
	for _, c := range set.Sorted() {
		if c.ID.Sort == schema.ResourceSort || c.ID.Sort == schema.DataSort {
			types = append(types, c.ID.Sort.Of(c.ID.Subject))
		}
	}
	return types
}

// fullName fills in the provider's name, where the source has a * for it.
func fullName(name schema.ID, types finding.Readers) schema.ID {
	if suffix, unnamed := strings.CutPrefix(name.Subject, "*_"); unnamed {
		for _, known := range types {
			if _, rest, _ := strings.Cut(known.Subject, "_"); rest == suffix && known.Sort == name.Sort {
				return known
			}
		}
	}
	return name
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

func (w watchers) call(call source.Call, types finding.Readers) report.Watched {
	item := report.Watched{Name: call.Name, Watch: w.watch(call.Covered), Probes: call.Covered, File: call.File, Line: call.Line}
	switch {
	case len(call.Covered) > 0:
	case len(call.Empty) > 0:
		item.Watch = report.Empty
		item.Probes = call.Empty
	case len(call.Doubtful) > 0:
		item.Watch = report.Doubtful
		item.Probes = call.Doubtful
	}
	for _, reader := range call.Readers {
		item.Resources = append(item.Resources, fullName(reader, types).String())
	}
	return item
}

// reading is what probes have seen by running one type's read.
type reading struct {
	probes []string
	// filled says of each call whether its answer was ever more than an empty list.
	filled map[schema.Call]bool
}

// emptyLists names the calls that have shown no element.
func (r reading) emptyLists() (calls []string) {
	for call, filled := range r.filled {
		if !filled {
			calls = append(calls, call.String())
		}
	}
	slices.Sort(calls)
	return calls
}

// readings has one for each type whose read was run.
func (w watchers) readings() map[string]reading {
	readings := map[string]reading{}
	for probe, set := range w.answers {
		for _, c := range set.Contracts {
			if c.Root == nil || c.ID.Failed() {
				continue // it has no shape that could be seen to change
			}
			for _, label := range c.Resources {
				name := schema.ReaderOf(label).String()
				r := readings[name]
				if r.filled == nil {
					r.filled = map[schema.Call]bool{}
				}
				r.probes = append(r.probes, probe)
				r.filled[c.ID.Call] = r.filled[c.ID.Call] || !infer.IsEmptyList(c)
				readings[name] = r
			}
		}
	}
	return readings
}

// types takes a type for watched if a probe runs its read, and else for as well watched as the least of its read calls. calls may be nil.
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
	readings := w.readings()
	for _, name := range types {
		read := readings[name]
		item := report.Watched{Name: name, Watch: w.watch(read.probes), Probes: read.probes}
		switch empty := read.emptyLists(); {
		case item.Watch == report.Unwatched:
			item.Watch, item.Probes = leastOf(callsOf[name])
			for _, call := range callsOf[name] {
				if item.Watch == report.Partly && call.Watch != report.Upstream && call.Watch != report.Recorded {
					item.Missing = append(item.Missing, call.Name)
				}
			}
		case len(empty) == len(read.filled):
			item.Watch = report.Empty
		case len(empty) > 0:
			item.Watch = report.Partly
			item.Missing = empty
		}
		item.Probes = collect.SortedUnion(item.Probes)
		tally.Add(item)
	}
	return tally
}

// isSpecific reports whether a call is that of a few types. Where only one that many share was found, the analysis may have missed a type's own.
func isSpecific(call report.Watched) bool {
	const few = 4
	return len(call.Resources) <= few
}

func leastOf(calls []report.Watched) (watch report.Watch, probes []string) {
	counts := map[report.Watch]int{}
	for _, call := range calls {
		counts[call.Watch]++
		if call.Watch != report.Doubtful {
			probes = append(probes, call.Probes...)
		}
	}
	switch covered := counts[report.Upstream] + counts[report.Recorded]; {
	case covered == 0 && counts[report.Empty] > 0:
		return report.Empty, probes
	case covered == 0:
		return report.Unwatched, nil
	case covered < len(calls) || !slices.ContainsFunc(calls, isSpecific):
		return report.Partly, probes
	case counts[report.Recorded] > 0:
		return report.Recorded, probes
	}
	return report.Upstream, probes
}
