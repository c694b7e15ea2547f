package monitor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/git"
	"github.com/drift/drift/internal/trial"
)

// The probes' names in the findings that only a gate makes.
const (
	sourceProbe = "source"
	schemaProbe = "schema"
)

// gate holds a working tree against its base. It calls no API, and looks only at what the change touches.
type gate struct {
	*Monitor
	base    git.Base
	changed map[string]bool
	ignores *ignores
	// then reads the base, and now the working tree.
	then, now *observe.Observer
}

// Gate reports what the working tree's change adds to the commit that it shares with ref.
func (m *Monitor) Gate(ctx context.Context, ref string) *report.Report {
	r := &report.Report{}
	m.Progress("checking out " + ref)
	base, err := git.Repository{Dir: m.Config.Dir(), Env: m.Config.Environment(nil)}.BaseOf(ctx, ref)
	r.Fail("", err)
	if err != nil {
		return r
	}
	defer base.Remove()
	if m.Config.Source == "" && isCheckout(m.Config.Dir()) {
		m.Config.Source = m.Config.Dir()
	}
	earlier := *m.Config
	earlier.File = base.Path(cmp.Or(m.Config.File, "drift.yaml"))
	earlier.Snapshots = base.Path(m.Config.Snapshots)
	earlier.Checkout = base.Tree()
	g := &gate{Monitor: m, base: base, changed: map[string]bool{}, ignores: newIgnores(m.Config.Ignore), then: observe.New(&earlier, nil), now: m.observer()}
	defer g.then.Close()
	defer g.now.Close()
	for _, name := range base.Changed {
		g.changed[name], g.changed[base.Path(name)] = true, true
	}

	r.Add(g.recordings(ctx))
	codeChanged := slices.ContainsFunc(base.Changed, isGoInput)
	switch {
	case codeChanged && m.Config.Source == "":
		r.Notices = append(r.Notices, "the change to Go code was not checked; name the provider's module with --source")
	case codeChanged && !isCheckout(base.Path(m.Config.Source)):
		r.Notices = append(r.Notices, "the base has no Go module to compare the code with; `drift scan` lists what it trusts")
	case codeChanged:
		r.Add(withoutProven(m.addedHazards(ctx, sourceProbe, base.Path(m.Config.Source), m.Config.Source), g.crashes(ctx)))
		r.Add(g.schemas(ctx))
	case len(r.Probes) == 0:
		r.Notices = append(r.Notices, fmt.Sprintf("no Go code and no file of a probe differs from commit %.12s", base.Commit))
	}
	r.Notices = append(r.Notices, g.addedIgnores(ctx, r.Ignored)...)
	g.nameTheBase(r)
	finding.Sort(r.Findings)
	return r
}

func isGoInput(name string) bool {
	return filepath.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") || slices.Contains([]string{"go.mod", "go.sum", "go.work"}, filepath.Base(name))
}

// recordings compares each probe's files with those of the base, if the change touches any.
func (g *gate) recordings(ctx context.Context) *report.Report {
	var touched []*config.Probe
	for i := range g.Config.Probes {
		if p := &g.Config.Probes[i]; !p.Off() && g.touches(ctx, p) {
			touched = append(touched, p)
		}
	}
	var accepted sync.Map
	r := g.each(touched, func(p *config.Probe) *report.Report {
		r := &report.Report{Probes: []report.Probe{{Name: p.Name}}}
		before := g.then.Run(ctx, p)
		after := g.now.Run(ctx, p)
		note(r, p.Name, after)
		switch {
		case len(after.Sets) == 0:
		case len(before.Sets) == 0:
			r.Notices = append(r.Notices, fmt.Sprintf("probe %q: the base has nothing to compare its files with", p.Name))
		default:
			if len(before.Errors) > 0 {
				r.Notices = append(r.Notices, fmt.Sprintf("probe %q: in the base, %v", p.Name, before.Errors[0]))
			}
			g.compare(r, before.Sets[0], after.Sets[0], g.ignores)
			for _, f := range g.inSnapshot(p, after.Sets[0], r.Findings) {
				accepted.Store(f, true)
			}
		}
		return r
	})
	g.judge(ctx, r)
	for _, f := range r.Findings {
		if _, is := accepted.Load(f); is && f.Severity == finding.Breaking && !f.Impact.Fails() {
			f.Severity = finding.Warning
			f.Advice = "The snapshot has accepted it"
		}
	}
	place(r, g.Config.Source, g.Config.File)
	return r
}

func (g *gate) touches(ctx context.Context, p *config.Probe) bool {
	if !readsOnlyLocalFiles(p) {
		return false
	}
	isChanged := func(name string) bool {
		absolute, _ := filepath.Abs(name) // fails only without a working folder
		return g.changed[absolute]
	}
	// The run itself reports what is missing.
	now, _, _ := probe.Find(g.Config.Dir(), p.Files, "")
	then, _, _ := probe.Find(g.base.Path(g.Config.Dir()), p.Files, "")
	if slices.ContainsFunc(slices.Concat(now, then), func(f probe.File) bool { return isChanged(f.Name) }) {
		return true
	}
	return slices.ContainsFunc(now, func(f probe.File) bool {
		return slices.ContainsFunc(g.now.PartsOf(ctx, f), isChanged)
	})
}

// inSnapshot returns those of the findings that the working tree's snapshot has accepted.
func (g *gate) inSnapshot(p *config.Probe, observed *schema.Set, findings []*finding.Finding) []*finding.Finding {
	known, err := g.store().Load(p.Name)
	if err != nil || len(findings) == 0 || !diff.Comparable(known.Kind, observed.Kind) {
		return nil
	}
	infer.Finish(known, g.Config.Options(p).Inference)
	comparison := diff.Compare(known, observed)
	open := map[string]bool{}
	for _, verdict := range comparison.Differences {
		open[verdict.Path.String()] = open[verdict.Path.String()] || verdict.Severity() > finding.Info
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool {
		return slices.ContainsFunc(f.Changes, func(c finding.Change) bool {
			return open[c.Path.String()] || known.Contracts[c.Contract] == nil && c.NewContract != nil
		})
	})
}

// providerFolder returns that of the provider's main package, or "".
func (g *gate) providerFolder() string {
	for _, p := range g.Config.Probes {
		switch {
		case p.Terraform != nil && p.Terraform.Build != "":
			return g.Config.Resolve(p.Terraform.Build)
		case p.Refresh != nil && p.Refresh.Provider.Build != "":
			return g.Config.Resolve(p.Refresh.Provider.Build)
		}
	}
	if terraform.IsSource(g.Config.Source) {
		return g.Config.Source
	}
	return ""
}

// crashes replays each saved recording to the provider as it is now.
func (g *gate) crashes(ctx context.Context) *report.Report {
	r := &report.Report{}
	folder := g.providerFolder()
	if folder == "" {
		return r
	}
	r.Fail("", probe.Walk(g.Config.Dir(), func(name string) {
		stem, isSaved := strings.CutSuffix(filepath.Base(name), trial.SavedSuffix)
		i := slices.IndexFunc(g.Config.Probes, func(p config.Probe) bool { return p.Name == stem && p.Refresh != nil && !p.Off() })
		switch {
		case !isSaved || i < 0:
		case g.isWithheldFromFork(name):
			r.Notices = append(r.Notices, fmt.Sprintf("%s was passed over, and the provider was not run on it: it is "+
				"encrypted, and a fork's pull request does not get %s", name, secret.KeyVariable))
		default:
			r.Add(g.Prove(ctx, []*config.Probe{&g.Config.Probes[i]}, Proving{From: filepath.Dir(name), Providers: []string{folder}}))
		}
	}))
	if len(r.Probes)+len(r.Notices) == 0 {
		r.Notices = append(r.Notices, "the provider was not run, for want of a saved recording; commit the one that `drift prove --save recordings` writes")
	}
	// What the change does not add is for `drift prove` to list.
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool { return f.Severity == finding.Info })
	r.Trials = nil
	return r
}

// withoutProven joins the reports of source and trials. A line that a trial has proven is reported only there.
func withoutProven(predicted, proven *report.Report) *report.Report {
	predicted.Findings = slices.DeleteFunc(predicted.Findings, func(f *finding.Finding) bool {
		unproven := slices.DeleteFunc(slices.Clone(f.Sites), func(site finding.Site) bool {
			shown := false
			for _, crash := range proven.Findings {
				if i := slices.IndexFunc(crash.Sites, func(s finding.Site) bool { return s.File == site.File && s.Line == site.Line }); i >= 0 {
					crash.Sites[i] = site
					shown = true // the source knows the guard
				}
			}
			return shown
		})
		return len(unproven) == 0
	})
	predicted.Add(proven)
	return predicted
}

// schemas builds the provider of each side, and compares what they declare.
func (g *gate) schemas(ctx context.Context) *report.Report {
	folder := g.providerFolder()
	if folder == "" {
		return &report.Report{Notices: []string{"no Terraform provider was found to build, so no schema was compared; name its folder under a probe's `build`"}}
	}
	r := &report.Report{Probes: []report.Probe{{Name: schemaProbe}}}
	g.Progress("building the provider before and after the change")
	build := func(observer *observe.Observer, dir string) observe.Observation {
		absolute, _ := filepath.Abs(dir) // fails only without a working folder
		seen := observer.Run(ctx, &config.Probe{Name: schemaProbe, Terraform: &config.Terraform{Build: absolute}})
		note(r, schemaProbe, seen)
		return seen
	}
	if before, after := build(g.then, g.base.Path(folder)), build(g.now, folder); len(r.Errors) == 0 {
		g.compare(r, before.Sets[0], after.Sets[0], g.ignores)
	}
	place(r, "", cmp.Or(g.Config.File, filepath.Join(g.Config.Source, "go.mod")))
	return r
}

// nameTheBase spells the files of the temporary checkout as git does.
func (g *gate) nameTheBase(r *report.Report) {
	commit := fmt.Sprintf("%.12s", g.base.Commit)
	spelling := strings.NewReplacer(g.base.Tree()+string(filepath.Separator), commit+":", g.base.Tree(), "commit "+commit)
	for _, f := range r.Findings {
		if f.Evidence != nil && f.Evidence.Before != nil {
			f.Evidence.Before.File = spelling.Replace(f.Evidence.Before.File)
		}
	}
	for i := range r.Errors {
		r.Errors[i].Message = spelling.Replace(r.Errors[i].Message)
	}
	for i := range r.Notices {
		r.Notices[i] = spelling.Replace(r.Notices[i])
	}
}
