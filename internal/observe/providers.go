package observe

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/state"
	tfformat "github.com/drift/drift/internal/format/terraform"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/schema"
)

// Plugin is one that can also be given the resources of a state.
type Plugin interface {
	provider.Plugin
	// Owns reports whether a stored instance is the provider's. name is its own, if that is known.
	Owns(instance state.Instance, name string) bool
	CallFor(operation provider.Operation, instance state.Instance) *provider.Call
}

// Provider is a provider that has been fetched or built. It stays until the Observer is closed.
type Provider struct {
	Plugin
	*provider.Program
	// Release is its version, and Name its registry address or its type. Each is empty if nothing tells it.
	Release, Name string
	// Address is set for one of a project's.
	Address string
}

// Label names a provider in a report, as in "vault 5.9.0". It has no name before it has started, unless its file does.
func (p *Provider) Label() string {
	name := p.Name[strings.LastIndexByte(p.Name, '/')+1:]
	if described := p.Description(); name == "" && described != nil {
		name = described.Name()
	}
	return strings.TrimSpace(name + " " + p.Release)
}

// Provider gets one ready to run. The paths in spec must be resolved.
func (o *Observer) Provider(ctx context.Context, spec config.Terraform, timeout config.Duration) (*Provider, error) {
	located, err := o.locate(ctx, spec)
	if err != nil {
		return nil, err
	}
	binary := project.Installed{Binary: located.Binary, Release: located.Release}
	ready, err := o.readyToRun(binary, located.Source, timeout)
	if err == nil && spec.Build != "" {
		ready.Source = spec.Build
	}
	return ready, err
}

func (o *Observer) readyToRun(binary project.Installed, name string, timeout config.Duration) (*Provider, error) {
	authority, err := o.authority()
	if err != nil {
		return nil, err
	}
	program := o.programOf(binary.Binary, timeout)
	program.Dir = o.Config.Dir()
	program.Source = o.Config.Source
	if own, _ := pulumi.Identify(binary.Binary); own != "" {
		plugin := pulumi.NewPlugin(own, program, authority)
		return &Provider{Plugin: plugin, Program: &plugin.Program, Release: binary.Release, Name: own}, nil
	}
	plugin := &terraform.Plugin{Program: program, Authority: authority}
	return &Provider{Plugin: plugin, Program: &plugin.Program, Release: binary.Release, Name: name}, nil
}

func (o *Observer) programOf(binary string, timeout config.Duration) provider.Program {
	return provider.Program{Binary: binary, Timeout: time.Duration(cmp.Or(timeout, o.Config.Timeout))}
}

// locate builds a folder only once in a run.
func (o *Observer) locate(ctx context.Context, spec config.Terraform) (probe.Provider, error) {
	locate := func() (probe.Provider, error) {
		located, err := o.runner.Locate(ctx, spec)
		if err == nil {
			o.later(located.Remove)
		}
		return located, err
	}
	if spec.Build == "" {
		return locate()
	}
	folder := absolute(spec.Build)
	o.mutex.Lock()
	if o.built[folder] == nil {
		o.built[folder] = sync.OnceValues(locate)
	}
	once := o.built[folder]
	o.mutex.Unlock()
	return once()
}

// Schema observes what a provider declares. It asks the binary itself, even where a CLI
// fetched it: that is quicker than a dump, and leaves no section out.
func (o *Observer) Schema(ctx context.Context, spec config.Terraform, timeout config.Duration) Observation {
	located, err := o.locate(ctx, spec)
	if err != nil {
		return failed(err)
	}
	program := o.programOf(located.Binary, timeout)
	if name, _ := pulumi.Identify(located.Binary); name != "" {
		return packageOf(ctx, pulumi.NewPlugin(name, program, nil))
	}
	plugin := &terraform.Plugin{Program: program}
	declared, err := plugin.ReadSchema(ctx)
	if err != nil {
		return failed(err)
	}
	name := cmp.Or(located.Source, terraform.NameOf(declared))
	dump := &tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{name: declared}}
	set, err := tfformat.Convert(dump)
	if err != nil {
		return failed(err)
	}
	set.Release = located.Release
	set.Chosen = true
	return Observation{Sets: []*schema.Set{set}}
}
