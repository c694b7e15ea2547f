package monitor

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

func TestSelect(t *testing.T) {
	c := &config.Config{File: "drift.yaml", Probes: []config.Probe{
		{Name: "vms"},
		{Name: "zone-a", Family: "zone"},
		{Name: "zone-b", Family: "zone"},
		{Name: "slow", OnDemand: true},
		{Name: "old", Enabled: new(false)},
	}}
	c.Snapshots = t.TempDir()
	for _, tc := range []struct{ names, want, wantErr string }{
		{names: "", want: "vms zone-a zone-b"},
		{names: "zone", want: "zone-a zone-b"},
		{names: "slow vms", want: "vms slow"},
		{names: "old", wantErr: "is switched off"},
		{names: "vmz", wantErr: `has no probe "vmz"`},
	} {
		selection, err := Selector{Config: c}.Select(strings.Fields(tc.names))
		var got []string
		for _, p := range selection.Probes {
			got = append(got, p.Name)
		}
		if strings.Join(got, " ") != tc.want || (err != nil) != (tc.wantErr != "") {
			t.Errorf("%q: got %q and %v, want %q", tc.names, got, err, tc.want)
		}
		if err != nil && !strings.Contains(err.Error(), tc.wantErr) {
			t.Errorf("%q: got %v, want %q", tc.names, err, tc.wantErr)
		}
	}
}

func TestCoverageIsLostOnlyWithARealShare(t *testing.T) {
	files := &config.Probe{Name: "files"}
	live := &config.Probe{Name: "live", HTTP: &config.HTTP{}}
	for _, c := range []struct {
		name             string
		probe            *config.Probe
		compared, missed int
		err              error
		want             bool
	}{
		{"nothing is missed", live, 4, 0, nil, false},
		{"a few of many recordings", files, 20, 3, nil, false},
		{"a quarter of the recordings", files, 6, 2, nil, true},
		{"one recording of two", files, 1, 1, nil, false},
		{"one live call of two", live, 1, 1, nil, true},
		{"an error says why", live, 1, 1, errors.New("down"), false},
	} {
		outcome := report.Probe{Name: c.probe.Name, Contracts: c.compared}
		for i := range c.missed {
			outcome.Uncompared = append(outcome.Uncompared, schema.FileSort.Of(fmt.Sprint("file", i)))
		}
		r := &report.Report{Probes: []report.Probe{outcome}}
		r.Fail(c.probe.Name, c.err)
		got := lostCoverage(r, c.probe, observe.Observation{}, schema.NewSet(schema.Responses))
		if (len(got) > 0) != c.want {
			t.Errorf("%s: got %d findings, want one: %t", c.name, len(got), c.want)
		}
	}
}

func TestAProbeThatPanicsFailsAlone(t *testing.T) {
	c := config.Defaults()
	c.Concurrency = 2
	observer := observe.New(c, nil)
	defer observer.Close()
	m := &Monitor{Config: c, Observer: observer}
	selection := Selection{Probes: []*config.Probe{{Name: "broken"}, {Name: "sound"}}}
	r := m.Each(selection, func(p *config.Probe) *report.Report {
		if p.Name == "broken" {
			panic("a fault of drift's own")
		}
		return &report.Report{Probes: []report.Probe{{Name: p.Name}}}
	})
	if len(r.Probes) != 2 || r.Probes[1].Name != "sound" || len(r.Errors) != 1 || r.Errors[0].Probe != "broken" {
		t.Errorf("got the probes %v and the errors %v", r.Probes, r.Errors)
	}
}
