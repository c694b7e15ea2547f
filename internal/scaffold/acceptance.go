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

	// hasCredentials means that the step can reach an API: it has secrets, or its job starts a service.
	hasCredentials, scheduled bool
}

// beats reports whether a step is likelier than another to call the real API.
func (a *acceptanceProbe) beats(other *acceptanceProbe) bool {
	if a.hasCredentials != other.hasCredentials {
		return a.hasCredentials
	}
	return a.scheduled && !other.scheduled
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
func (p *proposal) addAcceptance(r *repository, recordedHosts []string) {
	makefile := readText("GNUmakefile") + readText("Makefile") + readText("makefile")
	var unwrappable string
	for _, s := range stepsOf(r.flows) {
		if !runsAcceptanceTests(s.Run.Value, s.Env, makefile) {
			continue
		}
		proposed := &acceptanceProbe{Step: fmt.Sprintf("%s:%d", s.flow.file, s.Run.Line), Only: recordedHosts}
		proposed.takeEnvironment(s.Env)
		prefix := cmp.Or(r.ownSettings().Prefix, settingsIn(strings.Join(proposed.Needs, " "), "").Prefix)
		if prefix != "" {
			proposed.Endpoints = []string{prefix + "*"}
		}
		proposed.hasCredentials = len(proposed.Needs) > 0 || !s.job.Services.IsZero()
		proposed.scheduled = s.flow.isScheduled()
		switch {
		case !proposed.hasCredentials && len(recordedHosts) > 0: // the tests only replay the recordings
		case !proposed.takeCommand(s):
			unwrappable = proposed.Step
		case p.Acceptance == nil || proposed.beats(p.Acceptance):
			p.Acceptance = proposed
		}
	}
	switch {
	case p.Acceptance != nil:
		p.Acceptance.Name = p.name("acceptance", "")
	case unwrappable != "":
		p.passOver("the acceptance tests of %s, whose command only GitHub can work out: put it in a `traffic` probe",
			unwrappable)
	}
}

// runsAcceptanceTests looks for TF_ACC, which the plugin libraries need, beside a test command.
// It looks in the recipes that a script has make run, too.
func runsAcceptanceTests(script string, env environment, makefile string) bool {
	for _, call := range makeCommand.FindAllStringSubmatch(script, -1) {
		for target := range strings.FieldsSeq(call[1]) {
			script += regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(target) + `:.*\n(?:\t.*\n?)*`).FindString(makefile)
		}
	}
	// A sweeper is started as a test too, and deletes resources.
	runsTests := testCommand.MatchString(script) && !sweeper.MatchString(script)
	return runsTests && (env["TF_ACC"] != "" || setsAcceptance.MatchString(script))
}

// takeEnvironment copies the plain settings, so that the probe also runs outside the workflow.
func (a *acceptanceProbe) takeEnvironment(env environment) {
	a.Env = map[string]string{"GOFLAGS": "${GOFLAGS:-} -count=1"} // a cached result makes no calls
	for _, name := range slices.Sorted(maps.Keys(env)) {
		value := env[name]
		isExpression := strings.Contains(value, "${{")
		switch {
		case isExpression && secret.NamesCredential(name) && !isGitHubsToken(value):
			a.Needs = append(a.Needs, name)
		case !isExpression && isPortable(name, value):
			a.Env[name] = literal(value)
		}
	}
}

func isGitHubsToken(expression string) bool {
	return strings.Contains(strings.ToLower(expression), "github.token") ||
		strings.Contains(expression, "secrets.GITHUB_TOKEN")
}

// isPortable reports whether a workflow's variable can be copied: it is no secret, and is not for the runner alone.
func isPortable(name, value string) bool {
	mayBeSecret := secret.LooksSecret(name) || secret.LooksLikeToken(value) || strings.Contains(value, "@")
	isForTheRunner := debugVariable.MatchString(name) || path.IsAbs(value) || name == "GOFLAGS"
	return !mayBeSecret && !isForTheRunner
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
		isSecondDimension := a.Matrix != "" && a.Matrix != key
		hasOddValue := slices.ContainsFunc(values, func(value string) bool { return !matrixValue.MatchString(value) })
		if !inMatrix || len(values) == 0 || isSecondDimension || hasOddValue {
			understood = false
		}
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
