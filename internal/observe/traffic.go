package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/ignore"
	"github.com/drift/drift/internal/process"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

const trafficTimeout = config.Duration(2 * time.Hour)

// listener infers each exchange of a command as it passes, and keeps none.
type listener struct {
	only []ignore.Pattern

	mutex sync.Mutex
	// recorder is nil once the command has ended.
	recorder *traffic.Recorder
	// err is the first thing that went wrong.
	err error
}

func (l *listener) saw(e traffic.Exchange) {
	address, _ := url.Parse(e.URL) // it was printed from one
	if len(l.only) > 0 && !slices.ContainsFunc(l.only, func(p ignore.Pattern) bool { return p.Matches(strings.ToLower(address.Hostname())) }) {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.recorder != nil {
		l.err = cmp.Or(l.err, l.recorder.Add(e))
	}
}

func (l *listener) failed(err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.err = cmp.Or(l.err, err)
}

func (l *listener) end() (*schema.Set, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	set := l.recorder.Set()
	l.recorder = nil
	return set, l.err
}

// traffic records a command's calls. Its output is never shown, since it may hold secrets.
func (o *Observer) traffic(ctx context.Context, p *config.Probe, options document.Options) Observation {
	upstream, err := o.upstream(&p.Traffic.Child)
	if err != nil {
		return failed(err)
	}
	authority, err := o.authority()
	if err != nil {
		return failed(err)
	}
	l := &listener{recorder: traffic.NewRecorder(traffic.Recording{Test: p.Name}, options.Inference, options.Routes)}
	for _, host := range p.Traffic.Only {
		l.only = append(l.only, ignore.NewPattern(strings.ToLower(host)))
	}
	between, err := proxy.Start(authority, proxy.Capture{Next: upstream, Saw: l.saw, Failed: l.failed})
	if err != nil {
		return failed(err)
	}
	defer between.Close()
	rerouted, err := estate.Reroute(between, estate.Settings{Env: p.Traffic.Env, Endpoints: p.Traffic.EndpointNames()})
	if err != nil {
		return failed(err)
	}
	commandErr := o.runChild(ctx, p, rerouted.Env)
	set, callErr := l.end()
	var seen Observation
	if commandErr != nil {
		seen.Errors = append(seen.Errors, commandErr)
	}
	switch {
	case callErr != nil && (commandErr != nil || len(set.Contracts) == 0 || errors.As(callErr, new(schema.LimitError))):
		seen.Errors = append(seen.Errors, callErr)
	case callErr != nil:
		seen.Notices = append(seen.Notices, callErr.Error())
	case len(set.Contracts) == 0 && commandErr == nil:
		seen.Errors = append(seen.Errors, errors.New("the command's traffic never reached drift; check `only`, or "+neverReached))
	}
	if len(set.Contracts) > 0 {
		seen.Sets = []*schema.Set{set}
	}
	return seen
}

func (o *Observer) runChild(ctx context.Context, p *config.Probe, env []string) error {
	timeout, program := cmp.Or(p.Timeout, trafficTimeout), filepath.Base(p.Traffic.Command[0])
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	cmd := process.Command(ctx, p.Traffic.Command[0], p.Traffic.Command[1:]...)
	defer cmd.Kill()
	cmd.Dir, cmd.Env = o.config.Dir(), append(os.Environ(), env...)
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case cmd.ProcessState == nil:
		return fmt.Errorf("%s: cannot start %s (%w); write the command as a list, and check PATH", p.Where(), program, cmp.Or(errors.Unwrap(err), err))
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s timed out after %s; raise the probe's timeout if it needs longer", program, timeout)
	}
	return fmt.Errorf("%s failed with %s; run it yourself to see its messages, which drift does not repeat", program, cmd.ProcessState)
}
