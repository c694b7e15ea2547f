package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/phrase"
)

// addedIgnores has a notice for each ignore that the change adds, widens or extends. An ignore is the
// one part of a change that can make the gate pass by itself, so a reviewer has to see what it hides.
func (g *gate) addedIgnores(ctx context.Context, silenced []report.Ignored) (notices []string) {
	if g.Config.File == "" {
		return nil
	}
	// If the base has no configuration that can be read, every ignore is new.
	earlier, _ := config.ReadIgnores(g.base.Path(g.Config.File))
	added := slices.DeleteFunc(slices.Clone(g.Config.Ignore), func(entry config.Ignore) bool {
		return entry.Until.Passed(time.Now()) || slices.ContainsFunc(earlier, entry.IsWithin)
	})
	silenced = slices.Concat(silenced, g.silencedInCheck(ctx, added))
	for _, entry := range added {
		notices = append(notices, fmt.Sprintf("%s: this change %s %s (%s), which silences %s%s", entry.Where(),
			howAdded(entry, earlier), entry.Summary(), entry.Reason, listSilenced(entry, silenced), g.unseenBy(entry)))
	}
	return notices
}

func howAdded(entry config.Ignore, earlier []config.Ignore) string {
	switch {
	case slices.ContainsFunc(earlier, func(old config.Ignore) bool { return old.Covers(entry.Filter) }):
		return "extends the ignore of"
	case slices.ContainsFunc(earlier, func(old config.Ignore) bool { return entry.Covers(old.Filter) }):
		return "widens an ignore to"
	}
	return "adds an ignore of"
}

// silencedInCheck returns what check would ignore in the probes that some of the ignores apply to.
func (g *gate) silencedInCheck(ctx context.Context, entries []config.Ignore) (silenced []report.Ignored) {
	m := *g.Monitor
	m.Judge = g.Judge.WithIgnores(entries)
	for i := range g.Config.Probes {
		p := &g.Config.Probes[i]
		applies := slices.ContainsFunc(entries, func(entry config.Ignore) bool { return entry.Probe.Matches(p.Name) })
		if applies && !p.Off() && readsOnlyLocalFiles(p) {
			silenced = append(silenced, m.Compare(ctx, p).Ignored...) // its errors are not the change's doing
		}
	}
	return silenced
}

func listSilenced(entry config.Ignore, silenced []report.Ignored) string {
	var named []string
	for _, each := range silenced {
		f := each.Finding
		changes := f.Changes
		if len(changes) == 0 && len(f.Contracts) > 0 {
			changes = []finding.Change{{Contract: f.Contracts[0], Path: f.Path}}
		}
		matches := slices.ContainsFunc(changes, func(c finding.Change) bool { return entry.Matches(f.Probe, f.Rule, c) })
		name := fmt.Sprintf("%s [%s, %s, probe %s, %s]", f.Headline, f.Severity, f.Rule, f.Probe, f.ShortID())
		if matches && !slices.Contains(named, name) {
			named = append(named, name)
		}
	}
	if len(named) == 0 {
		return "no finding that the gate can see"
	}
	return phrase.Plural(len(named), "finding") + ": " + strings.Join(named, "; ")
}

// unseenBy is a clause that names the probes which an ignore applies to, and which the gate does not run.
func (g *gate) unseenBy(entry config.Ignore) string {
	const mostNamed = 5
	var names []string
	for i := range g.Config.Probes {
		if p := &g.Config.Probes[i]; entry.Probe.Matches(p.Name) && !p.Off() && !readsOnlyLocalFiles(p) {
			names = append(names, p.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; it also applies to probes that the gate does not run: " + phrase.Few(names, mostNamed)
}
