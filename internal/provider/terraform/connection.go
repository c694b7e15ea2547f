package terraform

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/relay"
)

// engineConnection is what a CLI takes for one instance of a provider.
type engineConnection struct {
	relay *Relay
	// backend and transcript change at Configure, beside which the CLI makes no other call.
	backend    *relay.Backend[*driver]
	transcript *provider.Transcript

	// mutex guards the transcript's calls, and awaiting.
	mutex    sync.Mutex
	awaiting map[awaited][]*provider.Made
}

// serve is a relay.Handler.
func (c *engineConnection) serve(ctx context.Context, method string, request []byte) ([][]byte, error) {
	protocol := c.relay.protocol
	name, isOwn := strings.CutPrefix(method, protocol.service())
	switch {
	case !isOwn:
		return nil, status.Error(codes.Unimplemented, method) // go-plugin does without its own services
	case name == protocol.methodName("GetSchema") && !c.relay.isAttached():
		return c.relay.plugin.schema.encoded, nil
	case name == protocol.methodName("Configure"):
		return c.configure(ctx, request)
	case c.transcript != nil && watched[name] != nil:
		return c.watch(ctx, name, request)
	}
	return c.pass(ctx, name, request)
}

// pass sends a request on without looking into it.
func (c *engineConnection) pass(ctx context.Context, name string, request []byte) ([][]byte, error) {
	var answers [][]byte
	err := c.backend.Do(func(d *driver) (err error) {
		answers, err = d.client.forward(ctx, name, request)
		return err
	})
	if errors.As(err, new(*provider.Crash)) {
		return nil, status.Error(codes.Aborted, relay.CrashNotice)
	}
	return answers, err
}

// configure gives the connection a process of its own.
func (c *engineConnection) configure(ctx context.Context, encoded []byte) ([][]byte, error) {
	r := c.relay
	request := r.protocol.newMessage(r.protocol.methodName("Configure") + ".Request")
	if err := request.fill([][]byte{encoded}, nil); err != nil {
		return nil, err
	}
	block := r.plugin.schema.ConfigSchema.Block
	config, err := request.value("config", typeOf(block))
	if err != nil {
		return c.pass(ctx, r.protocol.methodName("Configure"), encoded) // a test also serves some other provider
	}
	began := time.Now()
	known, _ := neutralValue(cty.UnknownAsNull(config), typeOf(block)).(provider.Object)
	c.transcript, err = r.Open(r.plugin, r.Address, known.JSON())
	if err != nil {
		return nil, err
	}
	c.transcript.Plugin = r.plugin
	c.transcript.Began = began
	var response message
	own := r.newBackend(func() (d *driver, err error) {
		d, response, err = c.startConfigured(request, config)
		return d, err
	})
	_, err = own.Running()
	c.transcript.Configured = provider.OutcomeOf(err)
	if err == nil {
		c.backend = own
	}
	switch {
	case !r.IsTransparent:
		return [][]byte{nil}, ctx.Err()
	case response.Message == nil || err != nil && response.firstError() == nil:
		return nil, status.Error(codes.Aborted, relay.CrashNotice)
	}
	answer, err := proto.Marshal(response.Interface())
	return [][]byte{answer}, err
}

// startConfigured sends a new process the CLI's own request, with drift in the place of the API.
func (c *engineConnection) startConfigured(original message, config cty.Value) (*driver, message, error) {
	d, err := c.relay.startDriver(c.transcript.Settings, c.transcript.API)
	if err != nil {
		return nil, message{}, err
	}
	r, _ := d.requestsFor(&provider.Call{Operation: provider.Configure}) // every provider has that type
	plain, _ := decodeConfig(c.transcript.Settings.Config, r.block)      // it has just been decoded, with stand-ins
	// The settings have no unknown values, so only what was rerouted is taken from them.
	config = mapMembers(config, func(name string, v cty.Value) cty.Value {
		if d.config.GetAttr(name).RawEquals(plain.GetAttr(name)) {
			return v
		}
		return d.config.GetAttr(name)
	})
	response, err := r.send(c.relay.ctx, "Configure", func(request message) {
		proto.Merge(request.Interface(), original.Interface())
		request.setValue("config", config, r.of)
	})
	if err != nil {
		d.Close()
		return nil, response, err
	}
	return d, response, nil
}

// finish ends the connection's process, and returns its transcript.
func (c *engineConnection) finish() *provider.Transcript {
	t := c.transcript
	// A resource that the CLI has upgraded and not read is outside its targets, or is being applied.
	t.Calls = slices.DeleteFunc(t.Calls, func(made *provider.Made) bool { return made.Outcome.Status == 0 })
	if t.Configured.Succeeded() {
		c.backend.Finish(t)
	}
	return t
}
