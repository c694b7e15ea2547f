package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/snapshot"
)

// Selection is the probes that a command is to run.
type Selection struct {
	Probes []*config.Probe
	// PassedOver has a notice for each probe that was left out because it is not yet set up.
	PassedOver []string
	Shard      report.Shard
}

// Selector chooses among a configuration's probes.
type Selector struct {
	Config *config.Config
	// Use says what the command does with them.
	Use Use
	// Shard is the part of them that this run has. The zero value is all.
	Shard report.Shard
}

// Use is what a command does with its probes.
type Use uint8

const (
	// ToRun calls the probes' APIs and starts their commands.
	ToRun Use = iota
	// ToCount only reads their snapshots, so a probe that runs on demand counts too.
	ToCount
	// ToReplay only replays their saved recordings, which takes no credentials.
	ToReplay
)

// Select returns the probes with the given names, or else all that run unasked.
func (s Selector) Select(names []string) (Selection, error) {
	c := s.Config
	switch {
	case c.File == "":
		return Selection{}, errors.New("there is no drift.yaml or configs/drift.yaml here; " +
			"write one, or name it with --config")
	case len(c.Probes) == 0:
		return Selection{}, fmt.Errorf("%s has no probes; add one under `probes:`", c.File)
	}
	selection := Selection{Shard: s.Shard}
	var err error
	if len(names) > 0 {
		selection.Probes, err = s.named(names)
	} else {
		selection.Probes, selection.PassedOver = s.unasked()
	}
	if err == nil && len(selection.Probes) == 0 {
		err = s.whyNone(selection.PassedOver)
	}
	selection.Probes = slices.DeleteFunc(selection.Probes, func(p *config.Probe) bool { return !s.Shard.Has(p.Name) })
	return selection, err
}

// familyOf is the name that a probe was written under, which stands for all that its for_each has made.
func familyOf(p *config.Probe) string { return cmp.Or(p.Family, p.Name) }

func (s Selector) named(names []string) ([]*config.Probe, error) {
	var known []string
	var probes []*config.Probe
	for i := range s.Config.Probes {
		p := &s.Config.Probes[i]
		known = append(known, p.Name, familyOf(p))
		if !slices.Contains(names, p.Name) && !slices.Contains(names, familyOf(p)) {
			continue
		}
		if p.Off() {
			return nil, fmt.Errorf("%s: probe %q is switched off; delete its `enabled: false`", p.Where(), p.Name)
		}
		probes = append(probes, p)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			suggestion := config.Suggest(name, known, "check its name")
			return nil, fmt.Errorf("%s has no probe %q; %s", s.Config.File, name, suggestion)
		}
	}
	return probes, nil
}

func (s Selector) unasked() (probes []*config.Probe, passedOver []string) {
	for i := range s.Config.Probes {
		p := &s.Config.Probes[i]
		switch {
		case p.Off():
		case p.OnDemand && (s.Use != ToCount || !s.hasSnapshot(p)):
		case s.Use != ToReplay && len(p.Lacking()) > 0 && !s.hasSnapshot(p):
			passedOver = append(passedOver, fmt.Sprintf("probe %q watches nothing yet; set %s, and run `drift record %[1]s`",
				p.Name, strings.Join(p.Lacking(), " and ")))
		default:
			probes = append(probes, p)
		}
	}
	return probes, passedOver
}

func (s Selector) hasSnapshot(p *config.Probe) bool {
	return snapshot.Store{Dir: s.Config.Snapshots}.Has(p.Name)
}

func (s Selector) whyNone(passedOver []string) error {
	if len(passedOver) > 0 {
		return errors.New(passedOver[0])
	}
	for i := range s.Config.Probes {
		if p := &s.Config.Probes[i]; !p.Off() {
			return fmt.Errorf("every probe in %s runs only on demand; name one, such as %s", s.Config.File, familyOf(p))
		}
	}
	return fmt.Errorf("every probe in %s is switched off; delete `enabled: false` from one", s.Config.File)
}

// Expected names the probes that a check of all must have run, wherever it ran.
func (s Selector) Expected() []string {
	var names []string
	for i := range s.Config.Probes {
		p := &s.Config.Probes[i]
		isSetUp := len(p.Needs) == 0 || s.hasSnapshot(p)
		if !p.Off() && !p.OnDemand && isSetUp {
			names = append(names, p.Name)
		}
	}
	return names
}
