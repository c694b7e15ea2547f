package terraform

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
)

// driver is a running provider, whose requests go through a proxy of its own.
type driver struct {
	plugin *Plugin
	proxy  *proxy.Proxy
	client *client
	schema *providerSchema
	config value
}

func (d *driver) start(ctx context.Context, settings provider.Settings) error {
	rerouted, err := d.proxy.Reroute(settings, d.plugin.Dir)
	if err != nil {
		return err
	}
	var onlyPorts []int
	if settings.IsReplay {
		onlyPorts = d.proxy.Ports()
	}
	d.client, err = d.plugin.launch(ctx, rerouted.Env, onlyPorts)
	if err != nil {
		return err
	}
	d.schema, err = d.plugin.learnSchema(ctx, d.client)
	if err != nil {
		return err
	}
	d.config, err = encodeConfig(rerouted.Config, d.schema.ConfigSchema.Block)
	if err != nil {
		return fmt.Errorf("the provider's config: %w", err)
	}
	return nil
}

// Close implements provider.Driver.
func (d *driver) Close() {
	if d.client != nil {
		d.client.close()
	}
	d.proxy.Close()
}

// Bypasses implements provider.Driver.
func (d *driver) Bypasses() bool { return d.proxy.IsBypassedBy(d.client.cmd.Process.Pid) }

var errNoSuchType = errors.New("this provider has no such type")

// Run implements provider.Driver.
func (d *driver) Run(ctx context.Context, call *provider.Call) provider.Outcome {
	r := &requests{client: d.client}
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
	default:
	}
	declared := d.schema.of(call.TypeID())
	if declared == nil {
		return provider.OutcomeOf(errNoSuchType)
	}
	r.of = typeOf(declared.Block)
	var state value
	var err error
	switch call.Operation {
	case provider.Upgrade:
		_, err = r.upgrade(ctx, call)
		return provider.OutcomeOf(err)
	case provider.ValidateData:
		return provider.OutcomeOf(r.validateData(ctx, call, declared.Block))
	case provider.Read:
		return d.readStored(ctx, r, call)
	case provider.Import:
		state, err = r.importAndRead(ctx, call)
	case provider.ReadData:
		state, err = r.readData(ctx, call, declared.Block)
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return provider.OutcomeOf(err)
	}
	return d.outcomeWith(state, r.of)
}

func (d *driver) readStored(ctx context.Context, r *requests, call *provider.Call) provider.Outcome {
	current, err := d.upgraded(ctx, r, call)
	if err != nil {
		return provider.OutcomeOf(err)
	}
	state, err := r.read(ctx, current)
	if err != nil {
		return provider.OutcomeOf(err)
	}
	outcome := d.outcomeWith(state, r.of)
	outcome.Prior = d.outcomeWith(current.state, r.of).State
	return outcome
}

// upgraded has the provider upgrade a stored resource, as Terraform does even for the version that it has.
func (d *driver) upgraded(ctx context.Context, r *requests, call *provider.Call) (instance, error) {
	if known, found := d.plugin.upgraded.Load(call); found {
		return known.(instance), nil
	}
	current := instance{typeName: call.Type, private: call.Stored.Private}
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

func (d *driver) outcomeWith(encoded value, declared cty.Type) provider.Outcome {
	if len(encoded) == 0 {
		return provider.Outcome{Status: provider.Gone}
	}
	state, err := msgpack.Unmarshal(encoded, declared)
	switch {
	case err != nil || !state.IsKnown():
		return provider.OutcomeOf(errMisfit)
	case state.IsNull():
		return provider.Outcome{Status: provider.Gone}
	}
	// Each process has its own stand-ins for the API's addresses, which must not look like a difference in state.
	neutral := neutralValue(state, declared, d.proxy.Restore)
	return provider.Outcome{Status: provider.Succeeded, State: neutral.(provider.Object)}
}
