package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
)

// overview sorts the proposed probes by what they see, a line for each.
type overview struct {
	upstream, waiting, committed, unwatched []string
	// lacking are the variables that the waiting probes need.
	lacking []string
}

// addLive files a probe that calls upstream. off says why it is switched off, if it is.
func (o *overview) addLive(name, what, off string, needs ...requirement) {
	lacking := slices.Concat(slices.DeleteFunc(needs, requirement.isMet)...)
	switch {
	case off != "":
		o.addOff(name, what, off)
	case len(lacking) > 0:
		o.waiting = append(o.waiting, name+": "+what)
		o.lacking = append(o.lacking, lacking...)
	default:
		o.upstream = append(o.upstream, name+": "+what)
	}
}

func (o *overview) addOff(name, what, why string) {
	o.addUnwatched("%s: the probe %q is switched off, since %s", what, name, why)
}

func (o *overview) addUnwatched(format string, args ...any) {
	o.unwatched = append(o.unwatched, fmt.Sprintf(format, args...))
}

func (o *overview) addPlan(probe planProbe) {
	var needs []requirement
	for _, name := range probe.unassigned {
		needs = append(needs, requirement{name})
	}
	what := probe.what
	if probe.Workspace != "" {
		what += ", in the workspace " + probe.Workspace
	}
	o.addLive(probe.Name, what, probe.Off, needs...)
}

func (o *overview) addRefresh(probe refreshProbe) {
	read := cmp.Or(probe.what, "each data source that needs no argument")
	o.addLive(probe.Name, "the API's answers as the provider reads "+read, probe.Off, probe.requirements()...)
	if probe.AllData && probe.Off == "" {
		o.addUnwatched("the reads of resources: give %q a `state` that holds some, or their ids under `import`",
			probe.Name)
	}
}

func (o *overview) addTests(probe testsProbe, config string) {
	switch {
	case probe.Answers == fromCassettes:
		o.committed = append(o.committed, probe.Name+": the acceptance tests, on their cassettes; "+
			"they see the API change only when you record those again")
	case probe.Answers == fromServer:
		o.addLive(probe.Name, "the acceptance tests, on a server that the workflow starts as for "+probe.Step+
			"; they see a new release only if that starts one", "")
	case probe.Step != "":
		o.addUnwatched("the acceptance tests' traffic, until %s runs the probe %q; %s says how",
			probe.Step, probe.Name, config)
	default:
		o.addUnwatched("the acceptance tests' traffic: they create resources, so the probe %q runs only by name",
			probe.Name)
	}
}

func (p *proposal) overview() (o overview) {
	for _, probe := range p.Plans {
		o.addPlan(probe)
	}
	for _, probe := range p.Refreshes {
		o.addRefresh(probe)
	}
	for _, probe := range p.Tests {
		o.addTests(probe, p.Config)
	}
	for _, probe := range p.Models {
		o.addLive(probe.Name, "the vendor's model, "+probe.what, probe.Off)
	}
	for _, probe := range p.Releases {
		if probe.Off == "" {
			o.addLive(probe.Name, "the schema of each new release of "+probe.Source, "")
		}
	}
	for _, probe := range p.Committed {
		if probe.Off != "" {
			o.addOff(probe.Name, probe.what, probe.Off)
		} else {
			o.committed = append(o.committed, probe.Name+": "+probe.what)
		}
	}
	if p.Source != "" {
		const code = "the provider's code: the unguarded uses and the breaks in its schema that a pull request adds"
		o.committed = append(o.committed, code)
	}
	o.unwatched = append(o.unwatched, p.passedOver...)
	return o
}

// summary says what is watched, what is not, and what is left to do.
func (p *proposal) summary() (lines []string) {
	o := p.overview()
	section := func(title string, items []string) {
		if len(items) > 0 {
			lines = append(lines, "", title)
		}
		for _, item := range items {
			lines = append(lines, "  "+item)
		}
	}
	section("Sees upstream, every six hours:", o.upstream)
	section("Will see upstream once it has its credentials:", o.waiting)
	section("Sees only what is committed, in each pull request:", o.committed)
	section("Not watched:", o.unwatched)
	if len(o.upstream) == 0 {
		lines = append(lines, "", "Nothing sees upstream yet, so a change to the API would go unnoticed.")
	}
	if len(p.Plans) > 0 {
		lines = append(lines, "", "No value is copied from your configuration: "+
			"in a plan, the CLI itself works out each provider's endpoint and credentials.")
	}
	section("Next:", p.steps(o))
	return lines
}

// steps numbers what is left to do.
func (p *proposal) steps(o overview) (steps []string) {
	for _, s := range p.uninitialised {
		steps = append(steps, fmt.Sprintf("Run `%s init` in %s/.", s.CLI, s.Dir))
	}
	for _, probe := range p.Tests {
		if probe.Build != "" {
			steps = append(steps, probe.proveStep())
		}
	}
	steps = append(steps, p.firstStep(o), p.secondStep())
	steps = append(steps, collect.Distinct(p.advice)...)
	for i, step := range steps {
		steps[i] = fmt.Sprintf("%d. %s", i+1, step)
	}
	return steps
}

func (a testsProbe) proveStep() string {
	const purpose = "to see where the provider would crash"
	command := "drift prove"
	if a.OnDemand {
		command += " " + a.Name
	}
	switch a.Answers {
	case fromCassettes:
		return fmt.Sprintf("Run `%s` %s. It needs terraform or tofu, and no credentials.", command, purpose)
	case fromServer:
		return fmt.Sprintf("Start the server as for %s, and run `%s` %s.", a.Step, command, purpose)
	}
	return fmt.Sprintf("With the tests' credentials, run `%s --save recordings` once %s. It creates real resources. "+
		"Commit the recording and add its key as the secret %s, and the gate replays it.",
		command, purpose, secret.KeyVariable)
}

func (p *proposal) firstStep(o overview) string {
	const record = "`drift record`, and commit and push what it writes."
	switch {
	case len(o.waiting) > 0:
		return fmt.Sprintf("Export credentials that can only read (%s), and whatever else the provider needs. Then run %s",
			strings.Join(collect.Distinct(o.lacking), ", "), record)
	case len(o.upstream) > 0:
		return "Run " + record
	case p.TestsOn(fromAPI) != nil:
		return fmt.Sprintf("Run `drift record %s`, which runs the acceptance tests once, and commit what it writes.",
			p.TestsOn(fromAPI).Name)
	}
	return fmt.Sprintf("Switch on a probe of the API in %s. Then run %s", p.Config, record)
}

func (p *proposal) secondStep() string {
	all := p.Settings()
	step := "Add the repository secret SLACK_WEBHOOK_URL"
	if len(all.Secrets) > 0 {
		step = "Add the repository secrets " + secretName(strings.Join(all.Secrets, ", ")) + " and SLACK_WEBHOOK_URL"
	}
	if len(all.Variables) > 0 {
		step += ", and as a variable any of " + strings.Join(all.Variables, ", ") + " that you set"
	}
	lacksCredentials := func(probe refreshProbe) bool { return probe.Off == "" && len(probe.Secrets) == 0 }
	switch {
	case len(p.Plans) > 0:
		return step + ". The workflow needs every credential that a plan does, of each provider and backend: " +
			"add each as a secret, and pass it under `env` in " + scheduleWorkflow + "."
	case slices.ContainsFunc(p.Refreshes, lacksCredentials):
		return step + ". Put the provider's credentials under `env` in " + scheduleWorkflow + "."
	}
	return step + "."
}
