package main

import (
	"context"
	"errors"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// releaseProvider is what the test binary serves as terraform-provider-cloud_old and cloud_new. It has no API.
// The new release panics in the call that a machine's id names.
type releaseProvider struct{ cloudProvider }

func (p *releaseProvider) breaksAt(call, id string) bool { return p.name == "cloud_new" && id == call }

func (*releaseProvider) ValidateResourceConfig(
	context.Context, *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (*releaseProvider) ConfigureProvider(
	context.Context, *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	var err error
	if token := os.Getenv("CLOUD_TOKEN"); token != "" {
		err = errors.New("the account refuses " + token)
	}
	return &tfprotov6.ConfigureProviderResponse{Diagnostics: diagnosticsOf(err)}, nil
}

func (p *releaseProvider) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	response, err := p.cloudProvider.UpgradeResourceState(ctx, req)
	if vm := attributesOf(response.UpgradedState, vmSchema); p.breaksAt("upgrade", vm["id"]) {
		panic("cannot take " + vm["root_login"]) // in upgrade
	}
	return response, err
}

func (p *releaseProvider) ReadResource(
	_ context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	if vm := attributesOf(req.CurrentState, vmSchema); p.breaksAt("read", vm["id"]) {
		panic("cannot take " + vm["root_login"]) // in read
	}
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState}, nil
}

func (p *releaseProvider) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	if vm := attributesOf(req.ProposedNewState, vmSchema); p.breaksAt("plan", vm["id"]) {
		panic("cannot take " + vm["root_login"]) // in plan
	}
	return p.cloudProvider.PlanResourceChange(ctx, req)
}
