package estate

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// attempt is one try at reading a subject from the live API.
type attempt struct {
	subject *Subject
	outcome Outcome
	calls   calls
	// setup counts the exchanges of Configure, and configured is false if that failed.
	setup      int
	configured bool
}

// judgement is an attempt as a read, and whether another try could go better.
type judgement struct {
	read  *Read
	retry bool
	wait  time.Duration
}

// judge tells a read that met a passing fault from one that shows what the API is like.
func (a attempt) judge(snapshot fault.Snapshot) judgement {
	read := &Read{Subject: a.subject, Outcome: a.outcome, unconfigured: !a.configured}
	read.reached = len(a.calls.exchanges) > 0 || a.calls.unanswered != nil || a.calls.pending > 0
	for i, e := range a.calls.exchanges {
		if wasMadeGood(e, a.calls.exchanges[i+1:], snapshot) {
			continue
		}
		read.Exchanges = append(read.Exchanges, e)
		if i < a.setup {
			read.Setup++
		}
	}
	result := judgement{read: read}
	if a.outcome.Impact() != "" {
		read.unchecked = a.causeOfFailure(read.Exchanges)
		result.retry = read.reached && (read.unchecked != nil || endsGarbled(read.Exchanges))
	}
	for _, e := range read.Exchanges {
		kind := snapshot.Unexpected(*e)
		if kind == fault.None {
			continue
		}
		result.retry = true
		result.wait = max(result.wait, fault.RetryAfter(e.ResponseHeader, 0))
		if !snapshot.MayBeUsual(e.Request, kind) && read.unchecked == nil {
			read.unchecked = fault.Error{Kind: kind, Status: e.Status}
		}
	}
	// Another try might not panic, and would hide that this one did.
	result.retry = result.retry && a.outcome.Impact() != finding.Panic
	return result
}

// wasMadeGood reports whether an answer was a fault after which the provider itself asked again.
func wasMadeGood(e *traffic.Exchange, later []*traffic.Exchange, snapshot fault.Snapshot) bool {
	if snapshot.Unexpected(*e) == fault.None {
		return false
	}
	id := fault.IDOf(e.Request)
	return slices.ContainsFunc(later, func(other *traffic.Exchange) bool { return fault.IDOf(other.Request) == id })
}

// causeOfFailure returns the fault that a read ended on, or nil if it failed on a sound answer.
func (a attempt) causeOfFailure(exchanges []*traffic.Exchange) error {
	switch {
	case a.calls.unanswered != nil:
		return a.calls.unanswered
	case a.wasKeptWaiting():
		return fault.Error{Kind: fault.Timeout}
	case len(exchanges) == 0 && a.outcome.Impact() == finding.Panic:
		return errors.New("the provider crashed before any call reached drift")
	case len(exchanges) == 0:
		return cmp.Or(a.outcome.Err, errors.New("the provider dropped it without a call that reached drift"))
	}
	last := exchanges[len(exchanges)-1]
	if kind := fault.Of(*last); kind != fault.None {
		return fault.Error{Kind: kind, Status: last.Status}
	}
	// Configure signs in, and does little else that an API could refuse.
	if !a.configured && isRefusal(last) {
		return fault.Error{Kind: fault.Refused, Status: last.Status}
	}
	return nil
}

// wasKeptWaiting reports whether a read ran out of time, drift's or the provider's own, because the API was slow.
func (a attempt) wasKeptWaiting() bool {
	// A request that is given up sooner than this was cancelled for some other reason.
	const shortestTimeout = time.Second
	if a.outcome.Impact() == finding.Hang {
		return a.calls.waited > a.calls.elapsed/2
	}
	count := len(a.calls.exchanges)
	gaveUp := a.calls.pending > 0 || count > 0 && a.calls.exchanges[count-1].Unrecorded
	return gaveUp && a.calls.lastWait >= shortestTimeout
}

// endsGarbled reports whether the last answer is a success that nothing could decode.
// That is a change only if it stays.
func endsGarbled(exchanges []*traffic.Exchange) bool {
	if len(exchanges) == 0 {
		return false
	}
	last := exchanges[len(exchanges)-1]
	return schema.Status(last.Status).Succeeded() && edit.Parse(last.Body) == nil
}

// isRefusal reports whether the API turned a request down without saying that its object is gone.
func isRefusal(e *traffic.Exchange) bool {
	return e.Status >= http.StatusBadRequest && !fault.SaysGone(e.Status)
}

// blameCredentials marks the reads as unchecked if unrelated calls were all refused in the same words.
// However those are worded, they say nothing about any one call.
func blameCredentials(reads []*Read) {
	var first *traffic.Exchange
	types := map[string]bool{}
	for _, read := range reads {
		if read.Impact() == "" || len(read.Exchanges) == read.Setup {
			return
		}
		last := read.Exchanges[len(read.Exchanges)-1]
		first = cmp.Or(first, last)
		if !isRefusal(last) || last.Status != first.Status || !bytes.Equal(last.Body, first.Body) {
			return
		}
		types[read.Label()] = true
	}
	if len(types) < 2 {
		return
	}
	for _, read := range reads {
		read.unchecked = cmp.Or(read.unchecked, error(fault.Error{Kind: fault.Refused, Status: first.Status}))
	}
}
