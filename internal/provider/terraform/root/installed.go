package root

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	hcl1 "github.com/hashicorp/hcl"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/support/disk"
)

// Providers implements project.Project.
func (m Module) Providers(context.Context) (map[string]project.Installed, error) {
	if !disk.IsDir(m.Dir) {
		return nil, fmt.Errorf("%s: there is no such folder; name that of a root module", m.Dir)
	}
	cli, err := m.findCLI()
	if err != nil {
		return nil, err
	}
	locked, err := tfconfig.ReadLock(m.Dir)
	if err != nil {
		return nil, err
	}
	providers := m.devOverrides(cli)
	overridden := slices.Collect(maps.Keys(providers))
	for address, release := range locked.Releases {
		overrides := func(other string) bool { return strings.HasSuffix("/"+address, "/"+other) }
		if slices.ContainsFunc(overridden, overrides) {
			continue
		}
		platform := runtime.GOOS + "_" + runtime.GOARCH
		binary := binaryIn(filepath.Join(m.dataDir(), "providers", address, release, platform), address)
		if binary == "" {
			return nil, fmt.Errorf("%s has not installed %s %s; run `%s init` there",
				m.Dir, address, release, filepath.Base(cli))
		}
		providers[address] = project.Installed{Binary: binary, Release: release}
	}
	if len(providers) == 0 {
		return nil, fmt.Errorf("%s has no provider installed; run `%s init` there", m.Dir, filepath.Base(cli))
	}
	return providers, nil
}

// binaryIn returns the file in a folder that the CLI would take for a provider, or "".
func binaryIn(dir, address string) string {
	wanted := "terraform-provider-" + path.Base(address)
	entries, _ := os.ReadDir(dir) // no folder, no binary
	for _, entry := range entries {
		rest, isNamedSo := strings.CutPrefix(entry.Name(), wanted)
		name := filepath.Join(dir, entry.Name())
		if isNamedSo && (rest == "" || rest[0] == '_' || rest[0] == '.') && disk.IsFile(name) {
			return name
		}
	}
	return ""
}

// devOverrides returns the providers that the CLI's own settings take from a developer's folder.
// Those are in HCL 1, whose keys may be quoted. The CLI reports a file that does not parse.
func (m Module) devOverrides(cli string) map[string]project.Installed {
	var settings struct {
		Installation struct {
			Overrides map[string]string `hcl:"dev_overrides"`
		} `hcl:"provider_installation"`
	}
	_ = hcl1.Unmarshal(disk.ReadSmall(m.settingsFile(cli)), &settings)
	providers := map[string]project.Installed{}
	for address, dir := range settings.Installation.Overrides {
		address = strings.ToLower(address)
		if binary := binaryIn(disk.Resolve(m.Dir, dir), address); binary != "" {
			providers[address] = project.Installed{Binary: binary}
		}
	}
	return providers
}

func (m Module) settingsFile(cli string) string {
	if named := cmp.Or(m.Env["TF_CLI_CONFIG_FILE"], m.Env["TERRAFORM_CONFIG"]); named != "" {
		return disk.Resolve(m.Dir, named)
	}
	candidates := []string{"~/.terraformrc", filepath.Join(m.Env["APPDATA"], "terraform.rc")}
	if strings.HasPrefix(filepath.Base(cli), "tofu") {
		own := []string{"~/.tofurc", filepath.Join(m.Env["APPDATA"], "tofu.rc")}
		candidates = slices.Concat(own, candidates, []string{filepath.Join(m.Env["XDG_CONFIG_HOME"], "opentofu", "tofurc")})
	}
	for _, candidate := range candidates {
		if name := disk.Resolve(m.Dir, candidate); disk.IsFile(name) {
			return name
		}
	}
	return ""
}
