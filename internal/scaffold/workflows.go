package scaffold

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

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
	Env      environment
	Services yaml.Node
	Strategy struct{ Matrix yaml.Node }
	Steps    []step
}

type step struct {
	Run              yaml.Node
	Env              environment
	WorkingDirectory string `yaml:"working-directory"`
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
	flow workflow
	job  job
}

func stepsOf(flows []workflow) (steps []placedStep) {
	for _, flow := range flows {
		for _, name := range slices.Sorted(maps.Keys(flow.Jobs)) {
			for _, s := range flow.Jobs[name].Steps {
				env := environment{}
				for _, level := range []environment{flow.Env, flow.Jobs[name].Env, s.Env} {
					maps.Copy(env, level)
				}
				s.Env = env
				steps = append(steps, placedStep{step: s, flow: flow, job: flow.Jobs[name]})
			}
		}
	}
	return steps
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
