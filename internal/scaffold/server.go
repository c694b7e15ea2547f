package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
)

// serverJob is what the scheduled workflow takes from a job that starts a server for its tests.
type serverJob struct {
	// Keys has its container and services, and Steps those before the tests. Each is YAML, indented for its place.
	Keys, Steps string
	// Env has the tests' variables that only GitHub can fill in.
	Env environment

	// lacking has the line of each step or service that could not be copied.
	lacking []string
}

var (
	startsServer = lazy.Regexp(`(?m)\b(?:docker|podman)(?:[ -]compose\b.*? up| run| start)\b|` +
		`\b(?:kind|k3d|minikube) (?:create|cluster|start)\b|\b(?:nohup|systemctl start)\b|[^&]&\s*$`)
	localAddress = lazy.Regexp(`^(?:\w+://)?(?:localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)(?:[:/]|$)`)
	scriptName   = lazy.Regexp(`[\w./-]+\.(?:sh|bash)\b|\./[\w./-]+`)
	addressWords = naming.NewWordList(`addr address url uri host hostname endpoint server`)
	// ownSteps are those that the scheduled workflow has anyway, or does without.
	ownSteps = lazy.Regexp(`^actions/(?:checkout|setup-go|cache|\w+-artifact)\b|/setup-(?:terraform|opentofu)@`)
	// elsewhere matches an expression that has no value in another workflow.
	elsewhere = lazy.Regexp(`\$\{\{[^}]*\b(?:matrix|needs|inputs)\b`)
)

// preparation is the text of all that a job runs up to its tests, with the recipes and scripts that this names.
func (r *repository) preparation(s *placedStep) string {
	var text string
	for _, each := range append(s.earlier(), *s) {
		text += "\n" + r.make.expand(each.Run.Value)
	}
	for _, name := range scriptName().FindAllString(text, -1) {
		text += "\n" + joinLines(readText(name))
	}
	return text
}

// hasOwnServer reports whether a run's job starts the API itself. Starting something is not enough, as that may be a
// database: the provider's address must lead there, or the server bear its name while the tests have no credentials.
func (r *repository) hasOwnServer(run testRun) bool {
	var started []string
	for line := range strings.Lines(r.preparation(run.step)) {
		if startsServer().MatchString(line) {
			started = append(started, line)
		}
	}
	for name, service := range run.step.job.services() {
		started = append(started, name+" "+service.Image)
	}
	if len(started) == 0 {
		return false
	}
	bearsName := r.module.name != "" && strings.Contains(strings.ToLower(strings.Join(started, " ")), r.module.name)
	return r.pinsAddress(run) || bearsName && len(run.credentials()) == 0
}

// pinsAddress reports whether a run gives the provider an address on loopback, or that of a service.
func (r *repository) pinsAddress(run testRun) bool {
	for name, value := range run.env {
		isOwn := strings.HasPrefix(name, r.prefixFor(run)) && addressWords.Ends(name)
		_, rest, _ := strings.Cut(value, "://")
		host, _, _ := strings.Cut(cmp.Or(rest, value), ":")
		_, isService := run.step.job.services()[host]
		if isOwn && !isExpression(value) && (localAddress().MatchString(value) || isService) {
			return true
		}
	}
	return false
}

// keepToServer sees to it that the address in a user's own environment cannot lead the tests to a real API. It reports
// false if it cannot, since only the job knows the server's.
func (r *repository) keepToServer(run testRun, env map[string]string) bool {
	if r.pinsAddress(run) {
		return true
	}
	preparation := r.preparation(run.step)
	addresses := slices.DeleteFunc(slices.Clone(r.ownSettings().Variables), func(name string) bool {
		return !addressWords.Ends(name)
	})
	comesFromJob := func(name string) bool { return run.env[name] != "" || strings.Contains(preparation, name+"=") }
	if len(addresses) == 0 || slices.ContainsFunc(addresses, comesFromJob) {
		return false
	}
	for _, name := range addresses {
		env[name] = ""
	}
	return true
}

func (p *proposal) addServer(run testRun) {
	p.Server = serverJobOf(run)
	for _, place := range p.Server.lacking {
		p.advise("Copy what is at %s to %s, if the server needs it. It has a value that only its own workflow knows.",
			place, scheduleWorkflow)
	}
}

func serverJobOf(run testRun) *serverJob {
	s := run.step
	keys := map[string]any{}
	if services := s.copyOf(&s.job.Services); services != nil {
		keys["services"] = services
	}
	// The services' names lead to them only from a container.
	if container := s.copyOf(&s.job.Container); container != nil {
		keys["container"] = container
		if elsewhere().MatchString(indented(container, 0)) {
			keys["container"] = "golang"
		}
	}
	server := &serverJob{Env: maps.Clone(run.env)}
	var steps []*copiedStep
	for _, earlier := range slices.DeleteFunc(s.earlier(), placedStep.isNeedless) {
		copied := earlier.forSchedule()
		if elsewhere().MatchString(indented(copied, 0)) {
			server.lacking = append(server.lacking, fmt.Sprintf("%s:%d", s.flow.file, max(earlier.Run.Line, earlier.With.Line)))
		} else {
			steps = append(steps, copied)
		}
	}
	maps.DeleteFunc(server.Env, func(_, value string) bool {
		return !isExpression(value) || elsewhere().MatchString(value)
	})
	if elsewhere().MatchString(indented(keys, 0)) {
		server.lacking = append(server.lacking, fmt.Sprintf("%s:%d", s.flow.file, s.job.Services.Line))
		delete(keys, "services")
	}
	if len(keys) > 0 {
		server.Keys = indented(keys, 4)
	}
	if len(steps) > 0 {
		server.Steps = indented(steps, 6)
	}
	return server
}

// copiedStep leaves out a step's condition, which is about the events of its own workflow.
type copiedStep struct {
	Name             string      `yaml:"name,omitempty"`
	ID               string      `yaml:"id,omitempty"`
	Uses             string      `yaml:"uses,omitempty"`
	With             *yaml.Node  `yaml:"with,omitempty"`
	Run              string      `yaml:"run,omitempty"`
	Shell            string      `yaml:"shell,omitempty"`
	WorkingDirectory string      `yaml:"working-directory,omitempty"`
	Env              environment `yaml:"env,omitempty"`
	// ContinueOnError lets drift run all the same, and report that the tests could not.
	ContinueOnError bool `yaml:"continue-on-error"`
}

func (s placedStep) isNeedless() bool {
	return ownSteps().MatchString(s.Uses) || testCommand().MatchString(s.Run.Value) || sweeper().MatchString(s.Run.Value)
}

func (s placedStep) forSchedule() *copiedStep {
	copied := &copiedStep{
		Name: s.resolve(s.Name), ID: s.ID, Uses: s.Uses, With: s.copyOf(&s.With), Run: s.resolve(s.Run.Value),
		Shell: s.Shell, WorkingDirectory: s.resolve(s.WorkingDirectory), Env: s.resolvedEnv(), ContinueOnError: true,
	}
	for name, value := range copied.Env {
		if elsewhere().MatchString(value) && !strings.Contains(copied.Run, name) {
			delete(copied.Env, name)
		}
	}
	return copied
}

// copyOf returns a part of the step's workflow that stands by itself, or nil if there is none.
func (s placedStep) copyOf(node *yaml.Node) *yaml.Node {
	if node.IsZero() {
		return nil
	}
	if node.Alias != nil {
		node = node.Alias
	}
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: s.resolve(node.Value)}
	for _, child := range node.Content {
		// An alias is followed only to a plain value or from the top, since one can contain itself.
		if child.Alias != nil && len(child.Alias.Content) > 0 {
			child = &yaml.Node{Kind: yaml.MappingNode}
		}
		copied.Content = append(copied.Content, s.copyOf(child))
	}
	return copied
}

// indented spells a value as YAML. Each line has a line break before it.
func indented(value any, columns int) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(value) // it was read from YAML
	margin := "\n" + strings.Repeat(" ", columns)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", margin)
}
