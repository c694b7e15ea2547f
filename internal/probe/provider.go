package probe

import (
	"cmp"
	"context"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/terraform"
	"github.com/drift/drift/internal/plugin"
	"github.com/drift/drift/internal/schema"
)

const installTimeout = 15 * time.Minute

// Provider is a provider's binary, ready to run.
type Provider struct {
	plugin.Installed
	// Source is its registry address, or as much of that as is known.
	Source string
}

// ProviderFor reads an argument as a registry address or a provider's binary.
// ok is false if it is neither.
func ProviderFor(argument string) (spec config.Terraform, ok bool) {
	if want, isAddress := plugin.ParseRequirement(argument); isAddress && !exists(argument) {
		return config.Terraform{Source: want.Source, Version: want.Version}, true
	}
	return config.Terraform{Binary: argument}, plugin.IsBinary(argument)
}

// Locate installs a provider if need be. The caller removes it.
func (r *Runner) Locate(ctx context.Context, spec config.Terraform) (Provider, error) {
	if spec.Binary != "" {
		providerType, release := plugin.Identify(spec.Binary)
		return Provider{plugin.Installed{Binary: spec.Binary, Release: release}, providerType}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	installed, err := plugin.Install(ctx, r.config.TerraformCLI, plugin.Requirement{Source: spec.Source, Version: spec.Version})
	return Provider{installed, spec.Source}, err
}

// provider asks the binary itself, even where a CLI fetched it: that is
// quicker than a dump, and leaves no section out.
func (r *Runner) provider(ctx context.Context, spec config.Terraform, timeout config.Duration) Observation {
	located, err := r.Locate(ctx, spec)
	if err != nil {
		return failed(err)
	}
	defer located.Remove()
	running, err := plugin.Start(ctx, located.Binary, time.Duration(cmp.Or(timeout, r.config.Timeout)))
	if err != nil {
		return failed(err)
	}
	defer running.Close()
	declared, err := running.Schema(ctx)
	if err != nil {
		return failed(err)
	}
	source := cmp.Or(located.Source, plugin.TypeOf(declared))
	set, err := terraform.Convert(&tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{source: declared}})
	if err != nil {
		return failed(err)
	}
	set.Release, set.Chosen = located.Release, true
	return Observation{Sets: []*schema.Set{set}}
}
