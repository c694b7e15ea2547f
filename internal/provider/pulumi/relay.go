package pulumi

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/relay"
	"github.com/drift/drift/internal/support/process"
)

// Relay serves one plugin to a real CLI, which finds it through PULUMI_DEBUG_PROVIDERS.
//
// The CLI opens a connection for each provider of the stack, explicit or default. One that it configures gets a
// process and a transcript of its own. Until then, they share one process.
//
// Unless it is transparent, it refuses every write, and a read that fails is answered as if nothing had changed.
// The transcript has the failure.
type Relay struct {
	RelayOptions
	// ctx is that of the plugin's processes, which outlive each call.
	ctx          context.Context
	unconfigured *relay.Backend[*driver]
	port         int
	stop         func()

	mutex       sync.Mutex
	connections []*engineConnection
}

// Release is one binary of a plugin that a relay can start.
type Release struct {
	*Plugin
	// Address is the name under which its transcripts are opened, and Version the one that providers ask for.
	Address, Version string
}

// RelayOptions say what a relay needs of its caller. The functions are called from any goroutine.
type RelayOptions struct {
	// Releases has first the one for a provider that asks for none of them.
	Releases []Release
	// Env and Dir are those of the process that is never configured.
	Env process.Environment
	Dir string
	// Server is the port of a plugin that is already being served, as by a test. No process is then started.
	Server int
	// IsTransparent has the CLI get every failure, and wait as long as it likes. A CLI that updates needs that.
	IsTransparent bool
	Open          provider.OpenTranscript
	// Complete gives a read what only the stack's export has. Without it, no plan follows a read.
	Complete func(*provider.Call)
}

// StartRelay returns one that the caller closes.
func StartRelay(ctx context.Context, options RelayOptions) (*Relay, error) {
	r := &Relay{RelayOptions: options, ctx: ctx}
	r.unconfigured = r.unconfiguredWith(nil)
	if _, err := r.unconfigured.Running(); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.unconfigured.Finish(nil)
		return nil, err
	}
	r.port = listener.Addr().(*net.TCPAddr).Port
	// Whoever could connect would have the plugin, with its credentials.
	r.stop = relay.Serve(proxy.ForDescendants(listener), func() relay.Handler {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		c := &engineConnection{relay: r, backend: r.unconfigured}
		r.connections = append(r.connections, c)
		return c.serve
	})
	return r, nil
}

func (r *Relay) unconfiguredWith(told jsontext.Value) *relay.Backend[*driver] {
	return r.newBackend(func() (*driver, error) {
		return r.startDriver(r.Releases[0].Plugin, provider.Settings{Inherited: r.Env, Dir: r.Dir, Preamble: told}, nil)
	})
}

func (r *Relay) newBackend(start func() (*driver, error)) *relay.Backend[*driver] {
	return &relay.Backend[*driver]{Start: start, Restarts: !r.IsTransparent}
}

func (r *Relay) startDriver(p *Plugin, settings provider.Settings, api http.RoundTripper) (*driver, error) {
	if r.Server != 0 {
		settings.Preamble = nil // the engine's own calls have reached that very process
	}
	d, err := p.start(r.ctx, settings, api, r.Server)
	if err == nil && r.IsTransparent {
		d.process.timeout = math.MaxInt64
	}
	return d, err
}

// releaseFor returns the one that a provider's configuration asks for.
func (r *Relay) releaseFor(config properties) Release {
	isAskedFor := func(release Release) bool { return release.Version == config["version"] }
	return r.Releases[max(0, slices.IndexFunc(r.Releases, isAskedFor))]
}

// AttachVariable leads a CLI to plugins that it does not start itself. It has NAME:PORT for each, between commas.
const AttachVariable = "PULUMI_DEBUG_PROVIDERS"

// Attachment is what that variable has for the relay.
func (r *Relay) Attachment() string { return fmt.Sprint(r.Releases[0].described.name, ":", r.port) }

// Close ends the plugin's processes, and returns a transcript for each that the CLI configured.
func (r *Relay) Close() []*provider.Transcript {
	r.stop()
	var transcripts []*provider.Transcript
	for _, c := range r.connections {
		if c.backend != r.unconfigured {
			c.backend.Finish(c.transcript)
		}
		if c.transcript != nil {
			transcripts = append(transcripts, c.transcript)
		}
	}
	r.unconfigured.Finish(nil)
	return transcripts
}
