package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/provider/pulumi/stack"
	"github.com/drift/drift/internal/provider/terraform/root"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

// Project is the folder of a plan probe.
type Project struct {
	project.Project
	Dir string
	// Env is that of its CLI.
	Env process.Environment
}

// Project returns that of a plan probe.
func (o *Observer) Project(p *config.Probe) Project {
	dir := o.Config.Resolve(cmp.Or(p.Plan.Dir, "."))
	env := o.Config.Environment(p).With(p.Plan.Env)
	if pulumi.ProjectFile(dir) != "" || p.Plan.Stack != "" {
		return Project{Project: stack.Stack{Dir: dir, Name: p.Plan.Stack, Args: p.Plan.Args, Env: env}, Dir: dir, Env: env}
	}
	module := root.Module{Dir: dir, CLI: o.Config.TerraformCLI, Args: p.Plan.Args, Env: env}
	return Project{Project: module, Dir: dir, Env: env}
}

// InstalledProviders returns those of a plan probe's folder, by their address.
func (o *Observer) InstalledProviders(ctx context.Context, p *config.Probe) (map[string]*Provider, error) {
	folder := o.Project(p)
	installed, err := folder.Providers(ctx)
	if err != nil {
		return nil, err
	}
	providers := map[string]*Provider{}
	for address, binary := range installed {
		located, err := o.readyToRun(binary, address, p.Timeout)
		if err != nil {
			return nil, err
		}
		located.Address = address
		located.Dir = folder.Dir
		providers[address] = located
	}
	return providers, nil
}

// PluginsOf returns the binaries of some providers.
func PluginsOf(providers map[string]*Provider) map[string]provider.Plugin {
	plugins := map[string]provider.Plugin{}
	for address, located := range providers {
		plugins[address] = located.Plugin
	}
	return plugins
}

// planRun is one run of a plan probe's CLI.
type planRun struct {
	*project.Planned
	mutex    sync.Mutex
	sessions map[*provider.Transcript]*liveSession
	errs     []error
}

// plan has the user's own CLI plan a root module or preview a stack, and records what its providers do.
func (o *Observer) plan(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	providers, err := o.InstalledProviders(ctx, p)
	if err != nil {
		return failed(err)
	}
	var run *planRun
	for try := 0; try <= o.Config.RetriesOf(p).Count; try++ {
		run, err = o.runPlan(ctx, p, providers, known, options)
		if err != nil {
			return failed(err)
		}
		if !run.wasCutShortByFault() {
			break
		}
	}

	var sessions []*liveSession
	for _, transcript := range run.Transcripts {
		sessions = append(sessions, run.sessions[transcript])
	}
	seen := Observation{Errors: slices.Concat(run.errs, run.errorsOfCLI(), run.unknownEndpoints(p))}
	o.conclude(&seen, p, sessions)
	for _, set := range seen.Sets {
		set.Miskeyed = state.Miskeyed(run.Stored)
	}
	if len(seen.Sets)+len(seen.Errors) == 0 {
		seen.Errors = []error{fmt.Errorf("%s has no resource and no data source to read, so there is nothing to watch; "+
			"check its workspace or stack, and its backend, or create its resources first", o.Project(p).Dir)}
	}
	return seen
}

func (o *Observer) runPlan(
	ctx context.Context, p *config.Probe, providers map[string]*Provider, known Known, options document.Options,
) (run *planRun, err error) {
	folder := o.Project(p)
	run = &planRun{sessions: map[*provider.Transcript]*liveSession{}}
	open := func(_ provider.Plugin, address string, config jsontext.Value) (*provider.Transcript, error) {
		c := o.childOf(p)
		c.dir = folder.Dir
		c.config = config
		s, err := o.newSession(ctx, c, providers[address], known, options)
		run.mutex.Lock()
		defer run.mutex.Unlock()
		if err != nil {
			run.errs = append(run.errs, err)
			return nil, errors.New("drift could not connect the provider")
		}
		transcript := s.Transcript()
		run.sessions[transcript] = s
		return transcript, nil
	}
	o.Progress("planning " + folder.Dir)
	run.Planned, err = folder.Plan(ctx, project.Request{Plugins: PluginsOf(providers), Open: open})
	if err := cmp.Or(append(run.errs, err)...); err != nil {
		return nil, err
	}
	run.adopt(ctx)
	return run, nil
}

// adopt makes a recording of each transcript.
func (run *planRun) adopt(ctx context.Context) {
	errs := make([]error, len(run.Transcripts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, transcript := range run.Transcripts {
		group.Go(func() error {
			errs[i] = rescue.Try(func() error { return run.sessions[transcript].adopt(ctx, transcript) })
			return nil
		})
	}
	_ = group.Wait() // each has its own error
	run.errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// adopt returns what went wrong that no entry shows.
func (s *liveSession) adopt(ctx context.Context, transcript *provider.Transcript) error {
	defer s.Close()
	if err := s.Adopt(ctx, transcript); err != nil {
		return s.explain(err, nil)
	}
	panics := func(e *recording.Entry) bool { return e.Outcome.Status == provider.Panicked }
	switch {
	case len(transcript.Calls) == 0 && !transcript.Configured.Succeeded():
		return fmt.Errorf("%s could not be configured: %w", s.provider.Label(), s.explain(transcript.Configured.Err, nil))
	case len(transcript.Crashes) > 0 && !slices.ContainsFunc(s.Recording.Entries, panics):
		crash := *transcript.Crashes[0]
		crash.Binary = s.provider.Label()
		crash.Panic = s.explain(transcript.Crashes[0], nil).Error()
		return fmt.Errorf("%s, and not again when its calls were made one by one", crash.Error())
	}
	return nil
}

// failedCalls returns the addresses of those that failed under the CLI.
func (run *planRun) failedCalls() []string {
	var addresses []string
	for _, transcript := range run.Transcripts {
		for _, made := range transcript.Calls {
			if made.Outcome.Err != nil {
				addresses = append(addresses, made.Call.Address)
			}
		}
	}
	return addresses
}

// wasCutShortByFault reports whether the plan failed on calls that have since all succeeded.
func (run *planRun) wasCutShortByFault() bool {
	for _, s := range run.sessions {
		if slices.ContainsFunc(s.Recording.Entries, func(e *recording.Entry) bool { return e.Outcome.Err != nil }) {
			return false
		}
	}
	return run.Failed && len(run.failedCalls()) > 0
}

// errorsOfCLI leaves out those of a provider's calls, which the recording has.
func (run *planRun) errorsOfCLI() []error {
	var given []string
	for _, transcript := range run.Transcripts {
		given = append(given, transcript.Values()...)
	}
	var explained []string
	if !run.wasCutShortByFault() {
		explained = run.failedCalls()
	}
	var messages []string
	for _, d := range run.Errors {
		if !slices.Contains(explained, d.Address) {
			messages = append(messages, "the plan failed"+d.Where()+": "+d.Said(given))
		}
	}
	if len(run.Unread) > 0 {
		messages = append(messages, fmt.Sprintf("%s went unchecked, since the plan failed before it got there (%s)",
			phrase.Plural(len(run.Unread), "resource"), phrase.Few(run.Unread, mostNamed)))
	}
	var errs []error
	for _, message := range collect.Distinct(messages) {
		errs = append(errs, errors.New(message))
	}
	return errs
}

// unknownEndpoints has an error for each of a probe's endpoints that no provider has.
func (run *planRun) unknownEndpoints(p *config.Probe) []error {
	unknown := slices.DeleteFunc(slices.Clone(p.Plan.Endpoints), func(name string) bool {
		hasIt := func(t *provider.Transcript) bool { return slices.Contains(t.Settings.Endpoints, name) }
		return run.Failed || strings.Contains(name, "*") || slices.ContainsFunc(run.Transcripts, hasIt)
	})
	if len(unknown) == 0 {
		return nil
	}
	return []error{fmt.Errorf("endpoints names %s, which holds no URL for any provider of the plan; check its spelling",
		strings.Join(unknown, ", "))}
}
