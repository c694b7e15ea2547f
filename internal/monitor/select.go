package monitor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/config"
)

// Select returns the probes with the given names, or all of them.
func (m *Monitor) Select(names []string) ([]*config.Probe, error) {
	switch {
	case m.Config.File == "":
		return nil, errors.New("there is no drift.yaml or configs/drift.yaml here; write one, or name it with --config")
	case len(m.Config.Probes) == 0:
		return nil, fmt.Errorf("%s has no probes; add one under `probes:`", m.Config.File)
	}
	var known []string
	var selected []*config.Probe
	for i := range m.Config.Probes {
		p := &m.Config.Probes[i]
		known = append(known, p.Name)
		switch named := slices.Contains(names, p.Name); {
		case p.Off() && named:
			return nil, fmt.Errorf("%s: probe %q is switched off; delete its `enabled: false`", p.Where(), p.Name)
		case !p.Off() && (named || len(names) == 0):
			selected = append(selected, p)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no probe %q; %s", m.Config.File, name, config.Suggest(name, known, "check its name"))
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("every probe in %s is switched off; delete `enabled: false` from one", m.Config.File)
	}
	return slices.DeleteFunc(selected, func(p *config.Probe) bool { return !m.Shard.Has(p.Name) }), nil
}
