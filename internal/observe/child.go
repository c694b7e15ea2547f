package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/kubeconfig"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/process"
)

// neverReached is the advice for a child whose calls went past the proxy.
const neverReached = "name the variable or attribute that holds the API's URL under `endpoints`, " +
	"since a proxy is not used for a loopback address, by a client with its own transport, or by Go on macOS and Windows"

func (o *Observer) newAuthority() (*proxy.Authority, error) {
	authority, err := proxy.NewAuthority()
	if err == nil {
		o.later(authority.Close)
	}
	return authority, err
}

// connection is how a probe's child gets to its API.
type connection struct {
	settings provider.Settings
	// upstream logs the calls that may write.
	upstream *writeLog
}

// connect works out a child's live settings. mayRead says whether the child knows of an inherited variable.
func (o *Observer) connect(ctx context.Context, p *config.Probe, mayRead func(name string) bool) (connection, error) {
	child := p.Child()
	settings := o.settingsOf(p)
	var err error
	settings.Kubeconfig, err = o.findKubeconfig(ctx, p, &settings, mayRead)
	if err != nil {
		return connection{}, err
	}
	options := proxy.UpstreamOptions{Getenv: child.Getenv, Hosts: child.Hosts, Dir: o.Config.Dir()}
	options.TLS, err = o.runner.TLSConfig(child.TLS)
	if err != nil {
		return connection{}, fmt.Errorf("tls: %w", err)
	}
	options.Settings = slices.Concat(textsIn(settings.Config), valuesOf(settings.Env))
	for name, value := range settings.Inherited {
		if !proxy.IsOwnVariable(name) && proxy.HoldsPEM(value, o.Config.Dir()) && mayRead(name) {
			options.Settings = append(options.Settings, value)
		}
	}
	if settings.Kubeconfig != nil {
		options.Routes = settings.Kubeconfig.Routes
	}
	upstream := proxy.NewUpstream(options)
	o.later(upstream.Close)
	return connection{settings: settings, upstream: newWriteLog(upstream)}, nil
}

func (o *Observer) settingsOf(p *config.Probe) provider.Settings {
	child := p.Child()
	settings := provider.Settings{Env: process.Environment(child.Env).With(), Inherited: o.Config.Environment(p)}
	if p.Refresh != nil && p.Refresh.Config != "" {
		settings.Config = jsontext.Value(p.Refresh.Config)
	}
	settings.Endpoints = collect.SortedUnion(o.Config.EndpointNames(child), proxy.LoopbackEndpoints(settings.Config))
	// An endpoint is needed again in a replay, so it counts as the probe's own even if it is inherited.
	for _, name := range settings.Endpoints {
		if value := cmp.Or(child.Env[name], settings.Inherited[name]); value != "" {
			settings.Env[name] = value
		}
	}
	return settings
}

// findKubeconfig looks in the provider's configuration, then in the probe's variables, and then in those that it
// inherits. It returns nil if there is none.
func (o *Observer) findKubeconfig(
	ctx context.Context, p *config.Probe, settings *provider.Settings, mayRead func(name string) bool,
) (*kubeconfig.Access, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(p.Timeout, o.Config.Timeout)))
	defer cancel()
	inherited := settings.Inherited.Where(func(name string) bool {
		// Any variable could name such a file, but to read it may be to run its command.
		return len(settings.Endpoints) == 0 && strings.Contains(name, "KUBE") && mayRead(name)
	})
	search := kubeconfig.Search{Dir: o.Config.Dir(), Env: settings.Inherited.With(settings.Env)}
	search.Names = slices.Concat(textsIn(settings.Config), valuesOf(settings.Env), valuesOf(inherited))
	ofProvider := inherited.Where(func(name string) bool { return name != kubectlVariable })
	var access *kubeconfig.Access
	for _, paths := range [][]string{textsIn(settings.Config), valuesOf(settings.Env), valuesOf(ofProvider)} {
		search.Paths = paths
		found, err := kubeconfig.Find(ctx, search)
		if err != nil {
			return nil, err
		}
		if found != nil {
			access = found
			break
		}
	}
	if access == nil {
		// It is set on many machines, and few providers read it. So it runs no command, and fails no probe.
		search.Paths = []string{inherited[kubectlVariable]}
		search.RunsNoCommand = true
		access, _ = kubeconfig.Find(ctx, search)
	}
	if access != nil {
		// A replay needs these again.
		choosing := inherited.Where(func(name string) bool { return access.IsChosenBy(inherited[name]) })
		settings.Env = choosing.With(settings.Env)
	}
	return access, nil
}

const kubectlVariable = "KUBECONFIG"

func textsIn(document []byte) []string {
	body := edit.Parse(document)
	if body == nil {
		return nil
	}
	return body.Root.Texts(schema.String)
}

// valuesOf returns them in the order of their names.
func valuesOf(env process.Environment) []string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		values = append(values, env[name])
	}
	return values
}
