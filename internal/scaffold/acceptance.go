package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
)

// acceptanceProbe is the traffic of the acceptance tests that a workflow runs.
type acceptanceProbe struct {
	Name string
	// Step is the file and line that run them now.
	Step    string
	Command []string
	Env     map[string]string
	Needs   []string
	// Only has the hosts to record, and Endpoints the variables that may lead to an API on loopback.
	Only, Endpoints []string
	// Matrix is the dimension that the command depends on, if any, and Each its values.
	Matrix string
	Each   []string

	rank int
}

var (
	testCommand    = regexp.MustCompile(`\bgo test\b|\bgotestsum\b`)
	setsAcceptance = regexp.MustCompile(`\bTF_ACC=["']?[\w$]`)
	sweeper        = regexp.MustCompile(`(?i)sweep`)
	makeCommand    = regexp.MustCompile(`\bmake((?: +[\w./=-]+)+)`)
	expression     = regexp.MustCompile(`\$\{\{\s*(.*?)\s*\}\}`)
	matrixValue    = regexp.MustCompile(`^[\w.-]+$`)
	needsNoShell   = regexp.MustCompile(`^[\w./-]+(?: +(?:[\w./:=,@+-]|\$\{each\})+)*$`)
	debugVariable  = regexp.MustCompile(`^TF_LOG|_DEBUG$`)
)

// addAcceptance takes the step most likely to call the real API: with credentials, and on a schedule.
func (p *plan) addAcceptance(r *repository, recordedHosts []string) {
	makefile := readText("GNUmakefile") + readText("Makefile") + readText("makefile")
	var unwrappable string
	for _, s := range stepsOf(r.flows) {
		if !runsAcceptanceTests(s.Run.Value, s.Env, makefile) {
			continue
		}
		planned := &acceptanceProbe{Step: fmt.Sprintf("%s:%d", s.flow.file, s.Run.Line), Only: recordedHosts}
		planned.takeEnvironment(s.Env)
		if prefix := cmp.Or(r.ownSettings().Prefix, settingsIn(strings.Join(planned.Needs, " "), "").Prefix); prefix != "" {
			planned.Endpoints = []string{prefix + "*"}
		}
		planned.rank = rankOf(len(planned.Needs) > 0 || !s.job.Services.IsZero(), s.flow.isScheduled())
		switch {
		case planned.rank < reachesAPI && len(recordedHosts) > 0: // without credentials, the tests only replay the recordings
		case !planned.takeCommand(s):
			unwrappable = planned.Step
		case p.Acceptance == nil || planned.rank > p.Acceptance.rank:
			p.Acceptance = planned
		}
	}
	switch {
	case p.Acceptance != nil:
		p.Acceptance.Name = p.name("acceptance", "")
	case unwrappable != "":
		p.passOver("the acceptance tests of %s, whose command only GitHub can work out: put it in a `traffic` probe", unwrappable)
	}
}

const reachesAPI = 2

func rankOf(hasCredentials, scheduled bool) (rank int) {
	if hasCredentials {
		rank += reachesAPI
	}
	if scheduled {
		rank++
	}
	return rank
}

// runsAcceptanceTests looks for TF_ACC, which the plugin libraries need, beside a test command; also in the recipes of make.
func runsAcceptanceTests(script string, env environment, makefile string) bool {
	for _, call := range makeCommand.FindAllStringSubmatch(script, -1) {
		for target := range strings.FieldsSeq(call[1]) {
			script += regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(target) + `:.*\n(?:\t.*\n?)*`).FindString(makefile)
		}
	}
	// A sweeper is started as a test too, and deletes resources.
	return testCommand.MatchString(script) && !sweeper.MatchString(script) && (env["TF_ACC"] != "" || setsAcceptance.MatchString(script))
}

// takeEnvironment copies the plain settings, so that the probe also runs outside the workflow.
func (a *acceptanceProbe) takeEnvironment(env environment) {
	a.Env = map[string]string{"GOFLAGS": "${GOFLAGS:-} -count=1"} // a cached result makes no calls
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch value := env[name]; {
		case strings.Contains(value, "${{"):
			if secret.NamesCredential(name) && !strings.Contains(strings.ToLower(value), "github.token") && !strings.Contains(value, "secrets.GITHUB_TOKEN") {
				a.Needs = append(a.Needs, name)
			}
		case secret.LooksSecret(name), strings.Contains(value, "@"), secret.LooksLikeToken(value), debugVariable.MatchString(name), path.IsAbs(value), name == "GOFLAGS":
		default:
			a.Env[name] = literal(value)
		}
	}
}

// takeCommand reports false for a script with an expression, other than one dimension of its matrix.
func (a *acceptanceProbe) takeCommand(s placedStep) bool {
	const placeholder = "\x00"
	script := strings.TrimSpace(s.Run.Value)
	understood := true
	if s.WorkingDirectory != "" {
		script = fmt.Sprintf("cd %q\n%s", s.WorkingDirectory, script)
	}
	script = expression.ReplaceAllStringFunc(script, func(reference string) string {
		key, inMatrix := strings.CutPrefix(expression.FindStringSubmatch(reference)[1], "matrix.")
		values := s.job.matrixValues(key)
		understood = understood && inMatrix && len(values) > 0 && (a.Matrix == "" || a.Matrix == key) &&
			!slices.ContainsFunc(values, func(value string) bool { return !matrixValue.MatchString(value) })
		a.Matrix = key
		a.Each = collect.Distinct(values)
		return placeholder
	})
	script = strings.ReplaceAll(literal(script), placeholder, variable("each"))
	a.Command = strings.Fields(script)
	if !needsNoShell.MatchString(script) {
		a.Command = []string{"bash", "-ec", script}
	}
	return understood
}
