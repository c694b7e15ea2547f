package scaffold

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// workflow is as much of one of the repository's own as tells how it runs its tests.
type workflow struct {
	On   yaml.Node
	Env  environment
	Jobs map[string]job

	file, text string
}

type job struct {
	Env       environment
	Services  yaml.Node
	Container yaml.Node
	Strategy  struct{ Matrix yaml.Node }
	Steps     []step
}

type step struct {
	Name, ID, Uses, Shell string
	Run, With             yaml.Node
	Env                   environment
	WorkingDirectory      string `yaml:"working-directory"`
}

type environment map[string]string

func (p *proposal) readWorkflows() (flows []workflow) {
	entries, _ := os.ReadDir(workflows) // there need be none
	for _, entry := range entries {
		flow := workflow{file: path.Join(workflows, entry.Name())}
		isYAML := slices.Contains([]string{".yml", ".yaml"}, path.Ext(flow.file))
		isOurs := flow.file == scheduleWorkflow || flow.file == gateWorkflow
		if !isYAML || isOurs {
			continue
		}
		flow.text = readText(flow.file)
		// An expression can stand in the place of any mapping, and the rest is still read.
		if err := yaml.Unmarshal([]byte(flow.text), &flow); err != nil && !errors.As(err, new(*yaml.TypeError)) {
			p.passOver("%v", stream.Locate(flow.file, stream.ExplainYAML(err, []byte(flow.text))))
			continue
		}
		flows = append(flows, flow)
	}
	return flows
}

// placedStep is a step with its job and workflow. Its Env has their variables too.
type placedStep struct {
	step
	flow  workflow
	job   job
	index int
}

func stepsOf(flows []workflow) (steps []placedStep) {
	for _, flow := range flows {
		for _, name := range slices.Sorted(maps.Keys(flow.Jobs)) {
			steps = append(steps, flow.Jobs[name].stepsIn(flow)...)
		}
	}
	return steps
}

func (j job) stepsIn(flow workflow) (steps []placedStep) {
	for i, s := range j.Steps {
		env := environment{}
		for _, level := range []environment{flow.Env, j.Env, s.Env} {
			maps.Copy(env, level)
		}
		s.Env = env
		steps = append(steps, placedStep{step: s, flow: flow, job: j, index: i})
	}
	return steps
}

// earlier returns the steps of its job that come before it.
func (s placedStep) earlier() []placedStep { return s.job.stepsIn(s.flow)[:s.index] }

func (j job) services() (byName map[string]struct{ Image string }) {
	_ = j.Services.Decode(&byName) // what cannot be read is no evidence
	return byName
}

var expression = lazy.Regexp(`\$\{\{\s*(.*?)\s*\}\}`)

func isExpression(text string) bool { return strings.Contains(text, "${{") }

// partsOf splits an expression such as ${{ env.TOKEN }}. One that computes something has no parts.
func partsOf(reference string) (context, key string) {
	if match := plainReference().FindStringSubmatch(reference); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

var plainReference = lazy.Regexp(`^\$\{\{\s*(\w+)\.([\w-]+)\s*\}\}$`)

// withEnv fills in the step's variables.
func (s placedStep) withEnv(text string) string {
	return expression().ReplaceAllStringFunc(text, func(reference string) string {
		if context, key := partsOf(reference); context == "env" && s.Env[key] != "" {
			return s.Env[key]
		}
		return reference
	})
}

// resolve also fills in the first value of each dimension of the matrix.
func (s placedStep) resolve(text string) string {
	return expression().ReplaceAllStringFunc(s.withEnv(text), func(reference string) string {
		if value, isKnown := s.job.firstValue(reference); isKnown {
			return value
		}
		return reference
	})
}

// matrixReference may have a path into a value, and a default.
var matrixReference = lazy.Regexp(`^\$\{\{\s*matrix\.([\w.-]+)\s*(?:\|\|\s*'([^']*)'\s*)?\}\}$`)

// firstValue returns what a reference to the matrix is in the first job that this makes. As on GitHub, a key that
// the job lacks is empty.
func (j job) firstValue(reference string) (value string, isKnown bool) {
	match := matrixReference().FindStringSubmatch(reference)
	if match == nil || j.Strategy.Matrix.Kind != yaml.MappingNode {
		return "", false
	}
	keys := strings.Split(match[1], ".")
	node := member(&j.Strategy.Matrix, keys[0])
	if node == nil {
		node = member(&j.Strategy.Matrix, "include")
	} else {
		keys = keys[1:]
	}
	if node == nil || node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return "", false
	}
	node = node.Content[0]
	for _, key := range keys {
		node = cmp.Or(member(node, key), &yaml.Node{})
	}
	return cmp.Or(node.Value, match[2]), true
}

func (s placedStep) resolvedEnv() environment {
	env := environment{}
	for name, value := range s.Env {
		env[name] = s.resolve(value)
	}
	return env
}

func (w workflow) isScheduled() bool { return member(&w.On, "schedule") != nil }

// matrixValues returns those of one dimension, if they are all written out.
func (j job) matrixValues(key string) (values []string) {
	if dimension := member(&j.Strategy.Matrix, key); dimension == nil || dimension.Decode(&values) != nil {
		return nil
	}
	return values
}

func member(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
