package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/process"
)

// Environment returns what a child that is started for a probe inherits: all of drift's variables but
// Slack's settings, the recording key, and those that only other probes use. A nil probe uses none.
func (c *Config) Environment(p *Probe) process.Environment {
	env := c.shareable()
	for _, name := range c.Withheld(p) {
		delete(env, name)
	}
	return env
}

// Withheld lists the variables that are set, and that a probe's child does not get because other probes use them.
func (c *Config) Withheld(p *Probe) []string {
	env := c.shareable()
	var own []string
	if p != nil {
		own = p.UsedVariables()
		if child := p.Child(); child != nil {
			own = append(own, c.EndpointNames(child)...)
		}
	}
	var withheld []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		isShared := process.IsSystem(name) || process.IsHome(name) || slices.Contains(own, name)
		if c.probeVariables[name] && !isShared {
			withheld = append(withheld, name)
		}
	}
	return withheld
}

// UsedVariables names the variables that the probe mentions, as ${NAME} or under needs.
func (p *Probe) UsedVariables() []string {
	names := slices.Collect(maps.Keys(p.Variables))
	for _, need := range p.Needs {
		names = append(names, alternatives(need)...)
	}
	if p.HTTP != nil && p.HTTP.Auth.SigV4 != nil && p.HTTP.Auth.SigV4.AccessKeyID == "" {
		names = append(names, awsKeyIDVariable, awsSecretVariable, awsSessionVariable)
	}
	return names
}

// alternatives splits an entry of needs, such as A|B.
func alternatives(need string) []string { return strings.Fields(strings.ReplaceAll(need, "|", " ")) }

func variablesOf(probes []Probe) map[string]bool {
	used := map[string]bool{}
	for i := range probes {
		for _, name := range probes[i].UsedVariables() {
			used[name] = true
		}
	}
	return used
}
