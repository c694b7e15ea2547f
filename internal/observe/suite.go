package observe

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/provider/terraform/wrap"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/credential"
	"github.com/drift/drift/internal/recording/suite"
	"github.com/drift/drift/internal/relay/shim"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// suiteRun is one run of a traffic probe that has a provider.
type suiteRun struct {
	*Observer
	probe    *config.Probe
	known    Known
	provider *Provider
	log      suite.Log
	// plain is the command's environment without drift, and routed the one that it gets.
	plain, routed process.Environment
	between       *proxy.Proxy

	mutex  sync.Mutex
	writes []*writeLog
}

// suite records the calls that a command makes of a provider, with their exchanges.
func (o *Observer) suite(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	run := &suiteRun{Observer: o, probe: p, known: known}
	source, err := run.prepare(ctx)
	if err != nil {
		return failed(err)
	}
	heard, ended, err := run.runTests(ctx)
	if err != nil {
		return failed(err)
	}
	tests := suite.Tests(heard, p.Name)
	for _, test := range tests {
		isUnnamed := test.Name == p.Name
		test.Failed = ended.hasFailed(test.Name) || isUnnamed && ended.err != nil
	}
	written := credential.Written{Variables: p.UsedVariables(), Dir: o.Config.Dir(), IsEvaluated: true}
	written.Expanded = slices.Collect(maps.Values(p.Variables))
	recorded, err := suite.Record(ctx, tests, source, suite.Options{
		Plugin: run.provider.Plugin, Written: written, Secrets: options.Inference.Secrets,
		Timeout: trialTimeoutOf(p), Progress: o.Progress,
	})
	if err != nil {
		return failed(err)
	}

	seen := Observation{Errors: ended.errors(), Tests: reportedTests(tests), Unrecorded: unrecordedIn(tests)}
	if unanswered := run.log.Unanswered(); ended.err != nil && unanswered != nil {
		seen.Errors = append(seen.Errors, unanswered)
	}
	seen.noteUnsound(tests, ended.err == nil)
	if len(recorded.Entries) > 0 {
		r := &Recorded{Recording: recorded, providers: map[*recording.Session]*Provider{}}
		for _, session := range recorded.Sessions {
			r.providers[session] = run.provider
		}
		o.describe(&seen, p, r)
	}
	for _, set := range seen.Sets {
		set.Operations = soundOperations(seen.Tests)
	}
	seen.Notices = append(seen.Notices, mergeWrites(run.writes).notices(routesOf(seen.Sets, options))...)
	return seen
}

// prepare gets the provider ready, and finds where the exchanges will come from.
func (run *suiteRun) prepare(ctx context.Context) (source suite.Source, err error) {
	spec := run.Config.ResolveProvider(*run.probe.Traffic.Provider)
	source = &run.log
	if run.hasCassettes() {
		source, err = run.cassettes(ctx)
		if err != nil {
			return nil, err
		}
	}
	run.Progress("getting the provider ready")
	run.provider, err = run.Provider(ctx, spec, run.probe.Timeout)
	if err != nil {
		return nil, err
	}
	if run.hasCassettes() {
		// The tests will have no network, and may need modules that the provider does not.
		terraform.DownloadModules(ctx, run.Config.Environment(nil), cmp.Or(spec.Build, run.Config.Dir()))
	}
	return source, run.provider.Acquaint(ctx)
}

func (run *suiteRun) hasCassettes() bool { return len(run.probe.Traffic.Cassettes) > 0 }

func (run *suiteRun) cassettes(ctx context.Context) (suite.Cassettes, error) {
	files, _, errs := probe.Find(run.Config.Dir(), run.probe.Traffic.Cassettes, run.Config.Snapshots)
	found := suite.Cassettes{Read: func(name string) (exchanges []*traffic.Exchange, err error) {
		err = run.runner.ReadFile(ctx, probe.Named(name), func(doc probe.Document) (err error) {
			exchanges, err = format.Replayable(doc)
			return err
		})
		if err != nil {
			return nil, stream.Locate(name, err)
		}
		return exchanges, nil
	}}
	for _, file := range files {
		found.Files = append(found.Files, file.Name)
	}
	return found, errors.Join(errs...)
}

// runCommand returns an error only if drift could not set the command up.
func (run *suiteRun) runCommand(ctx context.Context, skip skipped) ([]provider.Heard, *commandEnd, error) {
	if err := run.startProxy(ctx); err != nil {
		return nil, nil, err
	}
	defer run.between.Close()
	logs, err := os.MkdirTemp("", "drift-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(logs) }() // only a temporary folder would stay

	command := slices.Clone(run.probe.Traffic.Command)
	wrapper, programs, err := run.wrapper(ctx, logs)
	if err != nil {
		return nil, nil, err
	}
	shims, err := shim.Start(ctx, programs, func(request shim.Request) (shim.Launch, error) {
		return wrapper.Launch(ctx, request)
	})
	if err != nil {
		return nil, nil, err
	}
	if name := filepath.Base(command[0]); programs[name] != "" {
		command[0] = shims.Path(name)
	}
	run.Progress("running " + filepath.Base(command[0]))
	ended := &commandEnd{}
	command, env := skip.leaveOut(command, wrapper.Prepare(shims.Lead(run.routed), shims))
	ended.err = run.runChild(ctx, run.probe, command, env, ended)
	shims.Close()
	run.between.Finish()
	return run.restored(wrapper.Heard()), ended, nil
}

// startProxy starts the one of the command's own process, in which tests serve their provider.
func (run *suiteRun) startProxy(ctx context.Context) error {
	authority, err := run.authority()
	if err != nil {
		return err
	}
	c := run.childOf(run.probe)
	settings, api, err := run.connectChild(ctx, c)
	if err != nil {
		return err
	}
	run.plain = settings.Inherited.With(settings.Env)
	run.between, err = proxy.Start(authority, cmp.Or[http.RoundTripper](api, &replay.Transport{}))
	if err != nil {
		return err
	}
	rerouted, err := run.between.Reroute(settings, c.dir)
	if err != nil {
		run.between.Close()
	}
	run.routed = rerouted.Env
	return err
}

// connectChild gives no API where the tests have cassettes, and leaves their addresses as the cassettes have them.
func (run *suiteRun) connectChild(ctx context.Context, c child) (provider.Settings, http.RoundTripper, error) {
	if run.hasCassettes() {
		return provider.Settings{Config: c.config, Env: c.Child().Env, Inherited: c.inherited}, nil, nil
	}
	c.mayRead = run.provider.Vocabulary().Has
	connected, err := run.connect(ctx, c)
	if err != nil {
		return provider.Settings{}, nil, err
	}
	run.mutex.Lock()
	defer run.mutex.Unlock()
	run.writes = append(run.writes, connected.upstream)
	retrying := fault.Transport{Next: connected.upstream, Retries: run.Config.RetriesOf(run.probe)}
	retrying.Snapshot = run.known.forFaults()
	return connected.settings, run.log.Around(retrying), nil
}

// open connects a provider that a CLI is configuring. Its variables are the CLI's, which a test or script may have set.
func (run *suiteRun) open(
	ctx context.Context, request shim.Request, config jsontext.Value,
) (*provider.Transcript, error) {
	c := child{Probe: run.probe, dir: wrap.ProviderDir(request), config: run.restore(config)}
	c.inherited = wrap.WithoutHarness(run.unroute(request.Env))
	settings, api, err := run.connectChild(ctx, c)
	for name := range settings.Env {
		if value, isSet := c.inherited[name]; isSet && value != settings.Env[name] {
			settings.Env = settings.Env.With(process.Environment{name: value})
		}
	}
	settings.Dir = c.dir
	if relative, err := filepath.Rel(absolute(run.Config.Dir()), settings.Dir); err == nil && filepath.IsLocal(relative) {
		settings.Dir = relative
	}
	return &provider.Transcript{Settings: settings, API: api}, err
}

// unroute takes the command's proxy out of an environment that has come from it.
func (run *suiteRun) unroute(env process.Environment) process.Environment {
	plain := process.Environment{}
	for name, value := range env {
		original, wasSet := run.plain[name]
		switch {
		case value != run.routed[name]:
			plain[name] = run.between.Restore(value)
		case wasSet:
			plain[name] = original
		}
	}
	return plain
}

func (run *suiteRun) restore(document jsontext.Value) jsontext.Value {
	if document == nil {
		return nil
	}
	return jsontext.Value(run.between.Restore(string(document)))
}

// restored takes the stand-ins of the command's proxy out of its calls.
func (run *suiteRun) restored(heard []provider.Heard) []provider.Heard {
	for _, h := range heard {
		for _, made := range h.Calls {
			made.Call.Config = run.restore(made.Call.Config)
			made.Call.Stored.State = run.restore(made.Call.Stored.State)
			made.Call.Stored.Inputs = run.restore(made.Call.Stored.Inputs)
			made.Outcome.State = made.Outcome.State.WithTexts(run.between.Restore)
		}
	}
	return heard
}
