package monitor

import (
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// A files probe may watch the very cassettes that a provider's tests answer from. The recording of those tests then has
// the probe's changes in it already, so they are tried as its own are, and not put in.

// SplitByCassettes divides findings by whether they come from the cassettes of a probe's tests.
func (m *Monitor) SplitByCassettes(tests *config.Probe, findings []*finding.Finding) (shown, rest []*finding.Finding) {
	if tests.Traffic == nil || len(tests.Traffic.Cassettes) == 0 || len(findings) == 0 {
		return nil, findings
	}
	cassettes := m.filesOf(tests.Traffic.Cassettes)
	watchesThem := map[string]bool{}
	for _, p := range m.Config.Probes {
		files := m.filesOf(slices.DeleteFunc(slices.Clone(p.Files), probe.IsURL))
		watchesThem[p.Name] = len(collect.Without(files, cassettes)) < len(files)
	}
	for _, f := range findings {
		if watchesThem[f.Probe] && f.Kind == schema.Responses && isTriable(f) {
			shown = append(shown, f)
		} else {
			rest = append(rest, f)
		}
	}
	return shown, rest
}

func (m *Monitor) filesOf(patterns []string) (names []string) {
	files, _, _ := probe.Find(m.Config.Dir(), patterns, m.Config.Snapshots) // the probe itself reports what is missing
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names
}
