package rehearse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/schema"
)

// step adds something to a plan.
type step func(*project.Planned)

func planOf(steps []step) *project.Planned {
	plugin := &providertest.Plugin{Words: []string{"refused panic"}}
	p := &project.Planned{
		Transcripts: []*provider.Transcript{{Plugin: plugin, Configured: provider.OutcomeOf(nil)}},
		Changes:     map[string]project.Change{},
	}
	for _, add := range steps {
		add(p)
	}
	return p
}

func ends(address string, outcome provider.Outcome) step {
	return func(p *project.Planned) {
		typeName, _, _ := strings.Cut(address, ".")
		call := &provider.Call{Operation: provider.Read, Address: address, Type: typeName}
		call.Stored.State = []byte(`{"password": "hunter2"}`)
		p.Transcripts[0].Calls = append(p.Transcripts[0].Calls, &provider.Made{Call: call, Outcome: outcome})
	}
}

func prints(address string, change project.Change) step {
	return func(p *project.Planned) { p.Changes[address] = change }
}

func plans(address string, change project.Change, attributes ...string) step {
	return func(p *project.Planned) {
		plan := &provider.Plan{Updated: attributes}
		if change.Action == project.Replace {
			plan.Forcing = attributes
		}
		ends(address, provider.Outcome{Status: provider.Succeeded, Plan: plan})(p)
		prints(address, change)(p)
	}
}

func crashAt(line int) *provider.Crash {
	site := finding.Site{File: "vm.go", Line: line, Function: fmt.Sprint("read", line)}
	return &provider.Crash{Panic: "panic: hunter2", Sites: []finding.Site{site}}
}

func TestWhatOnlyTheNewPlanHas(t *testing.T) {
	type steps = []step
	const a, b = "acme_vm.a", "acme_disk.b"
	update := project.Change{Action: project.Update}
	replace := project.Change{Action: project.Replace}
	create := project.Change{Action: project.Create}
	quiet := plans(a, project.Change{})
	edits := steps{plans(a, update, "tags"), plans(b, replace, "zone"), prints("acme_vm.c", create)}
	refusal := provider.OutcomeOf(provider.Diagnostic{Text: "refused hunter2"})
	panics := func(address string, line int) step { return ends(address, provider.OutcomeOf(crashAt(line))) }
	gone := steps{ends(a, provider.Outcome{Status: provider.Gone}), prints(a, create)}
	unconfigured := steps{ends(a, refusal), func(p *project.Planned) { p.Transcripts[0].Configured = refusal }}
	crashes := func(p *project.Planned) { p.Transcripts[0].Crashes = []*provider.Crash{crashAt(1)} }
	fails := func(p *project.Planned) { p.Failed = true }
	for name, c := range map[string]struct {
		before, after steps
		want          []string
		// problem and note are the start of the only error and notice.
		problem, note string
	}{
		"nothing":      {before: steps{quiet}, after: steps{quiet}},
		"no resources": {problem: "the plan read no resource"},
		"one change in two types": {
			after: steps{plans(a, update, "region"), plans(b, update, "region")},
			want:  []string{"upgrade-updates diff [acme_disk.b acme_vm.a] [region]"},
		},
		"two changes": {
			after: steps{plans(a, replace, "zone"), plans(b, update, "zone")},
			want:  []string{"upgrade-replaces replace [acme_vm.a] [zone]", "upgrade-updates diff [acme_disk.b] [zone]"},
		},
		"the user's edits": {before: edits, after: edits},
		"an update beside an edit": {
			before: steps{plans(a, update, "tags")}, after: steps{plans(a, update, "region", "tags")},
			want: []string{"upgrade-updates diff [acme_vm.a] [region]"},
		},
		"an edit that now replaces": {
			before: steps{plans(a, update, "tags")}, after: steps{plans(a, replace, "tags")},
			want: []string{"upgrade-replaces replace [acme_vm.a] [tags]"},
		},
		"what the CLI ignores": {before: steps{quiet}, after: steps{plans(a, project.Change{}, "tags")}},
		"a taint, where the present release cannot plan": {
			before: steps{fails}, after: steps{plans(a, project.Change{Action: project.Replace, Reason: "tainted"})},
		},
		"a change, where the present release cannot read": {
			before: steps{ends(a, refusal)}, after: steps{plans(a, update, "tags")},
			want: []string{"upgrade-updates diff [acme_vm.a] [tags]"}, note: "the present release cannot plan",
		},
		"no longer found": {before: steps{quiet}, after: gone, want: []string{"upgrade-replaces vanishes [acme_vm.a] []"}},
		"already gone":    {before: gone, after: gone},
		"another count": {
			before: steps{quiet},
			after:  steps{quiet, prints(a, project.Change{Action: project.Delete}), prints(b, create)},
			want:   []string{"upgrade-replaces  [acme_vm.a] []", "upgrade-updates  [acme_disk.b] []"},
		},
		"an error": {
			before: steps{quiet}, after: steps{ends(a, refusal)}, want: []string{"upgrade-failed read-error [acme_vm.a] []"},
		},
		"an error with either release": {
			before: steps{panics(a, 1)}, after: steps{ends(a, refusal)}, problem: "acme_vm.a could not be rehearsed",
		},
		"an error that becomes a panic": {
			before: steps{ends(a, refusal)}, after: steps{panics(a, 1), crashes},
			want: []string{"upgrade-panicked panic [acme_vm.a] [] vm.go:1"}, note: "the present release cannot plan",
		},
		"panics at two lines": {
			after: steps{panics(a, 1), panics(b, 2)},
			want:  []string{"upgrade-panicked panic [acme_vm.a] [] vm.go:1", "upgrade-panicked panic [acme_disk.b] [] vm.go:2"},
		},
		"a panic of no stored resource": {
			before: steps{quiet}, after: steps{quiet, crashes}, want: []string{"upgrade-panicked panic [] [] vm.go:1"},
		},
		"that panic with either release": {before: steps{quiet, crashes}, after: steps{quiet, crashes}},
		"the new release cannot be configured": {
			before: steps{quiet}, after: unconfigured, want: []string{"upgrade-failed read-error [acme_vm.a] []"},
		},
		"neither can": {before: unconfigured, after: unconfigured, problem: "the provider acme could not be configured"},
		"a plan that ends early": {
			before: steps{quiet}, after: steps{fails}, problem: "the plan with the new release did not get to its end",
		},
	} {
		t.Run(name, func(t *testing.T) {
			compared := comparison{before: planOf(c.before), after: planOf(c.after), subject: schema.ProviderSort.Of("acme")}
			r := compared.report()
			var got, problems []string
			for _, f := range r.Findings {
				got = append(got, summaryOf(f))
			}
			for _, err := range r.Errors {
				problems = append(problems, err.Message)
			}
			if difference := cmp.Diff(c.want, got); difference != "" {
				t.Errorf("-want +got:\n%s", difference)
			}
			expectOnly(t, problems, c.problem)
			expectOnly(t, r.Notices, c.note)
			if all := fmt.Sprint(got, problems); strings.Contains(all, "hunter2") {
				t.Errorf("a value is in %s", all)
			}
		})
	}
}

func summaryOf(f *finding.Finding) string {
	summary := fmt.Sprintf("%s %s %v %v", f.Rule, f.Impact, f.Addresses, f.Attributes)
	for _, site := range f.Sites {
		summary += fmt.Sprintf(" %s:%d", site.File, site.Line)
	}
	if said := f.Message + f.Said; strings.Contains(said, "hunter2") {
		summary += said
	}
	return summary
}

func expectOnly(t *testing.T, messages []string, start string) {
	t.Helper()
	if len(messages) != min(len(start), 1) || !strings.HasPrefix(strings.Join(messages, ""), start) {
		t.Errorf("got %q, want %q", messages, start)
	}
}
