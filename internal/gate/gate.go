package gate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/command/scan"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/gate/tests"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/git"
)

// gate holds a working tree against its base. The monitor is the working tree's.
type gate struct {
	*monitor.Monitor
	base git.Base
	// then reads the files of the base.
	then *observe.Observer
	// changed has the absolute names of the files that differ, on either side.
	changed map[string]bool
	// inFiles are the findings of the probes whose files differ.
	inFiles []*finding.Finding
}

// Run reports what the working tree's change adds to the commit that it shares with ref.
func Run(ctx context.Context, m *monitor.Monitor, ref string) *report.Report {
	r := &report.Report{}
	m.Observer.Progress("checking out " + ref)
	base, err := git.Repository{Dir: m.Config.Dir(), Env: m.Config.Environment(nil)}.BaseOf(ctx, ref)
	if err != nil {
		r.Fail("", err)
		return r
	}
	defer base.Remove()
	if m.Config.Source == "" && scan.IsModule(m.Config.Dir()) {
		m.Config.Source = m.Config.Dir()
	}
	g := newGate(m, base)
	defer g.then.Close()

	r, accepted := g.recordings(ctx)
	g.inFiles = r.Findings
	var ofProvider *report.Report
	if g.changesCode() {
		ofProvider = g.code(ctx)
	} else {
		ofProvider = g.crashes(ctx, g.providerFolder(), touched{})
	}
	g.judgeRecordings(ctx, r, accepted)
	r.Add(ofProvider)
	if !g.changesCode() && len(r.Probes) == 0 {
		r.Notices = append(r.Notices, "no Go code and no file of a probe differs from commit "+g.commit())
	}
	r.Notices = append(r.Notices, g.addedIgnores(ctx, r.Ignored)...)
	g.nameTheBase(r)
	finding.Sort(r.Findings)
	return r
}

func newGate(m *monitor.Monitor, base git.Base) *gate {
	// The base's files are read with the working tree's probes.
	earlier := *m.Config
	earlier.File = base.Path(cmp.Or(m.Config.File, "drift.yaml"))
	earlier.Snapshots = base.Path(m.Config.Snapshots)
	earlier.Checkout = base.Tree()
	g := &gate{Monitor: m, base: base, then: observe.New(&earlier, nil), changed: map[string]bool{}}
	for _, name := range base.Changed {
		g.changed[name] = true
		g.changed[base.Path(name)] = true
	}
	return g
}

// changesCode reports whether the two sides may build different providers.
func (g *gate) changesCode() bool { return slices.ContainsFunc(g.base.Changed, isGoInput) }

func isGoInput(name string) bool {
	isCode := filepath.Ext(name) == ".go" && !tests.IsTestFile(name)
	return isCode || slices.Contains([]string{"go.mod", "go.sum", "go.work"}, filepath.Base(name))
}

func (g *gate) commit() string { return fmt.Sprintf("%.12s", g.base.Commit) }

// nameTheBase spells the files of the temporary checkout as git does.
func (g *gate) nameTheBase(r *report.Report) {
	tree := g.base.Tree()
	spelling := strings.NewReplacer(tree+string(filepath.Separator), g.commit()+":", tree, "commit "+g.commit())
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
