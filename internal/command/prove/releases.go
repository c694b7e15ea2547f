package prove

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
)

// release is some binaries to replay to, as a report names them.
type release struct {
	plugins recording.Plugins
	label   string
	// names has each session's provider, as in "vault 5.9.0".
	names map[*recording.Session]string
}

// providers has the name of the provider of each address.
type providers map[string]string

func (r release) providersIn(recorded *recording.Recording) providers {
	byAddress := providers{}
	for _, entry := range recorded.Entries {
		byAddress[entry.Call.Address] = r.names[entry.Session]
	}
	return byAddress
}

func (p providers) of(addresses []string) (names []string) {
	for _, address := range addresses {
		if p[address] != "" {
			names = collect.SortedUnion(names, []string{p[address]})
		}
	}
	return names
}

// releaseOf returns that of the probe's own providers.
func (p *proof) releaseOf(providers map[*recording.Session]*observe.Provider) release {
	own := release{plugins: recording.Plugins{}, names: map[*recording.Session]string{}}
	var labels []string
	for session, located := range providers {
		own.plugins[session] = located.Plugin
		own.names[session] = located.Label()
		label := located.Label()
		if written := p.probe.NamedProvider(); written != nil {
			label = cmp.Or(located.Release, written.Binary, written.Build)
		}
		labels = append(labels, label)
	}
	own.label = strings.Join(collect.SortedUnion(labels), " and ")
	return own
}

// addReleases adds those that the user named, or to a saved recording without any, the probe's own.
func (p *proof) addReleases(ctx context.Context) error {
	for _, argument := range p.Providers {
		if err := p.addRelease(ctx, argument); err != nil {
			return err
		}
	}
	if len(p.releases) > 0 {
		return nil
	}
	providers, err := p.Observer.ProvidersFor(ctx, p.probe, p.saved.Recording)
	if err != nil {
		return err
	}
	p.releases = []release{p.releaseOf(providers)}
	return nil
}

// addRelease adds a provider for the sessions that it is a release of.
func (p *proof) addRelease(ctx context.Context, argument string) error {
	located, err := p.Observer.Provider(ctx, probe.ProviderOrFolder(argument), p.probe.Timeout)
	if err != nil {
		return err
	}
	if !disk.IsDir(argument) {
		located.Source = "" // the configured source is that of another release
	}
	added := release{plugins: recording.Plugins{}, label: cmp.Or(located.Release, argument)}
	added.names = map[*recording.Session]string{}
	r := p.saved.Recording
	if err := located.Acquaint(ctx); err != nil {
		return fmt.Errorf("%s: %w", added.label, err)
	}
	described := located.Description()
	for _, entry := range r.Entries {
		if entry.Session.Provider == "" || described.Type(entry.Call.TypeID()) != nil {
			added.plugins[entry.Session] = located.Plugin
			added.names[entry.Session] = located.Label()
		}
	}
	if len(added.plugins) == 0 {
		return fmt.Errorf("%s is no release of a provider that the probe has recorded", argument)
	}
	p.releases = append(p.releases, added)
	return nil
}
