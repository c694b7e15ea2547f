package pulumi

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/relay"
)

// engineConnection is what a CLI takes for one provider of a stack.
type engineConnection struct {
	relay *Relay

	// mutex guards the rest, and the transcript's calls.
	mutex      sync.Mutex
	preamble   preamble
	backend    *relay.Backend[*driver]
	transcript *provider.Transcript
	release    Release
}

// serve is a relay.Handler.
func (c *engineConnection) serve(ctx context.Context, name string, request []byte) ([][]byte, error) {
	isOwnProcess := c.relay.Server == 0
	watched := slices.IndexFunc(methods, func(m method) bool { return m.name == name })
	switch {
	case name == rpc.ResourceProvider_Attach_FullMethodName && isOwnProcess:
		return emptyAnswer, nil // it was started with the address of an engine
	case name == rpc.ResourceProvider_Handshake_FullMethodName:
		return c.handshake(ctx, request)
	case name == rpc.ResourceProvider_Parameterize_FullMethodName:
		return c.parameterize(ctx, request)
	case name == rpc.ResourceProvider_Configure_FullMethodName:
		return c.configure(request)
	case name == rpc.ResourceProvider_Diff_FullMethodName && !c.relay.IsTransparent:
		return encode(&rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}) // each read has had its own
	case watched >= 0 && c.transcript != nil:
		return c.watch(ctx, methods[watched], request)
	}
	return c.pass(ctx, name, request)
}

func encode(response proto.Message) ([][]byte, error) {
	answer, err := proto.Marshal(response)
	return [][]byte{answer}, err
}

// do runs work on the connection's present process.
func (c *engineConnection) do(work func(*driver) error) error {
	c.mutex.Lock()
	backend := c.backend
	c.mutex.Unlock()
	return backend.Do(work)
}

// pass sends a request on without looking into it.
func (c *engineConnection) pass(ctx context.Context, name string, request []byte) (answers [][]byte, err error) {
	err = c.do(func(d *driver) (err error) {
		answers, err = d.process.forward(ctx, name, request)
		return err
	})
	return answers, forEngine(err)
}

// forEngine returns the plugin's own status, or only that it has crashed.
func forEngine(err error) error {
	failed, hasAnswered := errors.AsType[failure](err)
	switch {
	case hasAnswered:
		return failed.status.Err()
	case errors.As(err, new(*provider.Crash)):
		return status.Error(codes.Aborted, relay.CrashNotice)
	}
	return err
}

func (c *engineConnection) handshake(ctx context.Context, encoded []byte) ([][]byte, error) {
	var request rpc.ProviderHandshakeRequest
	if err := proto.Unmarshal(encoded, &request); err != nil {
		return nil, err
	}
	var response rpc.ProviderHandshakeResponse
	err := c.do(func(d *driver) error {
		own := d.process.ownHandshake(&request)
		return d.process.invoke(ctx, rpc.ResourceProvider_Handshake_FullMethodName, own, &response)
	})
	if err != nil {
		return nil, forEngine(err)
	}
	// A replay has only the flags, since nothing then serves the engine's addresses.
	request.MapperTarget = nil
	request.LoaderTarget = nil
	request.ResolverTarget = nil
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.preamble.Handshake, _ = proto.Marshal(&request) // it has just been decoded
	return encode(&response)
}

// parameterize makes the plugin one of another package, so the connection can no longer share a process.
func (c *engineConnection) parameterize(ctx context.Context, request []byte) ([][]byte, error) {
	c.mutex.Lock()
	c.replace(c.relay.unconfiguredWith(spell(preamble{Handshake: c.preamble.Handshake})))
	c.preamble.Parameterize = request
	c.mutex.Unlock()
	return c.pass(ctx, rpc.ResourceProvider_Parameterize_FullMethodName, request)
}

// replace needs the mutex.
func (c *engineConnection) replace(backend *relay.Backend[*driver]) {
	if c.backend != c.relay.unconfigured {
		c.backend.Finish(nil)
	}
	c.backend = backend
}

// configure gives the connection a process of its own.
func (c *engineConnection) configure(encoded []byte) ([][]byte, error) {
	var request rpc.ConfigureRequest
	if err := proto.Unmarshal(encoded, &request); err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t, err := c.open(&request)
	if err != nil {
		return nil, err
	}
	var response rpc.ConfigureResponse
	own := c.relay.newBackend(func() (*driver, error) { return c.startConfigured(t, &response) })
	_, err = own.Running()
	t.Configured = provider.OutcomeOf(err)
	c.transcript = t
	if err == nil {
		c.replace(own)
	}
	if err != nil && c.relay.IsTransparent {
		return nil, forEngine(err)
	}
	if !response.GetAcceptSecrets() && c.relay.Complete == nil {
		c.release.described.learnUnmarkedSecrets()
	}
	return encode(&response)
}

// open needs the mutex.
func (c *engineConnection) open(request *rpc.ConfigureRequest) (*provider.Transcript, error) {
	began := time.Now()
	marked := request.GetArgs().AsMap()
	c.release = c.relay.releaseFor(marked)
	c.release.described.learnConfig(marked)
	config, encoded := decodeConfig(revealAll(marked))
	t, err := c.relay.Open(c.release.Plugin, c.release.Address, spell(config))
	if err != nil {
		return nil, err
	}
	c.preamble.URN = request.GetUrn()
	c.preamble.ID = request.GetId()
	c.preamble.Encoded = encoded
	t.Settings.Preamble = spell(c.preamble)
	t.Plugin = c.release.Plugin
	t.Began = began
	return t, nil
}

func (c *engineConnection) startConfigured(t *provider.Transcript, response *rpc.ConfigureResponse) (*driver, error) {
	d, err := c.relay.startDriver(c.release.Plugin, t.Settings, t.API)
	if err != nil {
		return nil, err
	}
	d.preamble = preambleOf(t.Settings)
	if err := d.configure(c.relay.ctx, response); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}
