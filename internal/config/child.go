package config

import (
	"os"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
)

// Child says how a process that a probe starts gets to its API through drift.
type Child struct {
	Env       map[string]string `yaml:"env" help:"Variables to add to its environment."`
	Endpoints []string          `yaml:"endpoints" help:"Variables or provider attributes that hold a base URL, which drift stands in for; * is a wildcard among variables."`
	Hosts     map[string]string `yaml:"hosts" help:"Hosts to send to another address, such as an emulator; * is a wildcard."`
	TLS       TLS               `yaml:"tls" help:"A private certificate authority of the API, and a client certificate."`
}

// Refresh is a probe that has a provider read some resources.
type Refresh struct {
	Provider     Terraform    `yaml:"provider" help:"The provider to run."`
	Config       Body         `yaml:"config" help:"The provider block."`
	State        string       `yaml:"state" help:"A state file whose resources are read. It is never written."`
	StateCommand []string     `yaml:"state_command" help:"A program that prints such a state, such as [tofu, state, pull]."`
	Alias        string       `yaml:"alias" help:"The provider configuration whose resources are read, such as west; by default, the root module's unnamed one."`
	Import       []Import     `yaml:"import" help:"Resources to read by their ids."`
	Data         []DataSource `yaml:"data" help:"Data sources to read."`
	AllData      bool         `yaml:"all_data" help:"Also read each data source that needs no argument, but for those that the account cannot read."`
	SkipData     []string     `yaml:"skip_data" help:"Data sources that all_data leaves out."`
	TrialTimeout Duration     `yaml:"trial_timeout" help:"How long a replayed read may take before it counts as a hang."`
	Child        `yaml:",inline"`
	Place        `yaml:"-"`
}

// Plan is a probe that has the user's own CLI plan a root module, or preview a stack.
type Plan struct {
	Dir          string   `yaml:"dir" help:"An initialised root module, or a Pulumi project; by default, this folder."`
	Stack        string   `yaml:"stack" help:"The Pulumi stack to preview; by default, the selected one."`
	Args         []string `yaml:"args" help:"More arguments for the plan, such as -var-file=prod.tfvars."`
	TrialTimeout Duration `yaml:"trial_timeout" help:"How long a replayed call may take before it counts as a hang."`
	Child        `yaml:",inline"`
	Place        `yaml:"-"`
}

// Import is a resource that is in no state.
type Import struct {
	Type string `yaml:"type" help:"The resource's type."`
	ID   string `yaml:"id" help:"Its id, as terraform import takes it."`
}

// DataSource is one data block.
type DataSource struct {
	Type   string `yaml:"type" help:"The data source's type."`
	Config Body   `yaml:"config" help:"Its arguments."`
}

// Traffic is a probe that records the calls of a command.
type Traffic struct {
	Command      []string   `yaml:"command" help:"A program and its arguments."`
	Provider     *Terraform `yaml:"provider" help:"The provider whose calls are recorded too, and can then be tried."`
	Cassettes    []string   `yaml:"cassettes" help:"Files, folders or ** globs of the recordings that the command's tests answer from."`
	TrialTimeout Duration   `yaml:"trial_timeout" help:"How long a replayed call may take before it counts as a hang."`
	Only         []string   `yaml:"only" help:"The hosts whose calls are recorded, by default all; * is a wildcard."`
	Child        `yaml:",inline"`
	Place        `yaml:"-"`
}

// Child returns the settings of the process that the probe sends through drift, or nil.
func (p *Probe) Child() *Child {
	switch {
	case p.Refresh != nil:
		return &p.Refresh.Child
	case p.Plan != nil:
		return &p.Plan.Child
	case p.Traffic != nil:
		return &p.Traffic.Child
	}
	return nil
}

// RunsProviders reports whether the probe records the calls of providers, so that they can be tried.
func (p *Probe) RunsProviders() bool { return p.Plan != nil || p.NamedProvider() != nil }

// MayRunUnasked reports whether a probe may be run only to try another's findings on it.
// A command that has no cassettes changes things at the API.
func (p *Probe) MayRunUnasked() bool {
	if p.Traffic != nil {
		return len(p.Traffic.Cassettes) > 0
	}
	return !p.OnDemand
}

// NamedProvider returns the one provider that the probe says to run, or nil.
func (p *Probe) NamedProvider() *Terraform {
	switch {
	case p.Refresh != nil:
		return &p.Refresh.Provider
	case p.Traffic != nil:
		return p.Traffic.Provider
	}
	return nil
}

// TrialTimeout is 0 unless the probe sets one.
func (p *Probe) TrialTimeout() Duration {
	switch {
	case p.Refresh != nil:
		return p.Refresh.TrialTimeout
	case p.Plan != nil:
		return p.Plan.TrialTimeout
	case p.Traffic != nil:
		return p.Traffic.TrialTimeout
	}
	return 0
}

// Getenv returns a variable as the child would have it without drift.
func (c *Child) Getenv(name string) string {
	if value, set := c.Env[name]; set {
		return value
	}
	return os.Getenv(name)
}

// EndpointNames replaces each pattern among a child's endpoints with the variables that match it and hold a URL.
func (c *Config) EndpointNames(child *Child) []string {
	var names []string
	variables := c.shareable().With(child.Env)
	for _, endpoint := range child.Endpoints {
		if !strings.Contains(endpoint, "*") {
			names = append(names, endpoint)
			continue
		}
		pattern := ignore.NewPattern(endpoint)
		for name, value := range variables {
			if isHTTP(value) && MayNameAPI(name) && pattern.Matches(name) {
				names = append(names, name)
			}
		}
	}
	return collect.SortedUnion(names)
}

// MayNameAPI reports whether a variable that holds a URL may be an endpoint.
// A proxy is no API, and the answers of a login must not become contracts.
func MayNameAPI(variable string) bool {
	return !slices.Contains(naming.Words(variable), "proxy") && !secret.LooksSecret(variable)
}
