package scaffold

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
)

// The two CLIs, as they are started.
const (
	tofuCLI      = "tofu"
	terraformCLI = "terraform"
)

// setup is the step of the scheduled workflow that initialises a root module.
type setup struct {
	Dir, CLI string
	// Locked means that the checkout has a lock file, and Remote that the step needs a backend's credentials.
	Locked, Remote bool
	// misleads is set if a probe that went by the lock file's registry could take Terraform for OpenTofu.
	misleads bool
}

// addSetup returns the module's CLI.
func (p *proposal) addSetup(ctx context.Context, r *repository, f *folder) (cli string) {
	lockFile := filepath.Join(f.dir, tfconfig.LockFileName)
	s := setup{
		Dir:    filepath.ToSlash(f.dir),
		CLI:    f.lock.CLI,
		Locked: disk.IsFile(lockFile) && !r.ignores(ctx, lockFile),
		Remote: f.hasRemoteState(),
	}
	if f.NeedsTofu {
		s.CLI = tofuCLI
	}
	s.misleads = s.CLI == tofuCLI && f.lock.CLI != tofuCLI
	s.CLI = cmp.Or(s.CLI, firstCLI())
	p.Setups = append(p.Setups, s)
	if !disk.IsDir(tfconfig.DataDir(f.dir)) {
		p.uninitialised = append(p.uninitialised, s)
	}
	return s.CLI
}

func firstCLI() string { return strings.TrimSuffix(filepath.Base(terraform.FirstCLI()), ".exe") }

// CLIs lists those that the scheduled workflow must install.
func (p *proposal) CLIs() (names []string) {
	for _, s := range p.Setups {
		names = append(names, s.CLI)
	}
	if p.RunsTests() {
		names = append(names, p.TestsCLI)
	}
	isOn := func(probe releaseProbe) bool { return probe.Off == "" }
	fetches := func(probe refreshProbe) bool { return probe.Provider.Source != "" }
	fetchesProviders := slices.ContainsFunc(p.Releases, isOn) || slices.ContainsFunc(p.Refreshes, fetches)
	if len(names) == 0 && fetchesProviders {
		return []string{firstCLI()}
	}
	return collect.SortedUnion(names)
}

// NamesTofu reports whether the configuration must say that OpenTofu is the CLI.
func (p *proposal) NamesTofu() bool {
	misleads := func(s setup) bool { return s.misleads }
	return slices.ContainsFunc(p.Setups, misleads) && !slices.Contains(p.CLIs(), terraformCLI)
}
