package probe

import (
	"context"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

const installTimeout = 15 * time.Minute

// Provider is a provider's binary, ready to run.
type Provider struct {
	terraform.Installed
	// Source is its registry address, or as much of that as is known.
	Source string
}

// ProviderFor reads an argument as a registry address or a provider's binary.
// ok is false if it is neither.
func ProviderFor(argument string) (spec config.Terraform, ok bool) {
	want, isAddress := terraform.ParseRequirement(argument)
	if isAddress && !disk.Exists(argument) {
		return config.Terraform{Source: want.Source, Version: want.Version}, true
	}
	plugin, _ := pulumi.Identify(argument)
	isPlugin := plugin != "" && process.LookPath(disk.Resolve(".", argument), nil, "") != ""
	return config.Terraform{Binary: argument}, isPlugin || terraform.IsBinary(argument)
}

// Locate installs a provider if need be. The caller removes it.
func (r *Runner) Locate(ctx context.Context, spec config.Terraform) (Provider, error) {
	if spec.Binary != "" {
		providerType, release := terraform.Identify(spec.Binary)
		if providerType == "" {
			providerType, release = pulumi.Identify(spec.Binary)
		}
		installed := terraform.Installed{Binary: spec.Binary, Release: release}
		return Provider{Installed: installed, Source: providerType}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if spec.Build != "" {
		built, err := terraform.Build(ctx, r.config.Environment(nil), spec.Build)
		return Provider{Installed: built}, err
	}
	want := terraform.Requirement{Source: spec.Source, Version: spec.Version}
	installed, err := terraform.Install(ctx, r.config.Environment(nil), r.config.TerraformCLI, want)
	return Provider{Installed: installed, Source: spec.Source}, err
}

// ProviderOrFolder also takes a folder, as a provider to build, and anything else as a binary.
func ProviderOrFolder(argument string) config.Terraform {
	if disk.IsDir(argument) {
		return config.Terraform{Build: argument}
	}
	spec, _ := ProviderFor(argument)
	return spec
}
