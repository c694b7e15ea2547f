package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/secret"
)

// SavedRecordings finds those below the configuration's folder, by the name of their probe.
func (o *Observer) SavedRecordings() map[string]string {
	o.seekRecordings.Do(func() {
		o.recordings = map[string]string{}
		_ = probe.Walk(o.Config.Dir(), func(name string) { // a folder that cannot be listed has none to give
			if owner, isRecording := recording.ProbeOf(name); isRecording {
				o.recordings[owner] = name
			}
		})
	})
	return o.recordings
}

// FindKey returns the key of the configuration's saved recordings.
func (o *Observer) FindKey() (*secret.Key, error) { return secret.FindKey(o.Config.Dir()) }

// Reopen gets a probe's saved recording ready for trials on its own providers.
func (o *Observer) Reopen(ctx context.Context, p *config.Probe, name string) (*Recorded, error) {
	saved, err := recording.Read(name, o.FindKey)
	if err != nil {
		return nil, err
	}
	r := &Recorded{Recording: saved.Recording}
	r.providers, err = o.ProvidersFor(ctx, p, r.Recording)
	if err != nil {
		return nil, err
	}
	plugins := recording.Plugins{}
	for session, located := range r.providers {
		plugins[session] = located.Plugin
	}
	set, err := o.Contracts(p, r.Recording, r.Recording.Filter(plugins))
	r.Trials = o.Runner(p, plugins, r.Recording, set)
	return r, err
}

// ProvidersFor returns a probe's own provider for each session of its saved recording. Each has been started once.
func (o *Observer) ProvidersFor(
	ctx context.Context, p *config.Probe, r *recording.Recording,
) (map[*recording.Session]*Provider, error) {
	byAddress, err := o.ownProviders(ctx, p)
	if err != nil {
		return nil, err
	}
	providers := map[*recording.Session]*Provider{}
	for _, session := range r.Sessions {
		located := cmp.Or(byAddress[session.Provider], byAddress[""])
		if located == nil {
			return nil, fmt.Errorf("its recording has calls of %s, which it no longer uses; save it again", session.Provider)
		}
		if err := located.Acquaint(ctx); err != nil {
			return nil, err
		}
		if plugin, hasNoSchema := located.Plugin.(*pulumi.Plugin); hasNoSchema {
			for _, entry := range r.Of(session).Entries {
				plugin.Learn(entry.Call)
			}
		}
		providers[session] = located
	}
	return providers, nil
}

// ownProviders returns a probe's, by their address. One that it names has none.
func (o *Observer) ownProviders(ctx context.Context, p *config.Probe) (map[string]*Provider, error) {
	written := p.NamedProvider()
	switch {
	case written == nil:
		return o.InstalledProviders(ctx, p)
	case *written == config.Terraform{}:
		return nil, cmp.Or(p.Unset, errors.New("it names no provider; use --provider"))
	}
	located, err := o.Provider(ctx, o.Config.ResolveProvider(*written), p.Timeout)
	return map[string]*Provider{"": located}, err
}
