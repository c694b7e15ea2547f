package gate

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// recordings compares each probe's files with those of the base, if the change touches any.
// It also returns those of the findings that the working tree's snapshots have accepted.
func (g *gate) recordings(ctx context.Context) (r *report.Report, accepted []*finding.Finding) {
	var touched monitor.Selection
	for i := range g.Config.Probes {
		if p := &g.Config.Probes[i]; !p.Off() && g.touches(ctx, p) {
			touched.Probes = append(touched.Probes, p)
		}
	}
	var mutex sync.Mutex
	r = g.Each(touched, func(p *config.Probe) *report.Report {
		r, own := g.compareFiles(ctx, p)
		mutex.Lock()
		defer mutex.Unlock()
		accepted = append(accepted, own...)
		return r
	})
	return r, accepted
}

// judgeRecordings completes the report of recordings, once the tests have given their verdicts.
func (g *gate) judgeRecordings(ctx context.Context, r *report.Report, accepted []*finding.Finding) {
	g.Judge.BySource(ctx, r)
	for _, f := range accepted {
		// A snapshot's word does not stand against a crash.
		if f.Severity == finding.Breaking && !f.Impact.Fails() {
			f.Severity = finding.Warning
			f.Advice = "The snapshot has accepted it"
		}
	}
	judge.Locate(r, g.Config.Source, g.Config.File)
}

// compareFiles also returns those of its findings that the working tree's snapshot has accepted.
func (g *gate) compareFiles(ctx context.Context, p *config.Probe) (r *report.Report, accepted []*finding.Finding) {
	known := g.Observer.Known(p)
	before := g.then.Run(ctx, p, known)
	after := g.Observer.Run(ctx, p, known)
	r = after.Report(p.Name)
	note := func(notice string) { r.Notices = append(r.Notices, observe.Notices(p.Name, []string{notice})...) }
	if len(after.Sets) > 0 && len(before.Sets) == 0 {
		note("the base has nothing to compare its files with")
	}
	if len(after.Sets) == 0 || len(before.Sets) == 0 {
		r.Probes = []report.Probe{{Name: p.Name}}
		return r, nil
	}
	if len(before.Errors) > 0 {
		note("in the base, " + before.Errors[0].Error())
	}
	g.waiveKnownFaults(p, before.Sets[0], known.Snapshot)
	sides := judge.Sides{Probe: p.Name, Before: before.Sets[0], After: after.Sets[0], Incomplete: len(after.Errors) > 0}
	r.Add(g.Judge.Compare(sides))
	return r, acceptedBy(known.Snapshot, after.Sets[0], r.Findings)
}

// waiveKnownFaults keeps a change from being blamed for the announcements and outputs keyed by value that its base
// has too, or that the snapshot, which may be nil, has accepted.
func (g *gate) waiveKnownFaults(p *config.Probe, base, snapshot *schema.Set) {
	accept.WaiveAnnounced(base, g.Judge.WithIgnores(nil).Announced(p.Name, nil, base).Findings)
	accept.WaiveMiskeyed(base, diff.MiskeyedFindings(p.Name, base.Miskeyed))
	if snapshot == nil {
		return
	}
	for _, w := range snapshot.Waived {
		if w.Announced.Deprecated || len(w.Miskeyed) > 0 {
			base.Waived = append(base.Waived, w)
		}
	}
}

// touches reports whether the change has a file of a probe, or one that such a file refers to.
func (g *gate) touches(ctx context.Context, p *config.Probe) bool {
	if !readsOnlyLocalFiles(p) {
		return false
	}
	// The run itself reports what is missing.
	now, _, _ := probe.Find(g.Config.Dir(), p.Files, "")
	then, _, _ := probe.Find(g.base.Path(g.Config.Dir()), p.Files, "")
	if slices.ContainsFunc(slices.Concat(now, then), func(f probe.File) bool { return g.isChanged(f.Name) }) {
		return true
	}
	return slices.ContainsFunc(now, func(f probe.File) bool {
		return slices.ContainsFunc(g.Observer.PartsOf(ctx, f), g.isChanged)
	})
}

func (g *gate) isChanged(name string) bool {
	absolute, _ := filepath.Abs(name) // fails only without a working folder
	return g.changed[absolute]
}

// readsOnlyLocalFiles reports whether the gate can run a probe.
func readsOnlyLocalFiles(p *config.Probe) bool {
	return len(p.Files) > 0 && !slices.ContainsFunc(p.Files, probe.IsURL)
}

// acceptedBy returns those of the findings that `check` would not report against a snapshot, which may be nil.
func acceptedBy(snapshot, observed *schema.Set, findings []*finding.Finding) []*finding.Finding {
	if snapshot == nil || len(findings) == 0 || !diff.Comparable(snapshot.Kind, observed.Kind) {
		return nil
	}
	open, _ := accept.SplitWaived(snapshot, judge.Comparison(snapshot, observed).Differences)
	isOpen := map[string]bool{}
	for _, d := range open {
		if d.Severity() > finding.Info {
			isOpen[d.Path.String()] = true
		}
	}
	isUnaccepted := func(c finding.Change) bool {
		// A GraphQL snapshot has the schema, and no contract for the answer to a query.
		isUnknown := snapshot.Contracts[c.Contract] == nil && c.NewContract != nil && snapshot.Kind != schema.GraphQL
		return isOpen[c.Path.String()] || isUnknown
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool {
		return f.Announced.Deprecated || f.Miskeyed || slices.ContainsFunc(f.Changes, isUnaccepted)
	})
}
