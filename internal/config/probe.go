package config

import (
	"os"
	"slices"
	"strings"
)

// Probe is one thing to observe. Exactly one of its kinds is set.
type Probe struct {
	Name      string     `yaml:"name" help:"Names the probe and its snapshot file."`
	HTTP      *HTTP      `yaml:"http" help:"Call a live API."`
	Files     []string   `yaml:"files" help:"Files, folders or ** globs, relative to this file, or URLs of documents."`
	Git       *Git       `yaml:"git" help:"Files of another repository at a branch, such as a vendor's model."`
	Terraform *Terraform `yaml:"terraform" help:"A Terraform or OpenTofu provider, whose schema is read."`
	Command   []string   `yaml:"command" help:"A program and its arguments, whose standard output is read."`
	Refresh   *Refresh   `yaml:"refresh" help:"A provider to run, whose own reads are recorded."`
	Plan      *Plan      `yaml:"plan" help:"A root module to plan with your own CLI, whose calls are recorded."`
	Traffic   *Traffic   `yaml:"traffic" help:"A command to run, whose calls are recorded."`

	Enabled  *bool    `yaml:"enabled" help:"false switches the probe off."`
	OnDemand bool     `yaml:"on_demand" help:"Run it only when it is named, as for tests that create resources."`
	Needs    []string `yaml:"needs" help:"Variables that it cannot run without; A|B is either. Until it has a snapshot, a run that lacks one passes it over."`
	ForEach  []string `yaml:"for_each" help:"Makes one probe, NAME-VALUE, of each value, in which ${each} is that value."`
	Timeout  Duration `yaml:"timeout" help:"How long one request, or the command, may take."`
	Retries  *int     `yaml:"retries" help:"How many times a failed request is sent again."`
	Enums    *bool    `yaml:"enums" help:"Whether this snapshot may hold the values of enums."`
	Shapes   `yaml:",inline"`

	Place `yaml:"-"`
	// Family is the name as it was written, where for_each has made several probes of it.
	Family string `yaml:"-"`
	// Variables holds the value of each ${VARIABLE} that the probe uses.
	Variables map[string]string `yaml:"-"`
	// Unset is set if one of them is missing. That fails this probe alone.
	Unset error `yaml:"-"`
}

// Terraform is a provider in a registry, a binary at hand, or a module to build.
type Terraform struct {
	Source  string `yaml:"source" help:"A registry address, such as hashicorp/aws."`
	Version string `yaml:"version" help:"A version constraint; each run takes the newest release that fits."`
	Binary  string `yaml:"binary" help:"A provider's binary, instead of a source."`
	Build   string `yaml:"build" help:"The folder of a provider's main package, instead of a source."`
}

// Git is some files of a repository, as a branch has them now.
type Git struct {
	URL    string   `yaml:"url" help:"The repository, as git clone takes it."`
	Branch string   `yaml:"branch" help:"A branch, tag or commit; by default the repository's default branch."`
	Files  []string `yaml:"files" help:"Files, folders or ** globs, from the top of the repository."`
}

// Off reports whether the probe is switched off.
func (p *Probe) Off() bool { return p.Enabled != nil && !*p.Enabled }

// Lacking lists what the probe needs and is not set: each a variable, or several with "or" between.
func (p *Probe) Lacking() (lacking []string) {
	isSet := func(name string) bool { return strings.TrimSpace(os.Getenv(name)) != "" }
	for _, need := range p.Needs {
		names := alternatives(need)
		if !slices.ContainsFunc(names, isSet) {
			lacking = append(lacking, strings.Join(names, " or "))
		}
	}
	return lacking
}
