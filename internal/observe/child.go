package observe

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/support/process"
)

// neverReached is the advice for a child whose calls went past the proxy.
const neverReached = "name the variable or attribute that holds the API's URL under `endpoints`, " +
	"since a proxy is not used for a loopback address, by a client with its own authority, or by Go on macOS and Windows"

func (o *Observer) newAuthority() (*proxy.Authority, error) {
	authority, err := proxy.NewAuthority()
	if err == nil {
		o.later(authority.Close)
	}
	return authority, err
}

// upstream returns the way to a child's real API, which logs the calls that may write.
func (o *Observer) upstream(child *config.Child) (*writeLog, error) {
	settings, err := o.runner.TLSConfig(child.TLS)
	if err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	upstream := proxy.NewUpstream(child.Getenv, settings, child.Hosts)
	o.later(upstream.Close)
	return newWriteLog(upstream), nil
}

// settingsOf returns the live settings of a probe's child.
func (o *Observer) settingsOf(p *config.Probe) provider.Settings {
	child := p.Child()
	settings := provider.Settings{
		Env:       process.Environment(child.Env).With(),
		Endpoints: o.Config.EndpointNames(child),
		Inherited: o.Config.Environment(p),
	}
	if p.Refresh != nil && p.Refresh.Config != "" {
		settings.Config = jsontext.Value(p.Refresh.Config)
	}
	// An endpoint is needed again in a replay, so it counts as the probe's own even if it is inherited.
	for _, name := range settings.Endpoints {
		if value := cmp.Or(child.Env[name], settings.Inherited[name]); value != "" {
			settings.Env[name] = value
		}
	}
	return settings
}
