package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// trafficTimeout allows for a whole suite of acceptance tests.
const trafficTimeout = config.Duration(2 * time.Hour)

// traffic records a command's calls. Its output is never shown, since it may hold secrets.
func (o *Observer) traffic(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	// Nothing says which variables a command reads, so only the probe's own count.
	connected, err := o.connect(ctx, o.childOf(p))
	if err != nil {
		return failed(err)
	}
	authority, err := o.authority()
	if err != nil {
		return failed(err)
	}
	recorder := traffic.NewRecorder(traffic.Origin{Test: p.Name}, options.Inference, options.Routes)
	l := newListener(recorder, p.Traffic.Only, known.forFaults())
	retrying := fault.Transport{Next: connected.upstream, Retries: o.Config.RetriesOf(p), Snapshot: known.forFaults()}
	between, err := proxy.Start(authority, proxy.Capture{Next: retrying, Saw: l.saw, Failed: l.failed})
	if err != nil {
		return failed(err)
	}
	defer between.Close()
	rerouted, err := between.Reroute(connected.settings, o.Config.Dir())
	if err != nil {
		return failed(err)
	}
	err = o.runChild(ctx, p, p.Traffic.Command, rerouted.Env, nil)
	between.Finish()
	seen := l.end(err)
	if len(seen.Sets)+len(seen.Errors) == 0 {
		seen.Errors = []error{errors.New("the command's traffic never reached drift; check `only`, or " + neverReached)}
	}
	seen.finish(options)
	seen.Notices = append(seen.Notices, connected.upstream.notices(routesOf(seen.Sets, options))...)
	return seen
}

// runChild gives the command's output to a writer, which may be nil.
func (o *Observer) runChild(
	ctx context.Context, p *config.Probe, command []string, env process.Environment, output io.Writer,
) error {
	timeout := cmp.Or(p.Timeout, trafficTimeout)
	program := filepath.Base(p.Traffic.Command[0])
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	start := process.Command
	if len(p.Traffic.Cassettes) > 0 {
		start = process.Offline
	}
	cmd := start(ctx, env, command[0], command[1:]...)
	defer cmd.Kill()
	cmd.Dir = o.Config.Dir()
	cmd.Stdout = output
	cmd.Stderr = output
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case cmd.ProcessState == nil:
		return fmt.Errorf("%s: cannot start %s (%w); write the command as a list, and check PATH",
			p.Where(), program, cmp.Or(errors.Unwrap(err), err))
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s timed out after %s; raise the probe's timeout if it needs longer", program, timeout)
	}
	return fmt.Errorf("%s failed with %s; run it yourself to see its messages, which drift does not repeat",
		program, cmd.ProcessState)
}
