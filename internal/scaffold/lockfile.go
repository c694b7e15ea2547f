package scaffold

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
)

// releaseProbe is the schema of a provider's newest release.
type releaseProbe struct {
	Name, Off string
	config.Terraform
}

// defaultRegistry is left out of a source, so that it works under both Terraform and OpenTofu.
var defaultRegistry = lazy.Regexp(`^registry\.(?:terraform\.io|opentofu\.org)/`)

func sourceOf(address string) string { return defaultRegistry().ReplaceAllString(address, "") }

// lockedProviders returns those of a lock file by their type.
func lockedProviders(lock tfconfig.Lock) map[string]config.Terraform {
	providers := map[string]config.Terraform{}
	for address, version := range lock.Releases {
		release := config.Terraform{Source: sourceOf(address), Version: version}
		if lock.CLI == tofuCLI && strings.HasPrefix(address, "registry.terraform.io/") {
			release.Source = address // without the host, OpenTofu would ask its own registry
		}
		providers[path.Base(address)] = release
	}
	return providers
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
		switch {
		case p.Source != "" && dir != ".":
			proposed.Off = "it is only used by " + filepath.ToSlash(dir)
		case disk.IsFile(filepath.Join(tfconfig.DataDir(dir), "plugin_path")):
			proposed.Off = "its module was initialised with -plugin-dir, and so may have no registry to ask"
		}
		p.Releases = append(p.Releases, proposed)
	}
}
