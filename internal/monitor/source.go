package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/stored"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
)

func (m *Monitor) analyse(ctx context.Context, r *report.Report, dir string) *source.Analysis {
	var overrides []source.Override
	for _, t := range m.Config.Types {
		overrides = append(overrides, source.Override{Contract: t.Contract, Type: t.Type})
	}
	analysis, err := source.Load(ctx, dir, overrides, m.Progress)
	if err == nil && analysis.Incomplete() {
		r.Fail("", fmt.Errorf("source %s: it is too large to follow to the end, so some lines may be missing; name a folder with fewer packages", dir))
	}
	if r.Fail("", err); err != nil {
		return nil
	}
	return analysis
}

// judge gives the findings their impact. The source is loaded only if there
// is one to judge, and if that fails they stand as they are.
func (m *Monitor) judge(ctx context.Context, r *report.Report) {
	if m.Config.Source == "" || !slices.ContainsFunc(r.Findings, source.Judges) {
		return
	}
	analysis := m.analyse(ctx, r, m.Config.Source)
	for _, finding := range r.Findings {
		if analysis != nil && source.Judges(finding) {
			analysis.Judge(finding)
		}
	}
}

// Scan lists what the provider in dir trusts without a guard, ranked by what
// its snapshots and recordings have seen.
func (m *Monitor) Scan(ctx context.Context, dir string) *report.Report {
	r := &report.Report{}
	analysis := m.analyse(ctx, r, dir)
	if analysis == nil {
		return r
	}
	if analysis.Responses() == 0 {
		r.Notices = append(r.Notices, "no code here was seen to decode a JSON response, so no field was inspected")
	}
	m.Progress("reading snapshots and recordings")
	evidence := m.evidence(ctx, r, dir, schema.Responses)
	r.Findings = analysis.Findings(analysis.Hazards(), evidence)
	if len(r.Findings)+analysis.Responses() == 0 {
		r.Fail("", errors.New("nothing could be inspected; name the folder with the provider's go.mod"))
	}
	r.Probes = []report.Probe{{Name: "scan", Contracts: analysis.Responses()}}
	newIgnores(m.Config.Ignore).sortFindings(r)
	place(r, dir, dir)
	return r
}

// evidence reads the snapshots, and the recordings that lie in dir, which may be empty.
func (m *Monitor) evidence(ctx context.Context, r *report.Report, dir string, kinds ...schema.Kind) []*schema.Set {
	observer := observe.New(m.Config, m.Stdin)
	defer observer.Close()
	snapshots, _ := observe.Discover(m.Config.Snapshots, stored.Format.Name) // there need be none
	var recordings []observe.Found
	if dir != "" {
		var err error
		recordings, err = observe.Discover(dir, vcr.Format.Name, har.Format.Name, stored.Format.Name)
		r.Fail("", err)
	}
	seen := observer.ReadAll(ctx, slices.Concat(snapshots, recordings))
	note(r, "", seen)
	return slices.DeleteFunc(seen.Sets, func(set *schema.Set) bool { return !slices.Contains(kinds, set.Kind) })
}

func isCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

// diffCheckouts reports the hazards that the newer checkout adds.
func (m *Monitor) diffCheckouts(ctx context.Context, oldDir, newDir string) *report.Report {
	r := &report.Report{}
	older := m.analyse(ctx, r, oldDir)
	if older == nil {
		return r
	}
	before := source.SitesByField(older.Hazards()) // which lets go of the older program
	if newer := m.analyse(ctx, r, newDir); newer != nil {
		r.Probes = []report.Probe{{Name: diffProbe, Contracts: newer.Responses()}}
		r.Findings = source.Added(diffProbe, before, newer.Hazards())
		newIgnores(m.Config.Ignore).sortFindings(r)
		place(r, newDir, newDir)
	}
	return r
}
