package root

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// Module is an initialised root module.
type Module struct {
	Dir string
	// CLI is the user's choice of terraform or tofu, if they have made one.
	CLI string
	// Args are further arguments of the plan.
	Args []string
	Env  process.Environment
}

// dataDir is where init has put providers and modules.
func (m Module) dataDir() string {
	return disk.Resolve(m.Dir, cmp.Or(m.Env["TF_DATA_DIR"], ".terraform"))
}

// findCLI prefers the CLI that wrote the lock file.
func (m Module) findCLI() (string, error) {
	cli := m.CLI
	if cli == "" {
		cli = terraform.FirstCLI()
		lock, _ := tfconfig.ReadLock(m.Dir) // Providers reports that
		if writer, err := exec.LookPath(lock.CLI); err == nil {
			cli = writer
		}
	}
	found, err := exec.LookPath(cli)
	if err != nil {
		return "", fmt.Errorf("planning %s needs %s; put terraform or tofu on PATH, or set terraform_cli", m.Dir, cli)
	}
	return filepath.Abs(found)
}

// cliSettings keep the CLI on this machine, and from writing a log, which would hold secrets.
var cliSettings = process.Environment{
	"TF_FORCE_LOCAL_BACKEND": "1", "TF_IN_AUTOMATION": "1", "CHECKPOINT_DISABLE": "1",
	"TF_LOG": "", "TF_LOG_CORE": "", "TF_LOG_PROVIDER": "", "TF_LOG_PATH": "",
	terraform.ReattachVariable: "",
}

// command returns one that the caller kills.
func (m Module) command(ctx context.Context, cli string, env process.Environment, args ...string) *process.Group {
	cmd := process.Command(ctx, m.Env.With(cliSettings, env), cli, args...)
	cmd.Dir = m.Dir
	return cmd
}

// stored returns the resources in the module's state. It gives none where the CLI cannot, and the plan then says why.
func (m Module) stored(ctx context.Context, cli string) []state.Instance {
	cmd := m.command(ctx, cli, nil, "state", "pull")
	defer cmd.Kill()
	printed, _ := cmd.Output()
	instances, _ := state.Instances(bytes.NewReader(printed))
	return instances
}
