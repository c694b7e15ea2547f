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

// child is a process that a probe sends through drift.
type child struct {
	*config.Probe
	// dir is its working folder, and config its provider block, if it has one.
	dir    string
	config jsontext.Value
	// inherited is its environment without the probe's own variables.
	inherited process.Environment
	// mayRead says whether it knows of an inherited variable.
	mayRead func(name string) bool
}

// childOf returns the one that a probe starts in the configuration's folder, and of which nothing more is known.
func (o *Observer) childOf(p *config.Probe) child {
	readsNone := func(string) bool { return false }
	return child{Probe: p, dir: o.Config.Dir(), inherited: o.Config.Environment(p), mayRead: readsNone}
}

// connection is how a probe's child gets to its API.
type connection struct {
	settings provider.Settings
	// upstream logs the calls that may write.
	upstream *writeLog
}

// connect works out a child's live settings.
func (o *Observer) connect(ctx context.Context, c child) (connection, error) {
	child := c.Child()
	settings := o.settingsOf(c)
	var err error
	settings.Kubeconfig, err = o.findKubeconfig(ctx, c, &settings)
	if err != nil {
		return connection{}, err
	}
	options := proxy.UpstreamOptions{Getenv: child.Getenv, Hosts: child.Hosts, Dir: c.dir}
	options.TLS, err = o.runner.TLSConfig(child.TLS)
	if err != nil {
		return connection{}, fmt.Errorf("tls: %w", err)
	}
	options.Settings = slices.Concat(textsIn(settings.Config), valuesOf(settings.Env))
	for name, value := range settings.Inherited {
		if !proxy.IsOwnVariable(name) && proxy.HoldsPEM(value, c.dir) && c.mayRead(name) {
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

func (o *Observer) settingsOf(c child) provider.Settings {
	child := c.Child()
	settings := provider.Settings{Config: c.config, Env: process.Environment(child.Env).With()}
	settings.Inherited = c.inherited
	settings.Endpoints = collect.SortedUnion(o.Config.EndpointNames(child), proxy.LoopbackEndpoints(settings.Config))
	if c.RunsProviders() && c.Refresh == nil {
		settings.Endpoints = c.relayedEndpoints(settings)
	}
	// An endpoint is needed again in a replay, so it counts as the probe's own even if it is inherited.
	for _, name := range settings.Endpoints {
		if value := cmp.Or(child.Env[name], settings.Inherited[name]); value != "" {
			settings.Env[name] = value
		}
	}
	return settings
}

// relayedEndpoints returns those of a provider that a real engine configures. The probe may name those of others. And
// since nobody has set it up for drift, each variable of its own that leads to this machine counts unasked.
func (c child) relayedEndpoints(settings provider.Settings) []string {
	env := settings.Inherited.With(settings.Env)
	names := slices.DeleteFunc(settings.Endpoints, func(name string) bool {
		return !proxy.HoldsEndpoint(name, env, settings.Config)
	})
	for name, value := range env {
		// A provider may put a name together, as AWS_ENDPOINT_URL_S3 is.
		stem := name[:max(0, strings.LastIndexByte(name, '_'))]
		isOwn := func() bool { return c.mayRead(name) || strings.Contains(stem, "_") && c.mayRead(stem) }
		if proxy.IsLoopbackURL(value) && config.MayNameAPI(name) && isOwn() {
			names = append(names, name)
		}
	}
	return collect.SortedUnion(names)
}

// findKubeconfig looks in the provider's configuration, then in the probe's variables, and then in those that it
// inherits. It returns nil if there is none.
func (o *Observer) findKubeconfig(
	ctx context.Context, c child, settings *provider.Settings,
) (*kubeconfig.Access, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(c.Timeout, o.Config.Timeout)))
	defer cancel()
	inherited := settings.Inherited.Where(func(name string) bool {
		// Any variable could name such a file, but to read it may be to run its command.
		return len(settings.Endpoints) == 0 && strings.Contains(name, "KUBE") && c.mayRead(name)
	})
	search := kubeconfig.Search{Dir: c.dir, Env: settings.Inherited.With(settings.Env)}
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
