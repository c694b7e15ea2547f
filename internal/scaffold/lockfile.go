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

// readLock returns the providers that a folder has locked, by their type.
func readLock(dir string) (map[string]config.Terraform, error) {
	name := filepath.Join(dir, lockFileName)
	if _, err := os.Stat(name); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	parsed, err := tfconfig.ParseFile(name)
	if err != nil {
		return nil, err
	}
	var lock struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	problems := gohcl.DecodeBody(parsed, nil, &lock)
	locked := map[string]config.Terraform{}
	for _, provider := range lock.Providers {
		release := config.Terraform{Source: sourceOf(provider.Address), Version: provider.Version}
		locked[path.Base(provider.Address)] = release
	}
	switch {
	case problems.HasErrors():
		return locked, fmt.Errorf("%s: %w", name, problems)
	case len(locked) == 0:
		return nil, fmt.Errorf("%s: no provider is found in it; `terraform init` writes it again", name)
	}
	return locked, nil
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
