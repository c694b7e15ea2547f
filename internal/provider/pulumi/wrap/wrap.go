// Package wrap puts a relay under each pulumi that some command starts.
//
// It takes a plugin, and gives a handler for that command's shim, which gathers a transcript for each time that a CLI
// configures the plugin. Where a test serves the plugin itself, the relay leads to that, and not to the binary.
//
// It assumes that the CLI is found through PATH, as the Automation API and Pulumi's test harnesses find it.
package wrap

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/provider/pulumi/stack"
	"github.com/drift/drift/internal/relay/shim"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// Wrapper handles the CLIs of one command.
type Wrapper struct {
	Plugin *pulumi.Plugin
	// Open is called as a CLI configures the plugin. request is how that CLI was started.
	Open func(request shim.Request, config jsontext.Value) (*provider.Transcript, error)
	// Unroute returns an environment as it would be without drift's proxy.
	Unroute func(process.Environment) process.Environment

	mutex sync.Mutex
	heard []provider.Heard
}

// Heard returns the transcripts, once the command has ended.
func (w *Wrapper) Heard() []provider.Heard { return w.heard }

// Prepare keeps the engine's own connections, which are to this machine, from any proxy.
func (w *Wrapper) Prepare(env process.Environment, _ *shim.Server) process.Environment {
	return env.With(process.Environment{"no_grpc_proxy": "127.0.0.1"})
}

// configuring are the subcommands that run providers.
var configuring = []string{"up", "update", "preview", "pre", "refresh", "destroy", "down", "dn", "import", "watch"}

// Launch is a shim.Handler, but for its context.
func (w *Wrapper) Launch(ctx context.Context, request shim.Request) (shim.Launch, error) {
	// The backend, the program and the other providers are none of drift's business.
	launch := shim.Launch{Env: w.Unroute(request.Env)}
	if !slices.ContainsFunc(request.Args, func(argument string) bool { return slices.Contains(configuring, argument) }) {
		return launch, nil
	}
	request.Dir = disk.Resolve(request.Dir, stack.Flag(request.Args, "--cwd", "-C"))
	server, others := w.served(request.Env[pulumi.AttachVariable])
	relay, err := pulumi.StartRelay(ctx, pulumi.RelayOptions{
		Releases: []pulumi.Release{{Plugin: w.Plugin}}, Server: server,
		Env: launch.Env, Dir: request.Dir, IsTransparent: true,
		Open: func(_ provider.Plugin, _ string, config jsontext.Value) (*provider.Transcript, error) {
			return w.Open(request, config)
		},
	})
	if err != nil {
		return launch, err
	}
	launch.Env[pulumi.AttachVariable] = strings.Join(append(others, relay.Attachment()), ",")
	launch.Ended = func() { w.end(relay) }
	return launch, nil
}

// served returns the port on which the command serves the plugin, or 0, and the attachments of any others.
func (w *Wrapper) served(attachments string) (port int, others []string) {
	for attachment := range strings.FieldsFuncSeq(attachments, func(r rune) bool { return r == ',' }) {
		if number, isOwn := strings.CutPrefix(attachment, w.Plugin.Description().Name()+":"); isOwn {
			port, _ = strconv.Atoi(number) // the relay then starts the binary
		} else {
			others = append(others, attachment)
		}
	}
	return port, others
}

func (w *Wrapper) end(relay *pulumi.Relay) {
	transcripts := relay.Close()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, transcript := range transcripts {
		w.heard = append(w.heard, provider.Heard{Transcript: transcript})
	}
}
