package provider

import (
	"errors"
	"fmt"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/lazy"
)

// Status is how a call ended.
type Status uint8

// The statuses. The zero value is none of them, so that an outcome which nobody filled in is no success.
const (
	// Succeeded is an answer with no error. All that are about a resource then have a state, but for Delete.
	Succeeded Status = iota + 1
	// Gone is an answer which says that the resource no longer exists.
	Gone
	// Failed is an answer with an error, or a call that could not be made.
	Failed
	// Inconsistent is the result of an apply that the engine would refuse.
	Inconsistent
	// Threw is an exception that the provider's host has caught, and answered with.
	Threw
	// Panicked, TimedOut and Disconnected each end the provider.
	Panicked
	TimedOut
	Disconnected
)

// Outcome is what came of a call.
type Outcome struct {
	Status Status
	// State is also set where an apply has failed, and the engine keeps what it got.
	State Object
	// Prior is the state that a Read started from.
	Prior Object
	// Instance is State as the provider gave it.
	Instance Instance
	// Plan is nil unless one was made. Where it follows a read, Edits is the plan from the stored state instead:
	// what the configuration asks for, whatever the API has answered.
	Plan  *Plan
	Edits Plan
	// Err is set unless the call succeeded or its resource is gone. It is a *Crash if the provider has stopped or thrown,
	// and a Diagnostic, which may be wrapped, if the provider answered with an error.
	Err error
	// Diagnostics are all the errors and warnings that the provider answered with.
	Diagnostics []Diagnostic
}

// OutcomeOf returns that of a call which gives no state. err may be nil.
func OutcomeOf(err error) Outcome {
	crash, crashed := errors.AsType[*Crash](err)
	switch {
	case err == nil:
		return Outcome{Status: Succeeded}
	case !crashed:
		return Outcome{Status: Failed, Err: err}
	case crash.IsCaught:
		return Outcome{Status: Threw, Err: err}
	case crash.Panic != "":
		return Outcome{Status: Panicked, Err: err}
	case crash.TimedOut:
		return Outcome{Status: TimedOut, Err: err}
	}
	return Outcome{Status: Disconnected, Err: err}
}

// Succeeded reports whether the provider came back with what it was asked for.
func (o Outcome) Succeeded() bool { return o.Status == Succeeded }

// ChangesState reports whether a read has come back with anything else than it started from.
func (o Outcome) ChangesState() bool { return len(Differences(o.Prior, o.State)) > 0 }

// Stopped reports whether the provider is no longer running.
func (o Outcome) Stopped() bool {
	return o.Status == Panicked || o.Status == TimedOut || o.Status == Disconnected
}

// HasCrashed reports whether the provider has panicked or thrown.
func (o Outcome) HasCrashed() bool { return o.Status == Panicked || o.Status == Threw }

// Crash returns what stopped the provider or what it threw, or nil.
func (o Outcome) Crash() *Crash {
	crash, _ := errors.AsType[*Crash](o.Err)
	return crash
}

// decodeFailure matches how the decoders of Go and of the SDKs word their errors.
// A provider has no other way to say that an answer could not be decoded.
var decodeFailure = lazy.Regexp(
	`(?i)unmarshal|deserializ|decod(e|ing)|unconvertible|invalid character|unexpected end of JSON`)

// Impact says what an outcome other than success does to a user's plan.
func (o Outcome) Impact() finding.Impact {
	switch o.Status {
	case Gone:
		return finding.Vanishes
	case Inconsistent:
		return finding.Inconsistent
	case Panicked, Threw:
		return finding.Panic
	case TimedOut:
		return finding.Hang
	case Failed, Disconnected:
		if decodeFailure().MatchString(o.Err.Error()) {
			return finding.DecodeError
		}
		return finding.ReadError
	default:
		return finding.Unknown
	}
}

// InconsistentResult is the error of an outcome with the status Inconsistent.
type InconsistentResult struct {
	// Attributes are those that differ from the plan. There are none if the whole resource does.
	Attributes []string
}

func (InconsistentResult) Error() string { return "the result of the apply is not what was planned" }

// Diagnostic is an error or a warning that a provider answered with. Its text can hold what the provider was sent.
type Diagnostic struct {
	Text      string
	IsWarning bool
}

func (d Diagnostic) Error() string { return d.Text }

// Crash is a provider that stopped answering, or has thrown.
type Crash struct {
	Binary string
	// Cause is what was seen from outside.
	Cause string
	// Panic is the text of its panic, if it had one, which can hold what it was sent.
	Panic string
	// Sites are the provider's line that the panic passed through, and then the SDK's if it began there.
	Sites []finding.Site
	// TimedOut is set if it was still running when its time was up.
	TimedOut bool
	// IsCaught is set for an exception after which it goes on running.
	IsCaught bool
}

func (c *Crash) Error() string {
	switch {
	case c.Panic == "":
		return c.Binary + ": " + c.Cause
	case len(c.Sites) == 0:
		return c.Binary + " crashed with " + c.Panic
	}
	return fmt.Sprintf("%s crashed at %s:%d with %s", c.Binary, c.Sites[0].File, c.Sites[0].Line, c.Panic)
}
