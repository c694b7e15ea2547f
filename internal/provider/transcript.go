package provider

import (
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Transcript is what a real engine asked of one provider under one configuration, as a relay heard it.
type Transcript struct {
	// Settings and API are what the relay starts the provider with. Without an API, its traffic goes its own way.
	Settings Settings
	API      http.RoundTripper

	// The relay fills in the rest, which may be read once the engine has ended.
	Plugin Plugin
	// Configured is the outcome of Configure, which began at Began.
	Configured Outcome
	Began      time.Time
	Calls      []*Made
	// Crashes has each panic of the provider's, whether or not a call could be blamed for it.
	Crashes []*Crash
	// Bypassed is set if the provider had a connection that did not go through drift.
	Bypassed bool
}

// Values returns all that the engine gave the provider, and got back.
func (t *Transcript) Values() []string {
	values := slices.Concat(ValuesIn(t.Settings.Config), t.Settings.Inherited.With(t.Settings.Env).UserValues())
	for _, made := range t.Calls {
		values = append(values, made.Call.Values()...)
		values = append(values, ValuesIn(made.Outcome.State.JSON())...)
	}
	return values
}

// Made is a call that an engine has made.
type Made struct {
	Call    *Call
	Outcome Outcome
	// Began and Ended enclose the requests that the provider made for it.
	Began, Ended time.Time
}

// OpenTranscript is called as an engine configures a provider, from any goroutine. address is the provider's.
type OpenTranscript func(plugin Plugin, address string, config jsontext.Value) (*Transcript, error)

// Heard is a transcript from some command, with the name of the test that it came from, if any.
type Heard struct {
	*Transcript
	Test string
}
