package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
)

// Select returns the probes with the given names, or else all that run unasked.
func (m *Monitor) Select(names []string) ([]*config.Probe, error) {
	switch {
	case m.Config.File == "":
		return nil, errors.New("there is no drift.yaml or configs/drift.yaml here; write one, or name it with --config")
	case len(m.Config.Probes) == 0:
		return nil, fmt.Errorf("%s has no probes; add one under `probes:`", m.Config.File)
	}
	var known []string
	var selected []*config.Probe
	m.passedOver = nil
	for i := range m.Config.Probes {
		p := &m.Config.Probes[i]
		known = append(known, p.Name, cmp.Or(p.Family, p.Name))
		switch named := slices.Contains(names, p.Name) || slices.Contains(names, cmp.Or(p.Family, p.Name)); {
		case p.Off() && named:
			return nil, fmt.Errorf("%s: probe %q is switched off; delete its `enabled: false`", p.Where(), p.Name)
		case named:
			selected = append(selected, p)
		case p.Off() || p.OnDemand || len(names) > 0:
		case len(p.Lacking()) > 0 && !m.store().Has(p.Name):
			m.passedOver = append(m.passedOver, fmt.Sprintf("probe %q watches nothing yet; set %s, and run `drift record %[1]s`", p.Name, strings.Join(p.Lacking(), " and ")))
		default:
			selected = append(selected, p)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no probe %q; %s", m.Config.File, name, config.Suggest(name, known, "check its name"))
		}
	}
	if len(selected) == 0 {
		return nil, m.nothingToRun()
	}
	return slices.DeleteFunc(selected, func(p *config.Probe) bool { return !m.Shard.Has(p.Name) }), nil
}

func (m *Monitor) nothingToRun() error {
	if len(m.passedOver) > 0 {
		return errors.New(m.passedOver[0])
	}
	if i := slices.IndexFunc(m.Config.Probes, func(p config.Probe) bool { return !p.Off() }); i >= 0 {
		p := m.Config.Probes[i]
		return fmt.Errorf("every probe in %s runs only on demand; name one, such as %s", m.Config.File, cmp.Or(p.Family, p.Name))
	}
	return fmt.Errorf("every probe in %s is switched off; delete `enabled: false` from one", m.Config.File)
}

// Expected names the probes that a check of all must have run, wherever it ran.
func (m *Monitor) Expected() (names []string) {
	for _, p := range m.Config.Probes {
		if !p.Off() && !p.OnDemand && (len(p.Needs) == 0 || m.store().Has(p.Name)) {
			names = append(names, p.Name)
		}
	}
	return names
}
