// Package observe turns the bytes that probes get into settled sets of contracts.
package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/terraform"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Observation is what a probe or an argument of diff yielded. With Errors it
// is incomplete: fit to compare, but not to record.
type Observation struct {
	// Sets has one settled set for each kind, or for each snapshot.
	Sets    []*schema.Set
	Errors  []error
	Notices []string
	// Run is set if a provider was run.
	Run *Run
}

func failed(err error) Observation { return Observation{Errors: []error{err}} }

// add merges sets into those of the same kind and probe.
func (seen *Observation) add(sets ...*schema.Set) error {
	for _, set := range sets {
		i := slices.IndexFunc(seen.Sets, func(known *schema.Set) bool { return known.Kind == set.Kind && known.Probe == set.Probe })
		if i < 0 {
			seen.Sets = append(seen.Sets, set)
		} else if err := seen.Sets[i].Merge(set); err != nil {
			return err
		}
	}
	return nil
}

func (seen *Observation) settle(options document.Options) {
	slices.SortFunc(seen.Sets, func(a, b *schema.Set) int { return cmp.Or(cmp.Compare(a.Probe, b.Probe), cmp.Compare(a.Kind, b.Kind)) })
	seen.complete()
	for _, set := range seen.Sets {
		if set.Kind == schema.Responses && len(set.Tests) > 0 && set.Probe == "" {
			traffic.LearnRoutes(set, route.Templater{Routes: options.Routes}.Indexed())
		}
		infer.Finish(set, options.Inference)
		seen.Notices = append(seen.Notices, collect.Distinct(set.Notes)...)
	}
}

// distinct drops the notes that every file of a folder repeats.

// Observer runs the probes of one run.
type Observer struct {
	config *config.Config
	runner *probe.Runner
	// Progress is told what is being waited for, from any goroutine.
	Progress func(status string)
	// Explore has a probe look for more to read than its snapshot knows, and Afresh rely on none of that.
	Explore, Afresh bool
	authority       func() (*proxy.Authority, error)

	// sourceQueries are sought once, and only for a GraphQL schema.
	sourceQueries schema.Queries
	seekQueries   sync.Once

	mutex sync.Mutex
	undo  []func()
}

// New returns an Observer, which the caller closes.
func New(c *config.Config, stdin io.Reader) *Observer {
	o := &Observer{config: c, runner: probe.NewRunner(c, stdin), Progress: func(string) {}}
	o.authority = sync.OnceValues(o.newAuthority)
	return o
}

func (o *Observer) store() snapshot.Store { return snapshot.Store{Dir: o.config.Snapshots} }

// Close drops the Observer's connections, and removes what it fetched or built.
func (o *Observer) Close() {
	o.runner.Close()
	for _, undo := range o.undo {
		undo()
	}
}

// Run runs one probe. It yields at most one set.
func (o *Observer) Run(ctx context.Context, p *config.Probe) Observation {
	var seen Observation
	options := o.config.Options(p)
	switch {
	case p.Unset != nil:
		return failed(p.Unset)
	case p.Refresh != nil:
		seen = o.refresh(ctx, p, options)
	case p.Traffic != nil:
		seen = o.traffic(ctx, p, options)
	case p.Git != nil:
		seen = o.repository(ctx, p, options)
	case p.Terraform != nil:
		seen = o.provider(ctx, o.config.ResolveProvider(*p.Terraform), p.Timeout)
	case p.HTTP != nil && p.HTTP.Document:
		seen = o.download(ctx, p, options)
	case p.HTTP != nil:
		seen = o.call(ctx, p, options)
	case len(p.Command) > 0:
		seen = o.command(ctx, p, options)
	default:
		seen = o.files(ctx, o.config.Dir(), p.Files, options, o.config.Snapshots)
	}
	if p.Child() == nil {
		seen.settle(options)
	}
	if !o.Afresh && o.store().HoldsResponses(p.Name) {
		seen.keepToResponses()
	}
	o.addSourceQueries(ctx, &seen)
	seen.Narrow()
	if len(seen.Sets) > 1 {
		return failed(fmt.Errorf("its input mixes %s and %s, but a snapshot holds one kind; give each a probe of its own", describeSet(seen.Sets[0]), describeSet(seen.Sets[1])))
	}
	if ctx.Err() != nil {
		return failed(errors.New("interrupted before it finished"))
	}
	for i, err := range seen.Errors {
		seen.Errors[i] = redacted(err, options.Inference.Secrets)
	}
	if len(seen.Errors) > 0 && (p.Child() != nil || len(p.Command) > 0 || p.Git != nil) {
		seen.noteWithheld(o.config.Withheld(p))
	}
	return seen
}

// noteWithheld points out what a child that failed may have missed.
func (seen *Observation) noteWithheld(variables []string) {
	const mostNamed = 10
	if len(variables) > 0 {
		seen.Notices = append(seen.Notices, "it ran without "+phrase.Few(variables, mostNamed)+
			", which other probes use; list under its `needs` any that it uses too")
	}
}

// redacted keeps only an error's message and subject, without the secrets.
func redacted(err error, secrets []string) error {
	subject := finding.SubjectOf(err)
	message := secret.Redact(err.Error(), secrets)
	return finding.About(subject.Kind, secret.Redact(subject.Name, secrets), errors.New(message))
}

// Read reads one argument of diff. routes add to those of the configuration.
func (o *Observer) Read(ctx context.Context, argument string, routes ...string) Observation {
	if spec, ok := probe.ProviderFor(argument); ok {
		return o.provider(ctx, spec, 0)
	}
	options := o.config.Options(nil)
	options.Routes = append(options.Routes, routes...)
	var seen Observation
	if snapshot.IsPart(argument) {
		seen.Notices = []string{argument + " is one part of a snapshot; name its folder to compare them all"}
		o.readFiles(ctx, &seen, []probe.File{probe.Named(argument)}, options)
	} else {
		seen = o.files(ctx, ".", []string{argument}, options, "")
	}
	seen.settle(options)
	o.addSourceQueries(ctx, &seen)
	return seen
}

func describeSet(set *schema.Set) string {
	if set.Probe != "" {
		return fmt.Sprintf("the snapshot of %q", set.Probe)
	}
	return set.Kind.Phrase()
}

// outputLabel names the contract of plain JSON that has no file name.
var outputLabel = schema.ID{Subject: "output"}

// decodeInto returns a consumer that reads a document of any format into sets.
func decodeInto(sets *[]*schema.Set, label schema.ID, options document.Options) probe.Consumer {
	return func(doc probe.Document) (err error) {
		options.Open, options.Test = doc.Open, cmp.Or(options.Test, label.Subject)
		*sets, err = format.Read(doc, label, options)
		return err
	}
}

func (o *Observer) provider(ctx context.Context, spec config.Terraform, timeout config.Duration) Observation {
	declared, err := o.runner.Schema(ctx, spec, timeout)
	if err != nil {
		return failed(err)
	}
	set, err := terraform.Convert(declared.ProviderSchemas)
	if err != nil {
		return failed(err)
	}
	set.Release = declared.Release
	set.Chosen = true
	return Observation{Sets: []*schema.Set{set}}
}
