package config

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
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
	Import       []Import     `yaml:"import" help:"Resources to read by their ids."`
	Data         []DataSource `yaml:"data" help:"Data sources to read."`
	AllData      bool         `yaml:"all_data" help:"Also read each data source that needs no argument, but for those that the account cannot read."`
	SkipData     []string     `yaml:"skip_data" help:"Data sources that all_data leaves out."`
	TrialTimeout Duration     `yaml:"trial_timeout" help:"How long a replayed read may take before it counts as a hang."`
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
	Command []string `yaml:"command" help:"A program and its arguments."`
	Only    []string `yaml:"only" help:"The hosts whose calls are recorded, by default all; * is a wildcard."`
	Child   `yaml:",inline"`
	Place   `yaml:"-"`
}

// Child returns the settings of the process that the probe sends through drift, or nil.
func (p *Probe) Child() *Child {
	switch {
	case p.Refresh != nil:
		return &p.Refresh.Child
	case p.Traffic != nil:
		return &p.Traffic.Child
	}
	return nil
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
			// A proxy is no API, and the answers of a login must not become contracts.
			isAPI := isHTTP(value) && !slices.Contains(naming.Words(name), "proxy") && !secret.LooksSecret(name)
			if isAPI && pattern.Matches(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// plainWord matches the values of variables such as CACHE_KEY=default. Taken for a secret, one would hide the API's own keys.
var plainWord = regexp.MustCompile(`^[A-Za-z][a-z]{0,11}$`)

// secrets also takes those that the child inherits.
func (c *Child) secrets() []string {
	inherited := map[string]string{}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); secret.NamesCredential(name) && !filepath.IsAbs(value) && !plainWord.MatchString(value) {
			inherited[name] = value
		}
	}
	return slices.Concat(credentialsAmong(c.Env), credentialsAmong(inherited))
}

func (r *Refresh) secrets() (secrets []string) {
	if r == nil {
		return nil
	}
	if body := edit.Parse([]byte(r.Config)); body != nil {
		body.Root.Walk(func(v *edit.Value) {
			if v.Type == schema.String && secret.NamesCredential(v.Key) {
				secrets = append(secrets, v.Text)
			}
		})
	}
	return secrets
}

func (t Terraform) isOne() bool { return countTrue(t.Source != "", t.Binary != "", t.Build != "") == 1 }

func (r *Refresh) validate() error {
	switch {
	case !r.Provider.isOne():
		return r.errorf("provider", "provider needs exactly one of source, binary and build")
	case r.State != "" && len(r.StateCommand) > 0:
		return r.errorf("state_command", "refresh takes either state or state_command")
	case r.State == "" && !r.AllData && len(r.StateCommand)+len(r.Import)+len(r.Data) == 0:
		return r.errorf("", "refresh has nothing to read; add state, state_command, import, data or all_data")
	case slices.ContainsFunc(r.Import, func(i Import) bool { return i.Type == "" || i.ID == "" }):
		return r.errorf("import", "each import needs a type and an id")
	case slices.ContainsFunc(r.Data, func(d DataSource) bool { return d.Type == "" }):
		return r.errorf("data", "each data source needs a type")
	}
	return r.Child.validate(r.Place)
}

func (t *Traffic) validate() error {
	if len(t.Command) == 0 {
		return t.errorf("", "traffic needs a command, such as [go, test, ./...]")
	}
	return t.Child.validate(t.Place)
}

func (c *Child) validate(at Place) error {
	for _, pattern := range slices.Sorted(maps.Keys(c.Hosts)) {
		if !isHTTP(c.Hosts[pattern]) {
			return at.errorf("hosts", "the address for %s must start with https:// or http:// and have a host", pattern)
		}
	}
	if (c.TLS.Cert == "") != (c.TLS.Key == "") {
		return at.errorf("tls", "a client certificate needs both cert and key")
	}
	return nil
}
