package gate

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/command/scan"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// The probes' names in the findings that only a gate makes.
const (
	sourceProbe = "source"
	schemaProbe = "schema"
)

// code reports what a change to Go code adds.
func (g *gate) code(ctx context.Context) *report.Report {
	source := g.Config.Source
	switch {
	case source == "":
		return noticeOf("the change to Go code was not checked; name the provider's module with --source")
	case !scan.IsModule(g.base.Path(source)):
		return noticeOf("the base has no Go module to compare the code with; `drift scan` lists what it trusts")
	}
	r := scan.Added(ctx, g.Judge, sourceProbe, g.base.Path(source), source)
	folder := g.providerFolder()
	if folder == "" {
		r.Add(noticeOf("no Terraform provider was found to build, so no schema was compared; " +
			"name its folder under a probe's `build`"))
		return r
	}
	schemas, declared := g.schemas(ctx, folder)
	crashes := g.crashes(ctx, folder, g.touchedTypes(ctx, declared))
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool { return handOver(f, crashes.Findings) })
	r.Add(crashes)
	r.Add(schemas)
	return r
}

func noticeOf(notice string) *report.Report { return &report.Report{Notices: []string{notice}} }

// providerFolder returns that of the provider's main package, or "".
func (g *gate) providerFolder() string {
	for _, p := range g.Config.Probes {
		switch {
		case p.Terraform != nil && p.Terraform.Build != "":
			return g.Config.Resolve(p.Terraform.Build)
		case p.NamedProvider() != nil && p.NamedProvider().Build != "":
			return g.Config.Resolve(p.NamedProvider().Build)
		}
	}
	if terraform.IsSource(g.Config.Source) {
		return g.Config.Source
	}
	return ""
}

// handOver gives the lines of a prediction to the crashes that have proven them, since the source knows
// each line's guard. It reports whether all were proven, so that the prediction says nothing more.
func handOver(predicted *finding.Finding, crashes []*finding.Finding) bool {
	allProven := true
	for _, site := range predicted.Sites {
		isProven := false
		for _, crash := range crashes {
			if i := slices.IndexFunc(crash.Sites, site.IsSameLine); i >= 0 {
				crash.Sites[i] = site
				isProven = true
			}
		}
		allProven = allProven && isProven
	}
	return allProven
}

// schemas builds the provider of each side, and compares what they declare. declared is nil if either fails.
func (g *gate) schemas(ctx context.Context, folder string) (r *report.Report, declared *schema.Set) {
	g.Observer.Progress("building the provider before and after the change")
	before := g.Observer.Schema(ctx, config.Terraform{Build: g.base.Path(folder)}, 0)
	after := g.Observer.Schema(ctx, config.Terraform{Build: folder}, 0)
	r = before.Report(schemaProbe)
	r.Add(after.Report(schemaProbe))
	if len(r.Errors) > 0 {
		r.Probes = []report.Probe{{Name: schemaProbe}}
		return r, nil
	}
	r.Add(g.Judge.Compare(judge.Sides{Probe: schemaProbe, Before: before.Sets[0], After: after.Sets[0]}))
	judge.Locate(r, "", cmp.Or(g.Config.File, filepath.Join(g.Config.Source, "go.mod")))
	return r, after.Sets[0]
}
