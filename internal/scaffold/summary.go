package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/support/collect"
)

// account sorts a plan's probes by what they see.
type account struct {
	upstream, waiting, committed, unwatched []string
	// lacking are the variables that the waiting probes need.
	lacking []string
}

// live files a probe that calls upstream.
func (a *account) live(name, what, off string, needs []string) {
	lacking := (&config.Probe{Needs: needs}).Lacking()
	switch {
	case off != "":
		a.unwatched = append(a.unwatched, fmt.Sprintf("%s: the probe %q is switched off, since %s", what, name, off))
	case len(lacking) > 0:
		a.waiting, a.lacking = append(a.waiting, name+": "+what), append(a.lacking, strings.Split(strings.Join(lacking, " or "), " or ")...)
	default:
		a.upstream = append(a.upstream, name+": "+what)
	}
}

func (p *plan) account() (a account) {
	for _, probe := range p.Refreshes {
		a.live(probe.Name, "the API's answers as the provider reads "+cmp.Or(probe.what, "each data source that needs no argument"), probe.Off, probe.Needs())
		if probe.AllData && probe.Off == "" {
			a.unwatched = append(a.unwatched, fmt.Sprintf("the reads of resources: give %q a `state` that holds some, or their ids under `import`", probe.Name))
		}
	}
	if probe := p.Acceptance; probe != nil {
		a.unwatched = append(a.unwatched, fmt.Sprintf("the acceptance tests' traffic, until %s runs the probe %q; %s says how", probe.Step, probe.Name, p.Config))
	}
	for _, probe := range p.Models {
		a.live(probe.Name, "the vendor's model, "+probe.what, probe.Off, nil)
	}
	for i := 0; p.Lists != nil && i < len(p.Lists.Probes); i++ {
		a.live(p.Lists.Probes[i].Name, "GET "+p.Lists.Probes[i].Path, "", p.Lists.Probes[i].Needs)
	}
	for _, probe := range p.Releases {
		if probe.Off == "" {
			a.live(probe.Name, "the schema of each new release of "+probe.Source, "", nil)
		}
	}
	for _, probe := range p.Committed {
		if probe.Off != "" {
			a.live(probe.Name, probe.what, probe.Off, nil)
		} else {
			a.committed = append(a.committed, probe.Name+": "+probe.what)
		}
	}
	if p.Source != "" {
		a.committed = append(a.committed, "the provider's code: the unguarded uses and the breaks in its schema that a pull request adds")
	}
	a.unwatched = append(a.unwatched, p.passedOver...)
	return a
}

// summary says what is watched, what is not, and what is left to do.
func (p *plan) summary() (lines []string) {
	a := p.account()
	section := func(title string, items []string) {
		if len(items) > 0 {
			lines = append(lines, "", title)
		}
		for _, item := range items {
			lines = append(lines, "  "+item)
		}
	}
	section("Sees upstream, every six hours:", a.upstream)
	section("Will see upstream once it has its credentials:", a.waiting)
	section("Sees only what is committed, in each pull request:", a.committed)
	section("Not watched:", a.unwatched)
	if len(a.upstream) == 0 {
		lines = append(lines, "", "Nothing sees upstream yet, so a change to the API would go unnoticed.")
	}
	section("Next:", []string{"1. " + p.firstStep(a), "2. " + p.secondStep()})
	return lines
}

func (p *plan) firstStep(a account) string {
	const record = "`drift record`, and commit and push what it writes."
	switch {
	case len(a.waiting) > 0:
		return fmt.Sprintf("Export credentials that can only read (%s), and whatever else the provider needs. Then run %s", strings.Join(collect.Distinct(a.lacking), ", "), record)
	case len(a.upstream) > 0:
		return "Run " + record
	case p.Acceptance != nil:
		return fmt.Sprintf("Run `drift record %s`, which runs the acceptance tests once, and change %s as %s says.", p.Acceptance.Name, p.Acceptance.Step, p.Config)
	}
	return fmt.Sprintf("Switch on a probe of the API in %s. Then run %s", p.Config, record)
}

func (p *plan) secondStep() string {
	all := p.Settings()
	step := "Add the repository secret " + and(append(slices.Clip(all.Secrets), "SLACK_WEBHOOK_URL"))
	if len(all.Secrets) > 0 {
		step = strings.Replace(step, "secret", "secrets", 1)
	}
	if len(all.Variables) > 0 {
		step += ", and as a variable any of " + strings.Join(all.Variables, ", ") + " that you set"
	}
	for _, probe := range p.Refreshes {
		switch {
		case probe.unpublished:
			return step + fmt.Sprintf(". Git ignores %s, so give %q a `state_command` that gets it.", probe.State, probe.Name)
		case probe.Off == "" && len(probe.Secrets) == 0:
			return step + ". Put the provider's credentials under `env` in " + scheduleWorkflow + "."
		}
	}
	return step + "."
}

func and(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// HasLiveProbe reports whether any probe could see upstream, once it is set up.
func (p *plan) HasLiveProbe() bool {
	return len(p.Refreshes)+len(p.Models) > 0 || p.Lists != nil || p.Acceptance != nil
}
