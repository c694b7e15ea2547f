package scaffold

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/git"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/stream"
)

// refreshProbe has a provider read a state, or else its data sources.
type refreshProbe struct {
	Name, Off string
	Provider  config.Terraform
	// State is a file, and StateDir a root module whose backend holds it.
	State, StateDir string
	AllData         bool
	providerBlock

	what string
	// unpublished means that git ignores the state, so that a workflow will not have it.
	unpublished bool
}

// Endpoints takes in an API on loopback, which no proxy is used for.
func (r refreshProbe) Endpoints() []string {
	if r.Prefix == "" {
		return r.addresses
	}
	return append(slices.Clip(r.addresses), r.Prefix+"*")
}

// releaseProbe is the schema of a provider's newest release.
type releaseProbe struct {
	Name, Off string
	config.Terraform
}

const lockFileName = ".terraform.lock.hcl"

var (
	defaultRegistry = regexp.MustCompile(`^registry\.(?:terraform\.io|opentofu\.org)/`)
	storedProvider  = regexp.MustCompile(`provider\[\\"([\w./-]+)\\"\]`)
	// logicalProviders call no API.
	logicalProviders = strings.Fields(`archive cloudinit external local null random template terraform time tls`)
)

// addEstates looks at each root module: a folder with a lock file or a state.
func (p *plan) addEstates(ctx context.Context, r *repository) {
	states := map[string][]string{}
	for _, name := range r.files {
		if dir := filepath.Dir(name); filepath.Base(name) == lockFileName {
			states[dir] = append(states[dir], nil...)
		} else if filepath.Ext(name) == ".tfstate" {
			states[dir] = append(states[dir], name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(states)) {
		locked := p.readLock(filepath.Join(dir, lockFileName))
		p.addReleases(locked, dir)
		if isFixture(dir+"/") && !isExample(dir) {
			continue
		}
		module := readRootModule(dir)
		for _, state := range states[dir] {
			p.addState(ctx, r, state, module, locked)
		}
		if len(states[dir]) == 0 && module.hasBackend && !isExample(dir) {
			for _, name := range slices.Sorted(maps.Keys(locked)) {
				if module.declares[name] {
					p.addRefresh(r, refreshProbe{StateDir: filepath.ToSlash(dir), Provider: locked[name], what: "the resources of " + dir + "/"}, name, module)
				}
			}
		}
	}
}

// isExample is true of a folder whose state, if it has one, somebody has really applied.
func isExample(dir string) bool { return strings.HasPrefix(strings.ToLower(dir), "example") }

func (p *plan) addState(ctx context.Context, r *repository, state string, module rootModule, locked map[string]config.Terraform) {
	instances, err := r.observer.Instances(ctx, state)
	if err != nil {
		p.passOver("%v", err)
	}
	counts := map[string]int{}
	for _, instance := range instances {
		if instance.Sort == schema.ResourceSort {
			counts[instance.Provider]++
		}
	}
	sources := map[string]config.Terraform{}
	for _, match := range storedProvider.FindAllStringSubmatch(readText(state), -1) {
		sources[path.Base(match[1])] = config.Terraform{Source: defaultRegistry.ReplaceAllString(match[1], "")}
	}
	maps.Copy(sources, locked)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		p.addRefresh(r, refreshProbe{
			State: literal(filepath.ToSlash(state)), Provider: sources[name], what: phrase.Plural(counts[name], "resource") + " of " + state,
			unpublished: git.Repository{Dir: ".", Env: config.Defaults().Environment(nil)}.Ignores(ctx, state),
		}, name, module)
	}
}

func (p *plan) addRefresh(r *repository, planned refreshProbe, provider string, module rootModule) {
	const mostProbes = 5
	isOwn := r.module.builds && provider == r.module.name
	switch {
	case isOwn:
		planned.Provider = config.Terraform{Build: r.module.dir}
	case slices.Contains(logicalProviders, provider) || r.module.builds:
		return
	case planned.Provider.Source == "":
		p.passOver("%s: nothing there names the source of the provider %s; run `terraform init`", planned.what, provider)
		return
	}
	if len(p.Refreshes) == mostProbes {
		p.passOver("%s, of the provider %s: add a probe like the others", planned.what, provider)
		return
	}
	planned.Name = p.name(module.dir+" "+provider, "estate")
	planned.providerBlock = module.provider(provider)
	found := r.ambientSettings(provider)
	if isOwn {
		found = r.ownSettings()
	}
	planned.add(found)
	planned.Prefix = found.Prefix
	if len(planned.unread) > 0 {
		p.passOver("the provider's %s in %s/, which drift cannot work out: add under the `config` of %q", strings.Join(planned.unread, ", "), module.dir, planned.Name)
	}
	p.Refreshes = append(p.Refreshes, planned)
}

// ambientSettings goes by the variables that are set here, or that a workflow sets. It reads only their names.
func (r *repository) ambientSettings(provider string) settings {
	var names []string
	for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	for _, flow := range r.flows {
		names = append(names, flow.text)
	}
	return settingsIn(strings.Join(names, "\n"), prefixOf(provider))
}

// readLock returns the locked providers by their type.
func (p *plan) readLock(name string) map[string]config.Terraform {
	var lock struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	data, err := stream.ReadFile(name, stream.MiB)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = hclsimple.Decode(name, data, nil, &lock)
	}
	if err == nil && len(lock.Providers) == 0 {
		err = errors.New("no provider is found in it; `terraform init` writes it again")
	}
	if err != nil {
		p.passOver("%s: %v", name, err)
	}
	locked := map[string]config.Terraform{}
	for _, provider := range lock.Providers {
		locked[path.Base(provider.Address)] = config.Terraform{Source: defaultRegistry.ReplaceAllString(provider.Address, ""), Version: provider.Version}
	}
	return locked
}

func (p *plan) addReleases(locked map[string]config.Terraform, dir string) {
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		if slices.ContainsFunc(p.Releases, func(known releaseProbe) bool { return known.Source == locked[name].Source }) {
			continue
		}
		// The point is to hear of the next release, which a pin would rule out.
		planned := releaseProbe{Name: p.name("provider-"+name, ""), Terraform: config.Terraform{Source: locked[name].Source, Version: ">= " + locked[name].Version}}
		if p.Source != "" && dir != "." {
			planned.Off = "it is only used by " + filepath.ToSlash(dir)
		}
		p.Releases = append(p.Releases, planned)
	}
}

// NeedsCLI reports whether the scheduled workflow must install Terraform.
func (p *plan) NeedsCLI() bool {
	return slices.ContainsFunc(p.Releases, func(probe releaseProbe) bool { return probe.Off == "" }) ||
		slices.ContainsFunc(p.Refreshes, func(probe refreshProbe) bool { return probe.Provider.Source != "" || probe.StateDir != "" })
}

// Backends lists the root modules whose state the scheduled workflow must be able to pull.
func (p *plan) Backends() (dirs []string) {
	for _, probe := range p.Refreshes {
		if probe.StateDir != "" {
			dirs = append(dirs, probe.StateDir)
		}
	}
	return collect.Distinct(dirs)
}

// CLI is the user's own: the first on PATH.
func (*plan) CLI() string { return strings.TrimSuffix(filepath.Base(terraform.FirstCLI()), ".exe") }
