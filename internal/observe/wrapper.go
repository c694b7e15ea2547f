package observe

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/pulumi"
	pulumiwrap "github.com/drift/drift/internal/provider/pulumi/wrap"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/provider/terraform/wrap"
	"github.com/drift/drift/internal/relay/shim"
	"github.com/drift/drift/internal/support/process"
)

// wrapper puts relays under each CLI that a command starts.
type wrapper interface {
	// Prepare completes the environment of the command.
	Prepare(env process.Environment, shims *shim.Server) process.Environment
	Launch(ctx context.Context, request shim.Request) (shim.Launch, error)
	Heard() []provider.Heard
}

// wrapper returns that of the provider's engine, and the real CLIs by their names. logs is a temporary folder.
func (run *suiteRun) wrapper(ctx context.Context, logs string) (wrapper, map[string]string, error) {
	open := func(request shim.Request, config jsontext.Value) (*provider.Transcript, error) {
		return run.open(ctx, request, config)
	}
	switch plugin := run.provider.Plugin.(type) {
	case *pulumi.Plugin:
		cli := process.LookPath("pulumi", run.plain, run.Config.Dir())
		if cli == "" {
			return nil, nil, errors.New("its command needs pulumi; put it on PATH")
		}
		own := &pulumiwrap.Wrapper{Plugin: plugin, Open: open, Unroute: run.unroute}
		return own, map[string]string{filepath.Base(cli): cli}, nil
	case *terraform.Plugin:
		chosen := run.Config.TerraformCLI
		if program := run.probe.Traffic.Command[0]; wrap.IsCLI(program) {
			chosen = program
		}
		programs, cli := wrap.Programs(run.plain, chosen, run.Config.Dir())
		if cli == "" {
			return nil, nil, errors.New("its command needs terraform or tofu; put one on PATH, or set terraform_cli")
		}
		own := &wrap.Wrapper{Plugin: plugin, Name: run.provider.Name, Open: open, Unroute: run.unroute}
		own.LogDir = logs
		own.ForTests = cli
		return own, programs, nil
	}
	return nil, nil, errors.ErrUnsupported
}
