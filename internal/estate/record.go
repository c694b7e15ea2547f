package estate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// Recording is what a provider asked and was told while it read.
// It holds values, and stays in memory unless it is saved.
type Recording struct {
	// Settings are those for a replay, with a stand-in for each credential.
	Settings
	Reads []*Read
	// Secrets are the credentials and sensitive values that are known to be in it.
	Secrets []string
	// Privacy says what is the user's own in the answers to each type, by its label.
	Privacy map[string]Privacy
	// Unreadable are the reads of discovered data sources that the account cannot read, which are left out.
	Unreadable []*Read

	// recordedWith is the program that made it, or nil if it was saved.
	recordedWith *Program
	// setup holds the calls of Configure that came before a read which was left out.
	setup []*traffic.Exchange
}

// Read is the reading of one subject.
type Read struct {
	*Subject
	// Exchanges start with those of Configure, if it came just before; Setup counts them.
	Exchanges []*traffic.Exchange
	Setup     int
	Outcome

	// unchecked is why the read says nothing about the API's shape.
	unchecked error
	// reached is set if some request came through drift, answered or not.
	reached bool
	// unconfigured is set if it was Configure that failed, so that the read never began.
	unconfigured bool
}

// Unchecked returns why the read says nothing about the API's shape, or nil.
func (r *Read) Unchecked() error { return r.unchecked }

// Failed reports whether the provider did not come back with the resource, though the API answered.
// A panic counts whatever the API did.
func (r *Read) Failed() bool {
	return r.Impact() == finding.Panic || r.Impact() != "" && r.unchecked == nil
}

// Reached reports whether any request came through drift.
func (r *Recording) Reached() bool {
	return slices.ContainsFunc(r.Reads, func(read *Read) bool { return read.reached })
}

// Plan is what a provider is to read from the live API, and how.
type Plan struct {
	Settings Settings
	Subjects []*Subject
	// Discovery is nil unless data sources are to be found.
	Discovery *Discovery
	Upstream  http.RoundTripper
	Retries   fault.Retries
	Snapshot  fault.Snapshot
	// Secrets are the probe's credentials.
	Secrets  []string
	Progress func(status string)
}

// recorder has a provider read, and files each exchange under the read that is going on.
// Reads take turns so that this is known.
type recorder struct {
	Plan
	program *Program
	session *Session
	// configured is false until the session has had its configuration.
	configured bool
	calls      callLog
}

// Record reads each subject that is the provider's own from the live API. The
// error says why some were not read at all; the recording holds the rest.
func (p *Program) Record(ctx context.Context, plan Plan) (*Recording, error) {
	recording := &Recording{Settings: plan.Settings, recordedWith: p}
	r := &recorder{Plan: plan, program: p}
	defer r.stop()
	err := r.record(ctx, recording)
	recording.findSecrets(p, plan.Secrets)
	if len(recording.Reads) > 0 {
		recording.findPrivacy(p)
		recording.withholdCredentials(p)
	}
	return recording, err
}

func (r *recorder) record(ctx context.Context, recording *Recording) error {
	r.Progress("starting the provider")
	if err := r.start(ctx); err != nil {
		return err
	}
	err := r.session.provider.Validate(ctx, r.session.config)
	if errors.As(err, new(terraform.Refusal)) || errors.As(err, new(*terraform.Crash)) {
		return fmt.Errorf("the provider refused its config: %w", err)
	}
	subjects, errs := r.program.own(r.Subjects)
	subjects = append(subjects, r.Discovery.subjects(ctx, r.session, subjects)...)
	if len(subjects)+len(errs) == 0 {
		return r.nothingToRead()
	}
	reads, err := r.readWithRetries(ctx, subjects)
	if err != nil {
		return err
	}
	blameCredentials(reads)
	for _, read := range reads {
		recording.keep(read)
	}
	if len(reads) > 0 && reads[len(reads)-1].unconfigured {
		unread := len(subjects) - len(reads) + 1
		errs = append(errs, fmt.Errorf("the provider could not be configured, so %d of %d resources were not read",
			unread, len(subjects)))
	}
	return errors.Join(errs...)
}

func (r *recorder) nothingToRead() error {
	if r.Discovery != nil {
		return errors.New("the provider has no data source that can be read without an argument; " +
			"give the probe a state, or some ids under `import`")
	}
	return errors.New("the state holds no resource of this provider, so nothing was read; check both")
}

// own leaves out the resources of other providers, and names the types that this one should have and lacks.
func (p *Program) own(subjects []*Subject) (own []*Subject, errs []error) {
	providerType := terraform.TypeOf(p.declared)
	for _, subject := range subjects {
		declared := p.SchemaOf(subject)
		switch {
		case declared != nil:
			own = append(own, subject)
			if subject.stored != nil {
				subject.State = subject.stored(declared.Block)
			}
		case subject.provider == "" || subject.provider == providerType:
			err := fmt.Errorf("%s: the provider has no such type; check its spelling, and the provider's version",
				subject.Address)
			errs = append(errs, finding.About(finding.ResourceSubject, subject.Address, err))
		}
	}
	return own, errs
}

// readWithRetries reads in rounds, so that forty reads that meet one fault wait for it once. Each
// round has a new provider, which signs in again. Only the last try of each subject is returned.
func (r *recorder) readWithRetries(ctx context.Context, subjects []*Subject) ([]*Read, error) {
	var reads []*Read
	for retry := 0; ; retry++ {
		round := r.readEach(ctx, subjects, retry == r.Retries.Count)
		reads = append(reads, round.finished...)
		if ctx.Err() != nil || len(round.again) == 0 {
			return reads, ctx.Err()
		}
		r.stop()
		subjects = round.again
		if err := r.Retries.Wait(ctx, retry+1, round.wait); err != nil {
			return nil, err
		}
	}
}

// round is one pass over some subjects.
type round struct {
	finished []*Read
	again    []*Subject
	// wait is the longest that the API asked for.
	wait time.Duration
}

// readEach ends early if the provider cannot be configured.
func (r *recorder) readEach(ctx context.Context, subjects []*Subject, isLastTry bool) round {
	var result round
	for i, subject := range subjects {
		r.Progress(fmt.Sprintf("reading resource %d of %d", i+1, len(subjects)))
		try := r.try(ctx, subject)
		if ctx.Err() != nil {
			break
		}
		judged := try.judge(r.Snapshot)
		if judged.retry && !isLastTry {
			result.again = append(result.again, subject)
			result.wait = max(result.wait, judged.wait)
			if !try.configured {
				result.again = append(result.again, subjects[i+1:]...)
			}
		} else {
			result.finished = append(result.finished, judged.read)
		}
		if !try.configured {
			break
		}
	}
	return result
}

// try reads a subject once. It starts the provider again if the last read ended it.
func (r *recorder) try(ctx context.Context, subject *Subject) attempt {
	r.calls.reset()
	try := attempt{subject: subject}
	if !r.configured {
		try.outcome.Err = r.configure(ctx)
		try.setup = len(r.calls.read().exchanges)
	}
	try.configured = r.configured
	if try.configured {
		try.outcome = r.session.Read(ctx, subject)
	}
	try.calls = r.calls.read()
	if try.configured && try.outcome.Crash() != nil {
		r.stop()
	}
	return try
}

func (r *recorder) configure(ctx context.Context) error {
	if r.session == nil {
		if err := r.start(ctx); err != nil {
			return err
		}
	}
	err := r.session.Configure(ctx)
	r.configured = err == nil
	return err
}

func (r *recorder) start(ctx context.Context) error {
	session, err := r.program.Start(ctx, r.Settings, r.calls.capture(r.Upstream))
	r.session = session
	return err
}

func (r *recorder) stop() {
	if r.session != nil {
		r.session.Close()
	}
	r.session = nil
	r.configured = false
}
