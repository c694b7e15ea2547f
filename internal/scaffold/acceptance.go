package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// answers says where the tests of a probe get theirs.
type answers string

const (
	fromCassettes answers = "cassettes"
	// fromServer is one that the workflow starts, and throws away.
	fromServer answers = "server"
	fromAPI    answers = "api"
)

// testsProbe runs the repository's acceptance tests.
type testsProbe struct {
	Name     string
	Answers  answers
	OnDemand bool
	// Step is the file and line that run them now, if a workflow does.
	Step    string
	Command []string
	Env     map[string]string
	Needs   []string
	// Build is the folder of the provider's main package, if there is one.
	Build     string
	Cassettes []string
	// Endpoints has the variables that may lead to an API on loopback.
	Endpoints []string
	// Matrix is the dimension that the command depends on, if any, and Each its values.
	Matrix string
	Each   []string
}

var (
	matrixValue   = lazy.Regexp(`^[\w.-]+$`)
	needsNoShell  = lazy.Regexp(`^[\w./-]+(?: +(?:[\w./:=,@+-]|\$\{each\})+)*$`)
	runnerSetting = lazy.Regexp(`^TF_LOG|_DEBUG$|^GOFLAGS$|^TF_ACC_TERRAFORM_`)
	startsTest    = lazy.Regexp(`\.(?:Parallel|Unit)?Test\(\w+, *\w+\.TestCase\{|\bresource\.TestCase\b`)
)

// addTests proposes the tests on their cassettes, and the run of them that is best placed to see the API.
func (p *proposal) addTests(r *repository, cassettes []observe.Found) {
	runs := r.testRuns()
	canRun := r.module.builds() && (len(runs) > 0 || r.hasAcceptanceTests())
	if canRun && len(cassettes) > 0 {
		p.addReplayed(r, runs, cassettes)
	}
	p.addLive(r, runs, len(cassettes) > 0)
	if canRun && len(p.Tests) == 0 {
		run := replayingRun(runs)
		proposed := r.liveProbe(run, fromAPI)
		proposed.Name = p.name("acceptance", "")
		proposed.Command = r.goTest(run.arguments)
		p.Tests = append(p.Tests, proposed)
	}
	p.TestsCLI = r.testsCLI()
}

func (r *repository) hasAcceptanceTests() bool {
	return slices.ContainsFunc(r.goFiles(), func(name string) bool {
		return strings.HasSuffix(name, "_test.go") && startsTest().MatchString(readText(name))
	})
}

// testsCLI is Terraform, unless the workflows install only OpenTofu.
func (r *repository) testsCLI() string {
	installs := func(action string) bool {
		return slices.ContainsFunc(r.flows, func(flow workflow) bool { return strings.Contains(flow.text, action) })
	}
	if installs("/setup-opentofu@") && !installs("/setup-terraform@") {
		return tofuCLI
	}
	return terraformCLI
}

// addLive takes the first step that it can of those that reach a server.
func (p *proposal) addLive(r *repository, runs []testRun, hasCassettes bool) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run testRun) bool { return run.step == nil })
	slices.SortStableFunc(runs, func(a, b testRun) int { return r.reach(b) - r.reach(a) })
	var obstacle string
	for _, run := range runs {
		source := fromAPI
		if r.hasOwnServer(run) {
			source = fromServer
		}
		proposed := r.liveProbe(run, source)
		isUnconnected := run.mode() == unsaid && source == fromAPI && len(run.credentials()) == 0
		switch {
		case hasCassettes && (run.mode() == replaying || isUnconnected):
		case run.mode() == recording:
			obstacle = cmp.Or(obstacle, run.where()+", which record their cassettes again: "+
				"commit what they write in a pull request, and the gate compares it")
		case !proposed.takeCommand(*run.step):
			obstacle = cmp.Or(obstacle, run.where()+", whose command only GitHub can work out: put it in a `traffic` probe")
		default:
			proposed.Name = p.name("acceptance", "")
			proposed.Step = run.where()
			if source == fromServer {
				p.addServer(run)
			}
			p.Tests = append(p.Tests, proposed)
			return
		}
	}
	if obstacle != "" {
		p.passOver("the acceptance tests of %s", obstacle)
	}
}

// reach ranks a step: with a server of its own, which costs nothing; with credentials; and on a schedule.
func (r *repository) reach(run testRun) (rank int) {
	if r.hasOwnServer(run) {
		rank += 4
	}
	if len(run.credentials()) > 0 {
		rank += 2
	}
	if run.step.flow.isScheduled() {
		rank++
	}
	return rank
}

// liveProbe still lacks its name and command.
func (r *repository) liveProbe(run testRun, source answers) testsProbe {
	proposed := testsProbe{Answers: source, Build: r.module.main, Env: run.plainEnv(source), OnDemand: true}
	if prefix := r.prefixFor(run); prefix != "" {
		proposed.Endpoints = []string{prefix + "*"}
	}
	switch {
	case source == fromServer:
		proposed.OnDemand = !r.keepToServer(run, proposed.Env)
	case len(run.credentials()) > 0:
		proposed.Needs = run.credentials()
	case run.step == nil:
		proposed.Needs = r.ownSettings().Needs()
	}
	return proposed
}

// prefixFor returns what the provider's variables start with, or "".
func (r *repository) prefixFor(run testRun) string {
	names := strings.Join(slices.Sorted(maps.Keys(run.env)), " ")
	return cmp.Or(r.ownSettings().Prefix, ownSettingsIn(names, r.module.name).Prefix)
}

// plainEnv has the settings that are written out, so that the probe also runs outside the workflow. What looks like a
// credential is among them only if it is given to cassettes or a throwaway server, and so opens nothing.
func (run testRun) plainEnv(source answers) map[string]string {
	env := map[string]string{"TF_ACC": "1"}
	mayBeReal := source == fromAPI || source == fromCassettes && len(run.credentials()) > 0
	for name, value := range run.env {
		isForTheRunner := runnerSetting().MatchString(name) || path.IsAbs(value) || isExpression(value)
		mayBeSecret := mayBeReal && run.looksSecret(value)
		if !isForTheRunner && !mayBeSecret && value != "" {
			env[name] = literal(value)
		}
	}
	return env
}

// looksSecret goes by a value, and by the name of each variable that is a part of it.
func (run testRun) looksSecret(value string) bool {
	const shortest = 4 // a shorter value is a part of others by chance
	for name, own := range run.env {
		isPart := own == value || len(own) >= shortest && strings.Contains(value, own)
		if isPart && secret.LooksSecret(name) {
			return true
		}
	}
	return secret.LooksLikeToken(value) || strings.Contains(value, "@")
}

// takeCommand reports false for a script with an expression, other than a variable or one dimension of its matrix.
func (a *testsProbe) takeCommand(s placedStep) bool {
	const placeholder = "\x00"
	script := strings.TrimSpace(s.Run.Value)
	understood := true
	if s.WorkingDirectory != "" {
		script = fmt.Sprintf("cd %q\n%s", s.WorkingDirectory, script)
	}
	script = expression().ReplaceAllStringFunc(script, func(reference string) string {
		context, key := partsOf(reference)
		switch context {
		case "env":
			return variable(key)
		case "secrets", "vars":
			a.Needs = collect.Distinct(append(a.Needs, key))
			return variable(key)
		}
		understood = understood && context == "matrix" && a.takeMatrix(key, s.job.matrixValues(key))
		return placeholder
	})
	script = strings.ReplaceAll(literal(script), placeholder, variable("each"))
	a.Command = strings.Fields(script)
	if !needsNoShell().MatchString(script) {
		a.Command = []string{"bash", "-ec", script}
	}
	// A cached result makes no calls, and go's own limit is ten minutes.
	a.Env["GOFLAGS"] = "${GOFLAGS:-} -count=1 -timeout=0"
	return understood
}

func (a *testsProbe) takeMatrix(key string, values []string) bool {
	isSecondDimension := a.Matrix != "" && a.Matrix != key
	hasOddValue := slices.ContainsFunc(values, func(value string) bool { return !matrixValue().MatchString(value) })
	a.Matrix = key
	a.Each = collect.Distinct(values)
	return len(values) > 0 && !isSecondDimension && !hasOddValue
}
