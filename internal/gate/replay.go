package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/command/prove"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/gate/tests"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// crashes tries the calls that the change touches on the provider of both sides. They come from tests on cassettes,
// and from saved recordings.
func (g *gate) crashes(ctx context.Context, folder string, types touched) *report.Report {
	r := &report.Report{}
	change := prove.Change{Folder: folder, BaseFolder: g.base.Path(folder), Touches: types.has}
	hasCalls := false
	for i := range g.Config.Probes {
		p := &g.Config.Probes[i]
		saved := g.Observer.SavedRecordings()[p.Name]
		switch {
		case p.Off() || !p.RunsProviders():
			continue
		case p.Traffic != nil && len(p.Traffic.Cassettes) > 0 && p.Traffic.Provider.Build != "":
			r.Add(g.runTests(ctx, p, change, types))
		case saved == "":
			continue
		case g.changesCode():
			r.Add(g.replaySaved(ctx, p, change, saved))
		}
		hasCalls = true
	}
	if !hasCalls && g.changesCode() {
		r.Notices = append(r.Notices, "the provider was not run, for want of tests on cassettes or a saved recording; "+
			"commit the one that `drift prove --save recordings` writes")
	}
	return r
}

func (g *gate) prover() prove.Prover { return prove.Prover{Observer: g.Observer, Judge: g.Judge} }

func (g *gate) replaySaved(ctx context.Context, p *config.Probe, change prove.Change, file string) *report.Report {
	prover := g.prover()
	if isForksPullRequest() && prover.LacksKeyOf(file) {
		return noticeOf(fmt.Sprintf("%s was passed over, and the provider was not run on it: it is "+
			"encrypted, and a fork's pull request does not get %s", file, secret.KeyVariable))
	}
	prover.From = filepath.Dir(file)
	change.SavesAgain = g.isChanged(file)
	return prover.RunChange(ctx, p, change)
}

// runTests runs those that the change touches, once and as they are now.
func (g *gate) runTests(ctx context.Context, p *config.Probe, change prove.Change, types touched) *report.Report {
	r := &report.Report{}
	suite, err := tests.Find(absolute(g.Config.Dir()))
	if err != nil {
		r.Fail(p.Name, err)
		return r
	}
	changed := g.changedTests(suite, g.cassettesOf(p))
	chosen := slices.Clone(changed)
	var untested []string
	for _, id := range types.Types {
		own := suite.OfType(id.Subject)
		if len(own) == 0 {
			untested = append(untested, id.String())
		}
		chosen = append(chosen, own...)
	}

	narrowed := *p
	traffic := *p.Traffic
	narrowed.Traffic = &traffic
	// A command that is no `go test`, such as a script of applies, may have any type.
	isUnknown := len(suite.Tests) == 0 && len(untested) > 0
	if !types.Everything && !isUnknown {
		traffic.Command = tests.Narrow(traffic.Command, absolute(g.Config.Dir()), chosen)
		r.Notices = observe.Notices(p.Name, g.sayChoice(traffic.Command != nil, chosen, untested))
	}
	if traffic.Command == nil {
		return r
	}

	change.InCassettes, _ = g.SplitByCassettes(p, g.inFiles)
	change.IsOwnTest = func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		isChanged := slices.ContainsFunc(changed, func(t *tests.Test) bool { return t.Name == top })
		return isChanged && g.changesCode() // on one provider, only the run itself can show something
	}
	r.Add(g.prover().RunChange(ctx, &narrowed, change))
	return r
}

func (g *gate) sayChoice(runsSome bool, chosen []*tests.Test, untested []string) (notices []string) {
	const mostNamed = 5
	var names []string
	for _, t := range chosen {
		names = append(names, t.Name)
	}
	switch {
	case runsSome:
		notices = append(notices, "the change touches "+phrase.Few(collect.SortedUnion(names), mostNamed))
	case g.changesCode():
		notices = append(notices, "the change touches none of its tests")
	}
	if len(untested) > 0 {
		notices = append(notices, "no test has "+phrase.Few(untested, mostNamed)+", so that went untried")
	}
	return notices
}

func (g *gate) cassettesOf(p *config.Probe) (names []string) {
	files, _, _ := probe.Find(g.Config.Dir(), p.Traffic.Cassettes, "") // the run itself reports what is missing
	for _, file := range files {
		names = append(names, absolute(file.Name))
	}
	return names
}
