package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/drift/drift/internal/recording/credential"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// Options say how a provider is to reach its API.
type Options struct {
	Plugin provider.Plugin
	// Provider is its address, where a probe has several.
	Provider string
	Settings provider.Settings
	// Written says where the settings come from.
	Written  credential.Written
	Upstream http.RoundTripper
	Retries  fault.Retries
	Snapshot fault.Snapshot
	// Secrets are the probe's credentials.
	Secrets  []string
	Progress func(status string)
}

// Recorder makes one recording. Its steps are Start, Discover if that is wanted, Read, and Close.
// Where a real engine makes the calls, they are Transcript, Adopt and Close.
type Recorder struct {
	Recording *recording.Recording
	// Session is the recording's only one.
	Session *recording.Session
	// Unreadable are the discovered data sources that the account cannot read, which the recording leaves out.
	Unreadable []*recording.Entry
	// Reached is set if some request of the recording's came through drift, answered or not, or if none was to come.
	Reached bool

	options Options
	driver  provider.Driver
	// configured is false until the driver has had its configuration.
	configured bool
	calls      callLog
	// discovered has the calls that nobody asked for by name, and that have never succeeded.
	discovered map[*provider.Call]bool
	// unplannable has the types on whose derived configuration the provider crashes.
	unplannable sync.Map
	// isOffline is set if an engine's calls show no sign of an API, as with a provider of random names.
	isOffline bool
	// trustsSilence is set if it is offline, or has been seen to go through drift. A read may then ask for nothing.
	trustsSilence bool
	// withheld gives a request the stand-ins that a replay's has.
	withheld credential.Withheld
}

// NewRecorder returns one that has not yet started its provider.
func NewRecorder(options Options) *Recorder {
	r := &Recorder{options: options, discovered: map[*provider.Call]bool{}}
	r.Session = &recording.Session{Provider: options.Provider, Settings: options.Settings, RecordedWith: options.Plugin}
	r.Recording = &recording.Recording{Sessions: []*recording.Session{r.Session}, Secrets: options.Secrets}
	return r
}

// Start runs the provider, and has it check its configuration.
func (r *Recorder) Start(ctx context.Context) error {
	r.options.Progress("starting the provider")
	if err := r.startDriver(ctx); err != nil {
		return err
	}
	outcome := r.driver.Run(ctx, &provider.Call{Operation: provider.ValidateConfig})
	if !outcome.Succeeded() {
		return fmt.Errorf("the provider refused its config: %w", outcome.Err)
	}
	return nil
}

func (r *Recorder) startDriver(ctx context.Context) (err error) {
	r.driver, err = r.options.Plugin.Start(ctx, r.options.Settings, r.calls.capture(r.options.Upstream))
	return err
}

// Close ends the provider. It may be called again.
func (r *Recorder) Close() {
	if r.driver != nil {
		r.driver.Close()
	}
	r.driver = nil
	r.configured = false
}

// Read makes the calls, whose types the provider must have. The error says
// why some were not made at all; the recording holds the rest.
func (r *Recorder) Read(ctx context.Context, calls []*provider.Call) error {
	return r.read(ctx, calls, nil)
}

// read does not make the calls that already have a sound attempt.
func (r *Recorder) read(ctx context.Context, calls []*provider.Call, sound []*attempt) error {
	attempts, err := r.readWithRetries(ctx, calls, sound)
	if err != nil {
		return err
	}
	blameCredentials(attempts)
	r.keep(attempts)
	r.doubtSilentReads(attempts)
	described := r.options.Plugin.Description()
	r.Recording.Secrets = credential.SecretsIn(r.Recording, r.options.Settings, described)
	r.Recording.FindPrivacy(described)
	r.withheld = credential.Withhold(r.options.Plugin, r.options.Settings, r.options.Written, r.Recording.Exchanges())
	r.withheld.ApplyAll(r.Recording.Exchanges())
	r.Session.Settings = r.withheld.Settings
	r.Recording.Secrets = append(r.Recording.Secrets, r.withheld.StandIns...)
	if len(attempts) < len(calls) || slices.ContainsFunc(attempts, func(a *attempt) bool { return !a.configured }) {
		return fmt.Errorf("the provider could not be configured, so %d of %d resources were not read",
			len(calls)-len(attempts)+1, len(calls))
	}
	return nil
}

// readWithRetries reads in rounds, so that forty reads that meet one fault wait for it once. Each round has
// a new provider, which signs in again. It returns the last attempt at each call that got one, in their order.
func (r *Recorder) readWithRetries(ctx context.Context, calls []*provider.Call, sound []*attempt) ([]*attempt, error) {
	latest := map[*provider.Call]*attempt{}
	for _, a := range sound {
		latest[a.Call] = a
	}
	pending := slices.DeleteFunc(slices.Clone(calls), func(call *provider.Call) bool { return latest[call] != nil })
	for retry := 1; ; retry++ {
		attempts := r.readEach(ctx, pending)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		isWorthRepeating := false
		var wait time.Duration
		for _, a := range attempts {
			latest[a.Call] = a
			isWorthRepeating = isWorthRepeating || a.isWorthRepeating
			wait = max(wait, a.wait)
		}
		if !isWorthRepeating || retry > r.options.Retries.Count {
			return inOrder(calls, latest), nil
		}
		pending = slices.DeleteFunc(slices.Clone(pending), func(call *provider.Call) bool {
			return latest[call] != nil && !latest[call].isWorthRepeating
		})
		r.Close()
		if err := r.options.Retries.Wait(ctx, retry, wait); err != nil {
			return nil, err
		}
	}
}

func inOrder(calls []*provider.Call, attempts map[*provider.Call]*attempt) []*attempt {
	var ordered []*attempt
	for _, call := range calls {
		if a := attempts[call]; a != nil {
			ordered = append(ordered, a)
		}
	}
	return ordered
}

// readEach makes the calls in turn, and side by side once the API has shown itself slow.
// It ends early if the provider cannot be configured.
func (r *Recorder) readEach(ctx context.Context, calls []*provider.Call) []*attempt {
	var attempts []*attempt
	// inTurn has the calls that went wrong side by side, and rest those not yet made at all.
	var inTurn []*provider.Call
	rest := calls
	for len(rest)+len(inTurn) > 0 && ctx.Err() == nil {
		r.options.Progress(fmt.Sprintf("reading resource %d of %d", len(attempts)+1, len(calls)))
		queue := &rest
		if len(rest) == 0 {
			queue = &inTurn
		}
		a := r.attempt(ctx, (*queue)[0])
		*queue = (*queue)[1:]
		a.judge(r.options.Snapshot)
		attempts = append(attempts, a)
		switch {
		case !a.configured:
			return attempts
		case len(attempts) == outageSamples && areShutOut(attempts):
			return append(attempts, a.sharedBy(rest)...)
		case len(attempts) < outageSamples && areShutOut(attempts):
			// Neighbours in a state are of one type, which may be alone in being shut out. So sample far from them.
			far := (len(rest) - 1) / len(attempts)
			if far > 0 {
				rest = slices.Concat(rest[far:far+1], rest[:far], rest[far+1:])
			}
		case a.isSlowFor(len(rest)):
			batch := r.readSideBySide(ctx, rest, attempts)
			attempts = append(attempts, batch.sound...)
			inTurn = append(inTurn, batch.doubtful...)
			rest = batch.notMade
		}
	}
	return attempts
}

// attempt makes a call once. It starts the provider again if the last call ended it.
func (r *Recorder) attempt(ctx context.Context, call *provider.Call) *attempt {
	a := &attempt{Entry: &recording.Entry{Call: call}, isDiscovered: r.discovered[call]}
	r.calls.reset()
	if !r.configured {
		a.Outcome = r.configure(ctx)
		setup := r.calls.readWhole()
		a.Setup = setup.exchanges
		a.setupWait = setup.waited
	}
	a.configured = r.configured
	hasStopped := a.Outcome.Stopped()
	if a.configured {
		a.Outcome, hasStopped = r.readAndPlan(ctx, call)
	}
	a.calls = r.calls.readWhole()
	a.Exchanges = a.calls.exchanges[len(a.Setup):]
	a.bypassed = a.Outcome.Succeeded() && len(a.Exchanges) == 0 && r.driver.Bypasses()
	if hasStopped {
		r.Close()
	}
	return a
}

// readAndPlan is safe for concurrent use.
func (r *Recorder) readAndPlan(ctx context.Context, call *provider.Call) (outcome provider.Outcome, hasStopped bool) {
	read := r.driver.Run(ctx, call)
	if _, isUnplannable := r.unplannable.Load(call.Type); isUnplannable || read.Stopped() {
		return read, read.Stopped()
	}
	outcome, hasStopped = provider.ThenPlan(ctx, r.driver, call, read)
	if hasStopped && outcome.Succeeded() {
		r.unplannable.Store(call.Type, true)
	}
	return outcome, hasStopped
}

func (r *Recorder) configure(ctx context.Context) provider.Outcome {
	if r.driver == nil {
		if err := r.startDriver(ctx); err != nil {
			return provider.OutcomeOf(err)
		}
	}
	outcome := r.driver.Run(ctx, &provider.Call{Operation: provider.Configure})
	r.configured = outcome.Succeeded()
	return outcome
}

// keep adds the attempts to the recording, but for the discovered data sources that have nothing to show.
func (r *Recorder) keep(attempts []*attempt) {
	// setup holds the exchanges of Configure until an entry is kept that is tried on them.
	var setup []*traffic.Exchange
	for _, a := range attempts {
		if len(a.Setup) > 0 {
			setup = a.Setup
		}
		switch {
		case a.isDiscovered && a.isUnreadable():
			r.Unreadable = append(r.Unreadable, a.Entry)
		case r.discovered[a.Call] && a.Outcome.Succeeded() && len(a.Exchanges) == 0:
			// It computes its result by itself.
		default:
			a.Setup = nil
			if len(a.Exchanges) > 0 || !a.Outcome.Succeeded() {
				a.Setup = setup
				setup = nil
			}
			a.Session = r.Session
			r.Recording.Entries = append(r.Recording.Entries, a.Entry)
			r.Reached = r.Reached || a.calls.any() || r.trustsSilence
		}
	}
}

// ErrUnseen is why a read is unchecked that succeeded without a request that drift saw.
var ErrUnseen = errors.New("none of its traffic reached drift")

// doubtSilentReads marks such reads as unchecked, if there is any sign that they went past the proxy.
// Otherwise they are taken to need no API, or to be answered from the provider's memory.
func (r *Recorder) doubtSilentReads(attempts []*attempt) {
	sawSome := slices.ContainsFunc(attempts, func(a *attempt) bool { return len(a.Exchanges) > 0 })
	for _, a := range attempts {
		isSilent := a.Outcome.Succeeded() && len(a.Exchanges) == 0
		if isSilent && (a.bypassed || !sawSome && !r.trustsSilence) {
			a.Unchecked = ErrUnseen
		}
	}
}
