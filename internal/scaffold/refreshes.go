package scaffold

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// refreshProbe has a provider read a state, or else its data sources. It has no provider block.
type refreshProbe struct {
	Name, Off string
	Provider  config.Terraform
	// State is a file, and StateCommand prints the state that a backend holds.
	State        string
	StateCommand []string
	AllData      bool
	settings

	what string
}

// logicalProviders call no API, so their reads would show nothing.
var logicalProviders = strings.Fields(`archive cloudinit external local null random template terraform time tls`)

// addRefreshes is for the states that no plan probe can cover: one without a configuration, and one that the
// repository's own provider is to read.
func (p *proposal) addRefreshes(ctx context.Context, r *repository, f *folder) {
	for _, file := range f.states {
		p.addState(ctx, r, f, file)
	}
	if len(f.states) == 0 && f.hasRemoteState() && slices.Contains(f.providerNames(), r.module.name) {
		dir := filepath.ToSlash(f.dir)
		p.addRefresh(r, f, r.module.name, refreshProbe{
			StateCommand: []string{p.addSetup(ctx, r, f), "-chdir=" + literal(dir), "state", "pull"},
			what:         "the resources of " + dir + "/",
		})
	}
}

func (p *proposal) addState(ctx context.Context, r *repository, f *folder, file string) {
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
	maps.Copy(sources, lockedProviders(f.lock))
	earlier := len(p.Refreshes)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		p.addRefresh(r, f, name, refreshProbe{
			State:    literal(filepath.ToSlash(file)),
			Provider: sources[name],
			what:     phrase.Plural(counts[name], "resource") + " of " + file,
		})
	}
	if len(p.Refreshes) > earlier && r.ignores(ctx, file) {
		p.advise("Git ignores %s, so give its probe a `state_command` that gets it.", file)
	}
}

// addRefresh completes the probe of one provider. In a provider's own repository, only that provider gets one.
func (p *proposal) addRefresh(r *repository, f *folder, provider string, proposed refreshProbe) {
	const mostProbes = 5
	switch {
	case r.module.builds() && provider == r.module.name:
		proposed.Provider = config.Terraform{Build: r.module.main}
		proposed.settings = r.ownSettings()
	case slices.Contains(logicalProviders, provider) || r.module.builds():
		return
	case proposed.Provider.Source == "":
		p.passOver("%s: nothing there names the source of the provider %s; run `terraform init`",
			proposed.what, provider)
		return
	default:
		proposed.settings = r.ambientSettings(provider)
	}
	if len(p.Refreshes) == mostProbes {
		p.passOver("%s, of the provider %s: add a probe like the others", proposed.what, provider)
		return
	}
	proposed.Name = p.name(f.dir+" "+provider, "estate")
	if hasArguments := f.Providers[provider]; hasArguments {
		proposed.Off = "its provider block may name an endpoint, and init copies nothing from it; " +
			"put what the provider needs under config"
	} else if !f.hasConfiguration {
		p.advise("A state does not name its provider's endpoint. If that is not in the environment, "+
			"put it under the `config` of %q.", proposed.Name)
	}
	p.Refreshes = append(p.Refreshes, proposed)
}
