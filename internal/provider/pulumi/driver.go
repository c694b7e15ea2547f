package pulumi

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
)

// driver is a running plugin.
type driver struct {
	plugin *Plugin
	// proxy takes its requests. It is nil if they go their own way.
	proxy   *proxy.Proxy
	process *pluginProcess
	// config has the stand-ins of the proxy.
	config   properties
	preamble preamble
}

// start returns a driver that the caller closes. port is that of a plugin which somebody else serves, or else 0.
func (p *Plugin) start(
	ctx context.Context, settings provider.Settings, api http.RoundTripper, port int,
) (*driver, error) {
	d := &driver{plugin: p, process: &pluginProcess{plugin: p, timeout: p.Timeout}, preamble: preambleOf(settings)}
	err := d.start(ctx, settings, api, port)
	if err == nil {
		err = d.greet(ctx)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *driver) start(ctx context.Context, settings provider.Settings, api http.RoundTripper, port int) error {
	dir := d.plugin.DirOf(settings)
	rerouted, err := d.reroute(settings, api, dir)
	if err != nil {
		return err
	}
	d.config = parse(rerouted.Config)
	project := ReadProject(dir)
	d.process.workDir = project.workDir(dir)
	if port != 0 {
		return d.process.connect(port)
	}
	how := launching{env: project.environment(dir).With(rerouted.Env)}
	if settings.IsReplay {
		how.onlyPorts = d.proxy.Ports()
	}
	return d.process.launch(ctx, how)
}

func (d *driver) reroute(
	settings provider.Settings, api http.RoundTripper, dir string,
) (rerouted proxy.Rerouted, err error) {
	if api == nil {
		return proxy.Rerouted{Env: settings.Inherited.With(settings.Env), Config: settings.Config}, nil
	}
	d.proxy, err = proxy.Start(d.plugin.authority, api)
	if err != nil {
		return rerouted, err
	}
	rerouted, err = d.proxy.Reroute(settings, dir)
	rerouted.Env = throughProxy(rerouted.Env)
	return rerouted, err
}

// Close implements provider.Driver.
func (d *driver) Close() {
	d.process.close()
	if d.proxy != nil {
		d.proxy.Close()
	}
}

// Bypasses implements provider.Driver.
func (d *driver) Bypasses() bool {
	c := d.process
	return d.proxy != nil && c.cmd != nil && d.proxy.IsBypassedBy(c.cmd.Process.Pid, c.port, c.enginePort)
}

// plain returns what a plugin has answered with, without the wrappers of secrets or the stand-ins of the proxy.
func (d *driver) plain(answered *structpb.Struct) properties {
	return revealAll(d.restored(answered).AsMap())
}

func (d *driver) restored(answered *structpb.Struct) *structpb.Struct {
	if d.proxy == nil || answered == nil {
		return answered
	}
	spelled := string(spell(answered.AsMap()))
	if restored := d.proxy.Restore(spelled); restored != spelled {
		return toStruct(parse(jsontext.Value(restored)))
	}
	return answered
}

// Run implements provider.Driver.
func (d *driver) Run(ctx context.Context, call *provider.Call) provider.Outcome {
	switch call.Operation {
	case provider.ValidateConfig:
		return provider.OutcomeOf(d.plugin.Acquaint(ctx))
	case provider.Configure:
		return provider.OutcomeOf(d.configure(ctx, &rpc.ConfigureResponse{}))
	case provider.Upgrade, provider.ValidateData:
		return provider.OutcomeOf(errors.ErrUnsupported)
	}
	d.plugin.Learn(call)
	m := methodFor(call)
	response := m.newResponse()
	err := d.process.invokeOn(ctx, codeOf(call), m.name, requestFor(call), response)
	return d.outcomeOf(call, response, err)
}
