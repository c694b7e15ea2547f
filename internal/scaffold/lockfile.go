package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/tfconfig"
)

const lockFileName = ".terraform.lock.hcl"

// releaseProbe is the schema of a provider's newest release.
type releaseProbe struct {
	Name, Off string
	config.Terraform
}

// defaultRegistry is left out of a source, so that it works under both Terraform and OpenTofu.
var defaultRegistry = regexp.MustCompile(`^registry\.(?:terraform\.io|opentofu\.org)/`)

func sourceOf(address string) string { return defaultRegistry.ReplaceAllString(address, "") }

// lock is what a folder's lock file says. It is zero if there is none.
type lock struct {
	// providers are by their type.
	providers map[string]config.Terraform
	// cli is the one that wrote it, if that shows.
	cli               string
	namesTofuRegistry bool
}

// lockWriter matches the comment that a lock file starts with.
var lockWriter = regexp.MustCompile(`^.*#.* "(tofu|terraform) init"`)

func readLock(dir string) (lock, error) {
	name := filepath.Join(dir, lockFileName)
	if _, err := os.Stat(name); errors.Is(err, os.ErrNotExist) {
		return lock{}, nil
	}
	parsed, err := tfconfig.ParseFile(name)
	if err != nil {
		return lock{}, err
	}
	var content struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	problems := gohcl.DecodeBody(parsed, nil, &content)
	locked := lock{providers: map[string]config.Terraform{}}
	if writer := lockWriter.FindStringSubmatch(readText(name)); writer != nil {
		locked.cli = writer[1]
	}
	for _, provider := range content.Providers {
		locked.add(provider.Address, provider.Version)
	}
	switch {
	case problems.HasErrors():
		return locked, fmt.Errorf("%s: %w", name, problems)
	case len(locked.providers) == 0:
		return lock{}, fmt.Errorf("%s: no provider is found in it; `terraform init` writes it again", name)
	}
	return locked, nil
}

func (l *lock) add(address, version string) {
	release := config.Terraform{Source: sourceOf(address), Version: version}
	host, _, _ := strings.Cut(address, "/")
	switch {
	case host == "registry.opentofu.org":
		l.namesTofuRegistry = true
		l.cli = tofuCLI
	case host == "registry.terraform.io" && l.cli == tofuCLI:
		release.Source = address // without the host, OpenTofu would ask its own registry
	case host == "registry.terraform.io":
		l.cli = terraformCLI
	}
	l.providers[path.Base(address)] = release
}

func (p *proposal) addReleases(locked map[string]config.Terraform, dir string) {
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		release := locked[name]
		if slices.ContainsFunc(p.Releases, func(known releaseProbe) bool { return known.Source == release.Source }) {
			continue
		}
		// The point is to hear of the next release, which a pin would rule out.
		release.Version = ">= " + release.Version
		proposed := releaseProbe{Name: p.name("provider-"+name, ""), Terraform: release}
		if p.Source != "" && dir != "." {
			proposed.Off = "it is only used by " + filepath.ToSlash(dir)
		}
		p.Releases = append(p.Releases, proposed)
	}
}
