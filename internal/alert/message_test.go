package alert

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

// replacing is the report of a run whose worst finding comes last.
func (m *monitored) replacing() *report.Report {
	m.record(`{"a":1,"b":1,"c":1,"ok":1}`)
	r := m.report(`{"a":null,"b":null,"c":null,"ok":1}`)
	replaces := finding.Verdict{Impact: finding.Replace, Proven: true, Attributes: []string{"type"}, Derived: true}
	replaces.Addresses = []string{"acme_disk.a"}
	r.Findings[1].ApplyVerdict(replaces)
	replaces.Addresses = []string{"acme_vm.a", `acme_vm.b["<!channel>"]`}
	r.Findings[2].ApplyVerdict(replaces)
	r.Findings[2].Providers = []string{"acme 1.2.0"}
	return r
}

func TestAMessageLeadsWithItsWorstConsequence(t *testing.T) {
	m := monitor(t, sound)
	draft := Draft(m.config, m.replacing(), report.Options{RunURL: "https://git.test/a/b/actions/runs/7"})
	want := []string{
		"drift: the next plan replaces 2 acme_vm",
		"",
		"3 new breaking changes. <https://git.test/a/b/actions/runs/7|Open the run>",
		"",
		"*BREAKING*  `the next plan replaces 2 acme_vm`",
		"`$.c became null (was always an integer)`",
	}
	if got := draft.Preview()[:len(want)]; !slices.Equal(got, want) {
		t.Errorf("it starts with %q", got)
	}
	if !strings.HasPrefix(draft.Text, "drift: `the next plan replaces 2 acme_vm: $.c became null") {
		t.Errorf("its notification is %q", draft.Text)
	}
}

func TestUnsentNewsKeepsItsLead(t *testing.T) {
	m := monitor(t, sound)
	m.slack.Refusal.Store(http.StatusGone)
	m.notify(m.replacing())
	m.slack.Refusal.Store(0)
	m.check(1, m.baseline)
	m.slack.Expect("drift: the next plan replaces 2 acme_vm", "provider `acme 1.2.0`", report.DerivedNote)
}

func TestAHeaderTakesNoTextThatCouldMention(t *testing.T) {
	m := monitor(t, `{"@here":1,"ok":1}`)
	m.check(1, `{"@here":null,"ok":1}`)
	m.slack.Expect("drift: 1 new breaking change\n")
}
