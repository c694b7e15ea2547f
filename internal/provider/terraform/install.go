package terraform

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/process"
)

// Requirement is a provider's registry address, with a version constraint.
type Requirement struct {
	Source  string `json:"source"`
	Version string `json:"version,omitzero"`
}

var requirement = lazy.Regexp(`^((?:[\w.-]+\.[\w.:-]+/)?[\w-]+/[\w-]+)@([\w\s.,<>=!~+-]+)$`)

// ParseRequirement reads "hashicorp/aws@6.46.0", "…@~> 6.0" or "…@latest".
func ParseRequirement(text string) (Requirement, bool) {
	match := requirement().FindStringSubmatch(text)
	if match == nil {
		return Requirement{}, false
	}
	version := strings.TrimPrefix(strings.TrimSuffix(match[2], "latest"), "v")
	return Requirement{Source: match[1], Version: version}, true
}

// Installed is a provider in a temporary folder, which the caller removes.
type Installed struct {
	Binary, Release string
	dir             string
}

// Remove deletes the provider again.
func (i Installed) Remove() { _ = os.RemoveAll(i.dir) } // only a temporary folder would stay

// installing keeps two runs of init out of a shared plugin cache, which has no lock.
var installing sync.Mutex

// Install has the user's own CLI fetch a provider, so that their mirrors,
// cache and credentials apply. An empty cli is the first on PATH.
func Install(
	ctx context.Context, env process.Environment, cli string, want Requirement,
) (installed Installed, err error) {
	cli, err = exec.LookPath(cmp.Or(cli, FirstCLI()))
	if err != nil {
		return Installed{}, fmt.Errorf("fetching %s needs terraform or tofu; put one on PATH, or set terraform_cli",
			want.Source)
	}
	installed.dir, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return Installed{}, err
	}
	if err := initialize(ctx, env, cli, installed.dir, want); err != nil {
		installed.Remove()
		said := strings.Join(strings.Fields(err.Error()), " ")
		return Installed{}, fmt.Errorf("%s could not install %s %s: %s", filepath.Base(cli), want.Source, want.Version, said)
	}
	// The layout is HOST/NAMESPACE/TYPE/VERSION/PLATFORM/BINARY.
	binaries, _ := fs.Glob(os.DirFS(installed.dir), "providers/*/*/*/*/*/terraform-provider-*") // the pattern is valid
	if len(binaries) == 0 {
		installed.Remove()
		return Installed{}, fmt.Errorf("init installed no binary for %s; with dev_overrides, name the binary instead",
			want.Source)
	}
	installed.Binary = filepath.Join(installed.dir, binaries[0])
	installed.Release = strings.Split(binaries[0], "/")[4]
	return installed, nil
}

// FirstCLI returns the first terraform or tofu on PATH, or else the name of the former.
func FirstCLI() string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range []string{"terraform", "tofu"} {
			if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(found) {
				return found
			}
		}
	}
	return "terraform"
}

func initialize(ctx context.Context, env process.Environment, cli, dir string, want Requirement) error {
	required := map[string]Requirement{filepath.Base(want.Source): want}
	module, err := json.Marshal(map[string]any{"terraform": map[string]any{"required_providers": required}})
	if err != nil {
		return err
	}
	cli, err = filepath.Abs(cli)
	if err != nil {
		return err
	}
	command, err := tfexec.NewTerraform(dir, cli)
	if err != nil {
		return err
	}
	env = env.With(process.Environment{"TF_DATA_DIR": dir, "CHECKPOINT_DISABLE": "1"})
	// The CLI runs in another folder.
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TF_PLUGIN_CACHE_DIR"} {
		if env[name] != "" {
			env[name], _ = filepath.Abs(env[name]) // fails only without a working directory
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "main.tf.json"), module, 0o600); err != nil {
		return err
	}
	if err := command.SetEnv(tfexec.CleanEnv(env)); err != nil {
		return err
	}
	installing.Lock()
	defer installing.Unlock()
	return command.Init(ctx, tfexec.Backend(false))
}
