package live

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// attempt is one try at a call on the live API.
type attempt struct {
	*recording.Entry
	calls calls
	// setupWait is how much of the time that it waited was Configure's.
	setupWait time.Duration
	// isDiscovered is set for a data source that nobody asked for, and that may need a service of its own.
	isDiscovered bool
	// configured is false if it was Configure that failed, so that the call never began.
	configured bool
	// bypassed is set if it made no request through drift, while the provider had a connection elsewhere.
	bypassed bool
	// isWorthRepeating is set if another try could go better, and wait is how long the API asked for first.
	isWorthRepeating bool
	wait             time.Duration
}

// judge tells an attempt that met a passing fault from one that shows what the API is like.
func (a *attempt) judge(snapshot fault.Snapshot) {
	a.Setup = withoutRetried(a.Setup, snapshot)
	a.Exchanges = withoutRetried(a.Exchanges, snapshot)
	if !a.Outcome.Succeeded() {
		a.Unchecked = a.causeOfFailure()
		a.isWorthRepeating = a.calls.any() && (a.Unchecked != nil || isGarbled(a.last()))
	}
	for _, e := range a.All() {
		kind := snapshot.Unexpected(*e)
		if kind == fault.None {
			continue
		}
		a.isWorthRepeating = true
		a.wait = max(a.wait, fault.RetryAfter(e.ResponseHeader, 0))
		if a.Unchecked == nil && !snapshot.MayBeUsual(e.Request, kind) {
			a.Unchecked = fault.Error{Kind: kind, Status: e.Status}
		}
	}
	// Another try might not panic, and would hide that this one did.
	if a.Outcome.Status == provider.Panicked {
		a.isWorthRepeating = false
	}
}

// withoutRetried leaves out each fault after which the provider itself asked again.
func withoutRetried(exchanges []*traffic.Exchange, snapshot fault.Snapshot) []*traffic.Exchange {
	var kept []*traffic.Exchange
	for i, e := range exchanges {
		isRepeat := func(later *traffic.Exchange) bool { return fault.IDOf(later.Request) == fault.IDOf(e.Request) }
		if snapshot.Unexpected(*e) == fault.None || !slices.ContainsFunc(exchanges[i+1:], isRepeat) {
			kept = append(kept, e)
		}
	}
	return kept
}

// last returns the attempt's last exchange, or nil.
func (a *attempt) last() *traffic.Exchange {
	all := a.All()
	if len(all) == 0 {
		return nil
	}
	return all[len(all)-1]
}

// causeOfFailure returns the fault that a call ended on, or nil if it failed on a sound answer.
func (a *attempt) causeOfFailure() error {
	last := a.last()
	switch {
	case a.calls.unanswered != nil:
		return a.calls.unanswered
	case a.wasKeptWaiting():
		return fault.Error{Kind: fault.Timeout}
	case last == nil && a.Outcome.Status == provider.Panicked:
		return errors.New("the provider crashed before any call reached drift")
	case last == nil:
		return cmp.Or(a.Outcome.Err, errors.New("the provider dropped it without a call that reached drift"))
	}
	if kind := fault.Of(*last); kind != fault.None {
		return fault.Error{Kind: kind, Status: last.Status}
	}
	// Configure signs in, and does little else that an API could refuse.
	if !a.configured && isRefusal(last) {
		return fault.Error{Kind: fault.Refused, Status: last.Status}
	}
	return nil
}

// wasKeptWaiting reports whether a call ran out of time, drift's or the provider's own, because the API was slow.
func (a *attempt) wasKeptWaiting() bool {
	// A request that is given up sooner than this was cancelled for some other reason.
	const shortestTimeout = time.Second
	if a.Outcome.Status == provider.TimedOut {
		return a.calls.waited > a.calls.elapsed/2
	}
	gaveUp := a.calls.pending+a.calls.abandoned > 0 || a.last() != nil && a.last().Unrecorded
	return gaveUp && a.calls.lastWait >= shortestTimeout
}

// outageSamples is how many reads must be shut out before the rest are taken to be. Each of those would
// fail only after the provider's own retries.
const outageSamples = 3

// areShutOut reports whether some reads have all failed for want of the API or of a credential.
func areShutOut(attempts []*attempt) bool {
	return !slices.ContainsFunc(attempts, func(a *attempt) bool {
		met, _ := errors.AsType[fault.Error](a.Unchecked)
		isShutOut := a.Unchecked != nil && (a.calls.unanswered != nil || met.Status == http.StatusUnauthorized)
		return a.isDiscovered || a.Outcome.Status == provider.Panicked || !isShutOut
	})
}

// sharedBy returns an attempt at each of some calls, which was not made since it would have ended as this one did.
func (a *attempt) sharedBy(calls []*provider.Call) []*attempt {
	var attempts []*attempt
	for _, call := range calls {
		same := *a
		same.Entry = &recording.Entry{Call: call, Outcome: provider.OutcomeOf(a.Unchecked), Unchecked: a.Unchecked}
		attempts = append(attempts, &same)
	}
	return attempts
}

// isGarbled reports whether an answer, which may be nil, is a success that nothing could decode.
// That is a change only if it stays.
func isGarbled(e *traffic.Exchange) bool {
	return e != nil && schema.Status(e.Status).Succeeded() && edit.Parse(e.Body) == nil
}

// isRefusal reports whether the API turned a request down without saying that its object is gone.
func isRefusal(e *traffic.Exchange) bool {
	return e.Status >= http.StatusBadRequest && !fault.SaysGone(e.Status)
}

// blameCredentials marks the attempts as unchecked if those of several types were all refused in the same words.
// However those are worded, they say nothing about any one call.
func blameCredentials(attempts []*attempt) {
	var first *traffic.Exchange
	types := map[schema.ID]bool{}
	for _, a := range attempts {
		if a.Outcome.Succeeded() || len(a.Exchanges) == 0 {
			return
		}
		last := a.last()
		first = cmp.Or(first, last)
		if !isRefusal(last) || last.Status != first.Status || !bytes.Equal(last.Body, first.Body) {
			return
		}
		types[a.Call.TypeID()] = true
	}
	if len(types) < 2 {
		return
	}
	for _, a := range attempts {
		if a.Unchecked == nil {
			a.Unchecked = fault.Error{Kind: fault.Refused, Status: first.Status}
		}
	}
}
