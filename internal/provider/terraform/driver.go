package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
)

// driver is a running provider.
type driver struct {
	plugin *Plugin
	// proxy takes its requests. It is nil if they go their own way.
	proxy  *proxy.Proxy
	client *client
	schema *providerSchema
	// config has the stand-ins of the proxy.
	config cty.Value
}

// start returns a driver that the caller closes.
func (p *Plugin) start(ctx context.Context, settings provider.Settings, api http.RoundTripper) (*driver, error) {
	d := &driver{plugin: p}
	if err := d.start(ctx, settings, api); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *driver) start(ctx context.Context, settings provider.Settings, api http.RoundTripper) error {
	rerouted, err := d.reroute(settings, api)
	if err != nil {
		return err
	}
	how := launching{env: rerouted.Env, dir: d.plugin.DirOf(settings)}
	if settings.IsReplay {
		how.onlyPorts = d.proxy.Ports()
	}
	d.client, err = d.plugin.launch(ctx, how)
	if err != nil {
		return err
	}
	d.schema, err = d.plugin.learnSchema(ctx, d.client)
	if err != nil {
		return err
	}
	return d.decodeConfig(rerouted)
}

// attached is start for a provider that somebody else serves, and whose environment thus stays as it is.
func (p *Plugin) attached(server Reattach, settings provider.Settings, api http.RoundTripper) (*driver, error) {
	d := &driver{plugin: p, schema: p.schema}
	rerouted, err := d.reroute(settings, api)
	if err == nil {
		d.client, err = p.attach(server)
	}
	if err := cmp.Or(err, d.decodeConfig(rerouted)); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Attach returns a driver for a provider that is already being served, as an engine gets one. The caller closes it.
func Attach(ctx context.Context, server Reattach) (provider.Driver, error) {
	p := &Plugin{Program: provider.Program{Timeout: time.Minute}}
	c, err := p.attach(server)
	if err != nil {
		return nil, err
	}
	defer c.close()
	p.schema, err = c.readSchema(ctx)
	if err != nil {
		return nil, err
	}
	d, err := p.attached(server, provider.Settings{}, nil)
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *driver) decodeConfig(rerouted proxy.Rerouted) (err error) {
	d.config, err = decodeConfig(rerouted.Config, d.schema.ConfigSchema.Block)
	if err != nil {
		return fmt.Errorf("the provider's config: %w", err)
	}
	return nil
}

func (d *driver) reroute(settings provider.Settings, api http.RoundTripper) (rerouted proxy.Rerouted, err error) {
	if api == nil {
		return proxy.Rerouted{Env: settings.Inherited.With(settings.Env), Config: settings.Config}, nil
	}
	d.proxy, err = proxy.Start(d.plugin.Authority, api)
	if err != nil {
		return rerouted, err
	}
	return d.proxy.Reroute(settings, d.plugin.DirOf(settings))
}

// Close implements provider.Driver.
func (d *driver) Close() {
	if d.client != nil {
		d.client.close()
	}
	if d.proxy != nil {
		d.proxy.Close()
	}
}

// Bypasses implements provider.Driver.
func (d *driver) Bypasses() bool {
	return d.proxy != nil && d.client.cmd != nil && d.proxy.IsBypassedBy(d.client.cmd.Process.Pid)
}

func (d *driver) restore(text string) string {
	if d.proxy == nil {
		return text
	}
	return d.proxy.Restore(text)
}

func (d *driver) requestsFor(call *provider.Call) (*requests, error) {
	t, err := d.schema.resourceType(call)
	t.restore = d.restore
	return &requests{client: d.client, resourceType: t}, err
}

// Run implements provider.Driver.
func (d *driver) Run(ctx context.Context, call *provider.Call) provider.Outcome {
	r, err := d.requestsFor(call)
	if err != nil {
		return provider.OutcomeOf(err)
	}
	outcome := d.run(ctx, r, call)
	outcome.Diagnostics = r.diagnostics
	return outcome
}

func (d *driver) run(ctx context.Context, r *requests, call *provider.Call) provider.Outcome {
	switch call.Operation {
	case provider.ValidateConfig:
		return provider.OutcomeOf(r.validateConfig(ctx, d.config))
	case provider.Configure:
		return provider.OutcomeOf(r.configure(ctx, d.config))
	case provider.Upgrade:
		_, err := r.upgrade(ctx, call)
		return provider.OutcomeOf(err)
	case provider.ValidateData:
		return provider.OutcomeOf(r.validateData(ctx, call))
	case provider.Read:
		return d.readStored(ctx, r, call)
	case provider.Create, provider.Update, provider.Delete:
		return d.apply(ctx, r, call)
	case provider.Import:
		return r.outcomeWith(r.importAndRead(ctx, call))
	case provider.ReadData:
		return r.outcomeWith(r.readData(ctx, call))
	}
	return provider.OutcomeOf(errors.ErrUnsupported)
}

func (d *driver) readStored(ctx context.Context, r *requests, call *provider.Call) provider.Outcome {
	current, err := d.upgraded(ctx, r, call)
	if err != nil {
		return provider.OutcomeOf(err)
	}
	outcome := r.outcomeWith(r.read(ctx, current))
	outcome.Prior = r.object(current.state)
	return outcome
}

// upgraded has the provider upgrade a stored resource, as Terraform does even for the version that it has.
func (d *driver) upgraded(ctx context.Context, r *requests, call *provider.Call) (instance, error) {
	if call.Operation == provider.Create {
		return instance{state: cty.NullVal(r.of)}, nil
	}
	if known, found := d.plugin.upgraded.Load(call); found {
		return known.(instance), nil
	}
	current := instance{private: call.Stored.Private}
	var err error
	current.state, err = r.upgrade(ctx, call)
	declared := d.schema.ResourceIdentitySchemas[call.Type]
	if err == nil && declared != nil && call.Stored.Identity != nil {
		current.identity, err = r.identityOf(ctx, call, declared)
	}
	if err == nil {
		d.plugin.upgraded.Store(call, current)
	}
	return current, err
}
