package observe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/phrase"
)

// mostNamed is how many files or types a notice names before it counts the rest.
const mostNamed = 5

// Observer runs the probes of one run. It is safe for concurrent use.
type Observer struct {
	Config *config.Config
	// Progress is told what is being waited for, from any goroutine.
	Progress func(status string)

	runner    *probe.Runner
	authority func() (*proxy.Authority, error)

	// sourceQueries are sought once, and only for a GraphQL schema.
	sourceQueries schema.Queries
	seekQueries   sync.Once
	// recordings are the saved ones, which are sought once too.
	recordings     map[string]string
	seekRecordings sync.Once

	mutex sync.Mutex
	// built has the providers that were built, by their folder.
	built map[string]func() (probe.Provider, error)
	undo  []func()
}

// New returns an Observer, which the caller closes.
func New(c *config.Config, stdin io.Reader) *Observer {
	o := &Observer{Config: c, Progress: func(string) {}, runner: probe.NewRunner(c, stdin)}
	o.built = map[string]func() (probe.Provider, error){}
	o.authority = sync.OnceValues(o.newAuthority)
	return o
}

// Close drops the Observer's connections, and removes what it fetched or built.
func (o *Observer) Close() {
	o.runner.Close()
	for _, undo := range o.undo {
		undo()
	}
}

// later has Close undo something.
func (o *Observer) later(undo func()) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.undo = append(o.undo, undo)
}

// Run runs one probe. It yields at most one set.
func (o *Observer) Run(ctx context.Context, p *config.Probe, known Known) Observation {
	if p.Unset != nil {
		return failed(p.Unset)
	}
	options := o.Config.Options(p)
	seen := o.gather(ctx, p, known, options)
	// A child's set is already finished, since the notice of its writes needs its routes.
	if p.Child() == nil {
		seen.finish(options)
	}
	if known.responses() != nil {
		seen.keepToResponses()
	}
	o.addSourceQueries(ctx, &seen)
	seen.KeepOnlyQueries()
	switch {
	case len(seen.Sets) > 1:
		return failed(fmt.Errorf("its input mixes %s and %s, but a snapshot holds one kind; give each a probe of its own",
			describeSet(seen.Sets[0]), describeSet(seen.Sets[1])))
	case ctx.Err() != nil:
		return failed(errors.New("interrupted before it finished"))
	}
	for i, err := range seen.Errors {
		seen.Errors[i] = redacted(err, options.Inference.Secrets)
	}
	startsChild := p.Child() != nil || len(p.Command) > 0 || p.Git != nil
	if len(seen.Errors) > 0 && startsChild {
		seen.noteWithheld(o.Config.Withheld(p))
	}
	return seen
}

func (o *Observer) gather(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	switch {
	case p.Refresh != nil:
		return o.refresh(ctx, p, known, options)
	case p.Plan != nil:
		return o.plan(ctx, p, known, options)
	case p.Traffic != nil && p.Traffic.Provider != nil:
		return o.suite(ctx, p, known, options)
	case p.Traffic != nil:
		return o.traffic(ctx, p, known, options)
	case p.Git != nil:
		return o.repository(ctx, p, options)
	case p.Terraform != nil:
		return o.Schema(ctx, o.Config.ResolveProvider(*p.Terraform), p.Timeout)
	case p.HTTP != nil && p.HTTP.Document:
		return o.download(ctx, p, known, options)
	case p.HTTP != nil:
		return o.call(ctx, p, known, options)
	case len(p.Command) > 0:
		return o.command(ctx, p, known, options)
	}
	return o.files(ctx, o.Config.Dir(), p.Files, options, o.Config.Snapshots)
}

func describeSet(set *schema.Set) string {
	if set.Probe != "" {
		return fmt.Sprintf("the snapshot of %q", set.Probe)
	}
	return set.Kind.Phrase()
}

// redacted keeps, of an error with a secret in it, only its message and subject without that.
func redacted(err error, secrets []string) error {
	subject := finding.SubjectOf(err)
	message := secret.Redact(err.Error(), secrets)
	name := secret.Redact(subject.Name, secrets)
	if message == err.Error() && name == subject.Name {
		return err
	}
	return finding.About(subject.Kind, name, errors.New(message))
}

// noteWithheld points out what a child that failed may have missed.
func (seen *Observation) noteWithheld(variables []string) {
	const mostVariables = 10
	if len(variables) > 0 {
		seen.Notices = append(seen.Notices, "it ran without "+phrase.Few(variables, mostVariables)+
			", which other probes use; list under its `needs` any that it uses too")
	}
}

// Read reads one argument of diff. routes add to those of the configuration.
func (o *Observer) Read(ctx context.Context, argument string, routes ...string) Observation {
	if spec, ok := probe.ProviderFor(argument); ok {
		return o.Schema(ctx, spec, 0)
	}
	options := o.Config.Options(nil)
	options.Routes = append(options.Routes, routes...)
	var seen Observation
	if snapshot.IsPart(argument) {
		seen.Notices = []string{argument + " is one part of a snapshot; name its folder to compare them all"}
		o.readFiles(ctx, &seen, []probe.File{probe.Named(argument)}, options)
	} else {
		seen = o.files(ctx, ".", []string{argument}, options, "")
	}
	seen.finish(options)
	o.addSourceQueries(ctx, &seen)
	return seen
}
