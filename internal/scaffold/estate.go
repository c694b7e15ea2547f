package scaffold

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/git"
	"github.com/drift/drift/internal/support/phrase"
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

// Endpoints lists the arguments and variables that may hold the API's address. drift needs them for an API on
// loopback, since a provider uses no proxy for that.
func (r refreshProbe) Endpoints() []string {
	if r.Prefix == "" {
		return r.addresses
	}
	return append(slices.Clip(r.addresses), r.Prefix+"*")
}

// logicalProviders call no API, so their reads would show nothing.
var logicalProviders = strings.Fields(`archive cloudinit external local null random template terraform time tls`)

// estate is a root module, with the providers that it has locked.
type estate struct {
	rootModule
	locked map[string]config.Terraform
}

// addEstates looks at each root module: a folder with a lock file or a state.
func (p *proposal) addEstates(ctx context.Context, r *repository) {
	var dirs []string
	states := map[string][]string{}
	for _, name := range r.files {
		dir := filepath.Dir(name)
		isState := filepath.Ext(name) == ".tfstate"
		if isState {
			states[dir] = append(states[dir], name)
		}
		if isState || filepath.Base(name) == lockFileName {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range collect.SortedUnion(dirs) {
		p.addEstate(ctx, r, dir, states[dir])
	}
}

func (p *proposal) addEstate(ctx context.Context, r *repository, dir string, states []string) {
	locked, err := readLock(dir)
	if err != nil {
		p.passOver("%v", err)
	}
	p.addReleases(locked, dir)
	if isFixture(dir+"/") && !isExample(dir) {
		return
	}
	module, errs := readRootModule(dir)
	for _, err := range errs {
		p.passOver("%v", err)
	}
	e := estate{rootModule: module, locked: locked}
	for _, state := range states {
		p.addState(ctx, r, e, state)
	}
	if len(states) == 0 && e.hasBackend && !isExample(dir) {
		p.addBackend(r, e)
	}
}

// isExample tells the one kind of fixture whose state counts: if an example has one, somebody has applied it.
func isExample(dir string) bool { return strings.HasPrefix(strings.ToLower(dir), "example") }

func (p *proposal) addBackend(r *repository, e estate) {
	for _, name := range slices.Sorted(maps.Keys(e.locked)) {
		if e.declares[name] {
			p.addRefresh(r, e, name, refreshProbe{
				StateDir: filepath.ToSlash(e.dir),
				Provider: e.locked[name],
				what:     "the resources of " + e.dir + "/",
			})
		}
	}
}

func (p *proposal) addState(ctx context.Context, r *repository, e estate, file string) {
	instances, err := r.observer.Instances(ctx, file)
	if err != nil {
		p.passOver("%v", err)
	}
	counts := map[string]int{}
	sources := map[string]config.Terraform{}
	for _, instance := range instances {
		if instance.Sort == schema.ResourceSort {
			counts[instance.Provider]++
			sources[instance.Provider] = config.Terraform{Source: sourceOf(instance.ProviderSource)}
		}
	}
	maps.Copy(sources, e.locked)
	checkout := git.Repository{Dir: ".", Env: config.Defaults().Environment(nil)}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		p.addRefresh(r, e, name, refreshProbe{
			State:       literal(filepath.ToSlash(file)),
			Provider:    sources[name],
			what:        phrase.Plural(counts[name], "resource") + " of " + file,
			unpublished: checkout.Ignores(ctx, file),
		})
	}
}

// addRefresh completes the probe of one provider. In a provider's own repository, only that provider gets one.
func (p *proposal) addRefresh(r *repository, e estate, provider string, proposed refreshProbe) {
	const mostProbes = 5
	isOwn := r.module.builds && provider == r.module.name
	switch {
	case isOwn:
		proposed.Provider = config.Terraform{Build: r.module.dir}
	case slices.Contains(logicalProviders, provider) || r.module.builds:
		return
	case proposed.Provider.Source == "":
		p.passOver("%s: nothing there names the source of the provider %s; run `terraform init`",
			proposed.what, provider)
		return
	}
	if len(p.Refreshes) == mostProbes {
		p.passOver("%s, of the provider %s: add a probe like the others", proposed.what, provider)
		return
	}
	proposed.Name = p.name(e.dir+" "+provider, "estate")
	proposed.providerBlock = e.provider(provider)
	found := r.ambientSettings(provider)
	if isOwn {
		found = r.ownSettings()
	}
	proposed.add(found)
	proposed.Prefix = found.Prefix
	if len(proposed.unread) > 0 {
		p.passOver("the provider's %s in %s/, which drift cannot work out: add under the `config` of %q",
			strings.Join(proposed.unread, ", "), e.dir, proposed.Name)
	}
	p.Refreshes = append(p.Refreshes, proposed)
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
