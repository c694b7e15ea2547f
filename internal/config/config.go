// Package config reads drift.yaml, flags and the environment into one validated [Config].
//
// [Load] decodes the file from YAML nodes (decode.go), which keep lines, letter case and literal text, and fills in
// each ${VARIABLE} (variables.go). Viper then layers flags and DRIFT_ variables over the [Settings]. Each mistake
// names its file and line, and none quotes the value of a variable. A missing variable fails only the probe, or the
// alert, that needs it.
//
// A key is a field with a yaml tag. Its help tag documents it for editors, through drift.schema.json.
package config

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic/fault"
)

// Config is the whole configuration.
type Config struct {
	Settings `yaml:",inline"`
	Shapes   `yaml:",inline"`
	Probes   []Probe        `yaml:"probes" help:"What to observe. Each probe has one snapshot."`
	Ignore   []Ignore       `yaml:"ignore" help:"Findings to leave out, each with its reason."`
	Types    []TypeOverride `yaml:"types" help:"Which Go type a contract is decoded into, where drift cannot tell."`

	// File is the configuration's name; it is empty if there is none.
	File string `yaml:"-"`
	// Checkout is set if File lies in a copy of a repository that has no .git. It is the top of that copy.
	Checkout string `yaml:"-"`
	// SlackUnset is set if a variable that the Slack settings need is missing.
	SlackUnset error `yaml:"-"`

	// slackVariables and probeVariables are those that the file mentions, under slack and in any probe.
	slackVariables []string
	probeVariables map[string]bool
}

// Settings are the keys that a flag or a DRIFT_ variable can also set.
type Settings struct {
	Snapshots     string           `yaml:"snapshots" help:"The folder of snapshots, relative to this file."`
	SnapshotLines int              `yaml:"snapshot_lines" help:"The length past which a snapshot is split into a folder of files; 0 is no limit."`
	Source        string           `yaml:"source" help:"The provider's Go module, to find the lines that a change crashes."`
	Memory        string           `yaml:"memory" help:"The file that remembers which alerts were sent."`
	Format        string           `yaml:"format" help:"The format of the report on standard output."`
	FailOn        finding.Severity `yaml:"fail_on" help:"The lowest severity that makes drift exit 1."`
	Concurrency   int              `yaml:"concurrency" help:"How many probes run at once."`
	RateLimit     float64          `yaml:"rate_limit" help:"The most requests a second to any one host; 0 is no limit."`
	Timeout       Duration         `yaml:"timeout" help:"How long one request may take."`
	Retries       int              `yaml:"retries" help:"How many times a failed request is sent again."`
	SourceTimeout Duration         `yaml:"source_timeout" help:"How long the analysis of source may take, after which its findings are unknown."`
	MaxWait       Duration         `yaml:"max_retry_wait" help:"The longest wait before a retry, whatever Retry-After says."`
	Enums         bool             `yaml:"enums" help:"Whether snapshots may hold the values of enums."`
	FollowRefs    bool             `yaml:"follow_refs" help:"Whether a model's references are also followed out of its own folder or repository."`
	TerraformCLI  string           `yaml:"terraform_cli" help:"The terraform or tofu that fetches providers; by default the first on PATH."`
	Slack         Slack            `yaml:"slack" help:"Where alerts go: a webhook, or a bot token and a channel."`
	Watch         Watch            `yaml:"watch" help:"The schedule of drift watch."`
}

// Slack says where alerts go.
type Slack struct {
	WebhookURL  string           `yaml:"webhook_url" help:"An incoming webhook's URL."`
	Token       string           `yaml:"token" help:"A bot token with chat:write."`
	Channel     string           `yaml:"channel" help:"The channel that the bot posts to."`
	APIURL      string           `yaml:"api_url" help:"The Web API's base URL, for GovSlack or a proxy."`
	MinSeverity finding.Severity `yaml:"min_severity" help:"The lowest severity that alerts."`
	FailedRuns  int              `yaml:"failed_runs" help:"How many runs in a row a probe must fail before that alerts."`
}

// Watch is the schedule of drift watch.
type Watch struct {
	Interval Duration `yaml:"interval" help:"The time from one run's start to the next."`
	Cron     string   `yaml:"cron" help:"A five-field cron expression, used instead of the interval."`
}

// Shapes override inference, for every probe or for one.
type Shapes struct {
	Maps    []schema.Path `yaml:"maps" help:"Paths of objects whose keys are data."`
	Objects []schema.Path `yaml:"objects" help:"Paths of objects whose keys are field names, however they look."`
	Routes  []string      `yaml:"routes" help:"URL templates, such as /teams/{team}/summary, that win wherever they match."`
}

// TypeOverride names the Go type that some contracts are decoded into.
type TypeOverride struct {
	Contract ignore.Pattern `yaml:"contract" help:"A contract, such as GET /servers/{id} 200; * is a wildcard."`
	Type     string         `yaml:"type" help:"A package's name and a type's, such as godo.dropletRoot."`
}

// Resolve returns the file that a path in the configuration stands for.
func (c *Config) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir(), path)
}

// ResolveProvider resolves the paths in a provider's description.
func (c *Config) ResolveProvider(spec Terraform) Terraform {
	spec.Binary = c.Resolve(spec.Binary)
	spec.Build = c.Resolve(spec.Build)
	return spec
}

// RetriesOf returns how a probe's faults are tried again.
func (c *Config) RetriesOf(p *Probe) fault.Retries {
	return fault.Retries{Count: *cmp.Or(p.Retries, &c.Retries), MaxWait: time.Duration(c.MaxWait)}
}

// Dir is the folder that the configuration's paths are relative to.
func (c *Config) Dir() string { return filepath.Dir(c.File) }

// Options returns how documents are read for a probe, which may be nil.
func (c *Config) Options(probe *Probe) document.Options {
	options := document.Options{Inference: infer.Options{NoEnums: !c.Enums}}
	shapes := []Shapes{c.Shapes}
	if probe != nil {
		shapes = append(shapes, probe.Shapes)
		options.Inference.Secrets = probe.Secrets()
		if probe.Enums != nil {
			options.Inference.NoEnums = !*probe.Enums
		}
	}
	for _, s := range shapes {
		options.Inference.Maps = append(options.Inference.Maps, s.Maps...)
		options.Inference.Objects = append(options.Inference.Objects, s.Objects...)
		options.Routes = append(options.Routes, s.Routes...)
	}
	return options
}
