package alert

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

const (
	sound  = `{"a":1}`
	broken = `{"a":null}`
)

func TestAFlappingFindingIsToldOnce(t *testing.T) {
	for period, messages := range map[int]int{2: 1, 3: 1, 6: 3} {
		t.Run(fmt.Sprint("one run in ", period), func(t *testing.T) {
			m := monitor(t, sound)
			for range 3 {
				m.check(1, broken)
				m.check(period-1, sound)
			}
			m.expectMessages(messages)
			m.check(2*period+1, sound)
			m.slack.Expect("1 finding cleared")
		})
	}
}

func TestAProbeThatKeepsFailingIsToldOnce(t *testing.T) {
	m := monitor(t, sound)
	m.fail(1)
	m.slack.Expect()
	m.fail(1)
	m.slack.Expect("1 probe failing", "2 runs in a row", "401")
	m.fail(1)
	m.slack.Expect()
	m.check(1, sound)
	m.slack.Expect("1 probe recovered")
}

func TestAFlappingProbeGoesQuiet(t *testing.T) {
	m := monitor(t, sound)
	for range 4 {
		m.fail(2)
		m.check(1, sound)
	}
	m.expectMessages(3)
}

func TestOnlyRunsThatCouldSeeAFindingClearIt(t *testing.T) {
	const healthy = `{"vms":[{"id":1,"nic":{"ip":1}},{"id":2,"nic":{}}]}`
	for name, blind := range map[string]struct {
		body    string
		ignored []finding.RuleID
	}{
		"an optional key":      {body: `{"vms":[{"id":2,"nic":{}}]}`},
		"an ignored gap":       {`{"vms":[]}`, []finding.RuleID{"unobserved", "array-emptied"}},
		"an ignored parent":    {`{"vms":[{"id":1,"nic":"x"}]}`, []finding.RuleID{"type-changed"}},
		"a parent that's gone": {`{"vms":[{"id":1}]}`, []finding.RuleID{"field-removed"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := monitor(t, healthy)
			m.ignored = blind.ignored
			m.check(1, `{"vms":[{"id":1,"nic":{"ip":null}}]}`)
			m.slack.Expect("ip became null")
			m.check(runsToClear, blind.body)
			m.slack.Expect()
			m.check(runsToClear, healthy)
			m.slack.Expect("1 finding cleared")
		})
	}
}

func TestWhatCouldNotBeSeenDoesNotClear(t *testing.T) {
	const null = `{"pages":[{"vms":[{"ip":null}]}]}`
	m := monitor(t, `{"pages":[{"vms":[{"ip":1}]},{"vms":[]}]}`)
	m.check(1, null)
	m.slack.Expect("became null")
	m.check(runsToClear, `{"pages":[{"vms":[]}]}`)
	m.fail(1)
	m.check(1, null)
	m.slack.Expect()
}

func TestAnAcceptedNullOrAbsenceClearsAtOnce(t *testing.T) {
	const changed = `{"a":null,"c":1}`
	m := monitor(t, `{"a":{"x":1},"b":1,"c":1}`)
	m.check(1, changed)
	m.slack.Expect("2 new breaking changes")
	m.record(changed)
	m.check(1, changed)
	m.slack.Expect("2 findings cleared")
}

func TestAnIgnoredFindingHasNotCleared(t *testing.T) {
	m := monitor(t, sound)
	m.check(1, broken)
	m.slack.Expect("became null")
	m.ignored = []finding.RuleID{"became-null"}
	m.check(runsToClear, broken)
	m.slack.Expect()
	m.ignored = nil
	m.check(1, broken)
	m.slack.Expect("became null")
}

func TestAFindingThatReachesAnotherEndpointIsNewsOnce(t *testing.T) {
	zones := func(vm, disk string) string {
		return formattest.HAR(
			formattest.Get{Path: "/vms/1", Body: `{"zone":` + vm + `}`},
			formattest.Get{Path: "/disks/1", Body: `{"zone":` + disk + `}`},
		)
	}
	m := monitor(t, zones("1", "1"))
	m.check(1, zones("null", "1"))
	m.slack.Expect("/vms/")
	m.check(1, zones("null", "null"))
	m.slack.Expect("now also in `GET /disks/")
	m.check(1, zones("null", "1"))
	m.check(1, zones("null", "null"))
	m.slack.Expect()
}

func TestOneCauseIsToldOnceWhicheverPathLeads(t *testing.T) {
	list := func(ip string) formattest.Get {
		return formattest.Get{Path: "/vms", Body: `{"vms":[{"id":1,"ip":` + ip + `}]}`}
	}
	item := func(ip string) formattest.Get {
		return formattest.Get{Path: "/vms/1", Body: `{"id":1,"ip":` + ip + `}`}
	}
	m := monitor(t, formattest.HAR(list(`"a"`), item(`"a"`)))
	m.check(1, formattest.HAR(list("null")))
	m.slack.Expect("became null")
	m.check(1, formattest.HAR(list("null"), item("null")))
	m.slack.Expect()
}

func TestAWorseVerdictOrAWiderCrashIsNews(t *testing.T) {
	crash := func(addresses ...string) finding.Verdict {
		return finding.Verdict{Impact: finding.Panic, Proven: true, Addresses: addresses}
	}
	m := monitor(t, sound)
	for _, run := range []struct {
		severity finding.Severity
		verdict  finding.Verdict
		want     []string
	}{
		{severity: finding.Warning, want: []string{"1 new warning"}},
		{severity: finding.Breaking, verdict: crash("acme_vm.a"), want: []string{"1 new breaking change", "acme_vm.a"}},
		{severity: finding.Warning},
		{severity: finding.Breaking, verdict: crash("acme_vm.a")},
		{severity: finding.Breaking, verdict: crash("acme_vm.a", "acme_vm.b"), want: []string{"acme_vm.b"}},
		{severity: finding.Breaking, verdict: crash("acme_vm.b")},
	} {
		r := m.report(broken)
		r.Findings[0].Severity = run.severity
		r.Findings[0].Verdict = run.verdict
		m.notify(r)
		m.slack.Expect(run.want...)
	}
}

func TestAContractThatStaysUncheckedIsTold(t *testing.T) {
	m := monitor(t, sound)
	skip := func() {
		r := m.report(sound)
		r.Probes[0].Uncompared = []schema.ID{{Subject: "disks"}}
		m.notify(r)
	}
	for range runsUnchecked - 1 {
		skip()
	}
	m.slack.Expect()
	skip()
	m.slack.Expect("1 of the 2 contracts in the snapshot was not checked in the last 5 runs")
	skip()
	m.slack.Expect()
}

func TestAThousandHostileFindingsFitOneMessage(t *testing.T) {
	body := func(value string) string {
		fields := []string{`"ok":true`}
		for i := range 1000 {
			// Letters, since keys that differ in a number would be read as those of a map.
			letters := strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(i))
			key := "<!channel> <@U1> @here`" + strings.Repeat("&", 60) + letters
			fields = append(fields, `"`+key+`":`+value)
		}
		return "{" + strings.Join(fields, ",") + "}"
	}
	m := monitor(t, body("1"))
	m.check(1, body("null"))
	m.slack.Expect("1000 new breaking changes", "&lt;!channel&gt;", "more new findings")
	m.check(runsToClear, body("1"))
	m.slack.Expect("1000 findings cleared")
}

func TestAPlanThatChangesMoreResourcesIsNews(t *testing.T) {
	m := monitor(t, sound)
	update := func(addresses ...string) {
		r := m.report(broken)
		r.Findings[0].ApplyVerdict(finding.Verdict{Impact: finding.Diff, Proven: true, Addresses: addresses})
		m.notify(r)
	}
	update("acme_vm.a")
	m.slack.Expect("1 new warning", "the next plan updates 1 acme_vm")
	update("acme_vm.a")
	m.slack.Expect()
	update("acme_vm.a", "acme_vm.b")
	m.slack.Expect("the next plan updates 2 acme_vm")
}
