package terraform

import (
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/relay"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/process"
)

// Relay serves one provider to a real CLI, which finds it through TF_REATTACH_PROVIDERS.
//
// The CLI opens a connection for each instance of the provider that it would have started. One that it configures
// gets a process and a transcript of its own. All others share one process.
//
// Unless it is transparent, a read or plan that fails is answered as if nothing had changed. The transcript has the
// failure, and the CLI goes on to the resources that depend on this one.
type Relay struct {
	RelayOptions
	plugin *Plugin
	// ctx is that of the provider's processes, which outlive each call.
	ctx          context.Context
	unconfigured *relay.Backend[*driver]
	protocol     protocol
	socket       string
	stop         func()

	mutex       sync.Mutex
	connections []*engineConnection
}

// RelayOptions say what a relay needs of its caller. The functions are called from any goroutine.
type RelayOptions struct {
	// Address is the provider's, as the CLI knows it.
	Address string
	// Env and Dir are those of the process that is never configured.
	Env process.Environment
	Dir string
	// Server is set if the provider is already being served, as by a test. No process is then started.
	Server Reattach
	// IsTransparent has the CLI get every failure, and wait as long as it likes. A CLI that applies needs that.
	IsTransparent bool
	Open          provider.OpenTranscript
	// Identify is to give a call its address, which the protocol does not have. If it cannot, it returns a label.
	// That goes to the CLI as a warning, which the CLI then prints with the address. It may be nil.
	Identify func(*provider.Call) (label string)
}

// StartRelay starts the provider, which then has a description. The caller closes the relay.
func (p *Plugin) StartRelay(ctx context.Context, options RelayOptions) (*Relay, error) {
	r := &Relay{RelayOptions: options, plugin: p, ctx: ctx}
	r.unconfigured = r.newBackend(func() (*driver, error) {
		return r.startDriver(provider.Settings{Inherited: options.Env, Dir: options.Dir}, nil)
	})
	first, err := r.unconfigured.Running()
	if err != nil {
		return nil, err
	}
	r.protocol = first.client.protocol
	if err := r.listen(); err != nil {
		r.unconfigured.Finish(nil)
		return nil, err
	}
	return r, nil
}

func (r *Relay) newBackend(start func() (*driver, error)) *relay.Backend[*driver] {
	return &relay.Backend[*driver]{Start: start, Restarts: !r.IsTransparent}
}

func (r *Relay) isAttached() bool { return r.Server != Reattach{} }

func (r *Relay) startDriver(settings provider.Settings, api http.RoundTripper) (d *driver, err error) {
	if r.isAttached() {
		d, err = r.plugin.attached(r.Server, settings, api)
	} else {
		d, err = r.plugin.start(r.ctx, settings, api)
	}
	if err == nil && r.IsTransparent {
		d.client.timeout = math.MaxInt64
	}
	return d, err
}

// listen does so in a folder that only this user can enter, since the CLI then uses no certificates.
func (r *Relay) listen() error {
	dir, err := os.MkdirTemp("", "drift-")
	if err != nil {
		return err
	}
	r.socket = filepath.Join(dir, "relay")
	listener, err := net.Listen("unix", r.socket)
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	r.stop = relay.Serve(listener, func() relay.Handler {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		c := &engineConnection{relay: r, backend: r.unconfigured, awaiting: map[awaited][]*provider.Made{}}
		r.connections = append(r.connections, c)
		return c.serve
	})
	return nil
}

// ReattachVariable leads a CLI to providers that it does not start itself.
const ReattachVariable = "TF_REATTACH_PROVIDERS"

// Reattach is what that variable has for one provider.
type Reattach struct {
	Protocol        string
	ProtocolVersion int
	Pid             int
	// Test keeps the CLI from ending that process.
	Test bool
	Addr struct{ Network, String string }
}

// Reattach leads a CLI to the relay.
func (r *Relay) Reattach() Reattach {
	to := Reattach{Protocol: "grpc", ProtocolVersion: int(r.protocol), Pid: os.Getpid(), Test: true}
	to.Addr.Network = "unix"
	to.Addr.String = r.socket
	return to
}

// Vocabulary has the words of its provider.
func (r *Relay) Vocabulary() *secret.Vocabulary { return r.plugin.Vocabulary() }

// Close ends the provider's processes, and returns a transcript for each that the CLI configured.
func (r *Relay) Close() []*provider.Transcript {
	r.stop()
	_ = os.RemoveAll(filepath.Dir(r.socket)) // only a temporary folder would stay
	var transcripts []*provider.Transcript
	for _, c := range r.connections {
		if c.transcript != nil {
			transcripts = append(transcripts, c.finish())
		}
	}
	r.unconfigured.Finish(nil)
	return transcripts
}
