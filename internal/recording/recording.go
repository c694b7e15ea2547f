package recording

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic"
)

// Recording is what an engine asked of its providers, and what they then asked of their APIs and were told.
type Recording struct {
	Sessions []*Session
	Entries  []*Entry
	// Secrets are the credentials and sensitive values that are known to be in it.
	Secrets []string
	// Privacy says what is the user's own in the answers to each type, by its label.
	Privacy map[string]Privacy
}

// Entry is one call, with what came of it.
type Entry struct {
	Session *Session
	Call    *provider.Call
	// Setup has the exchanges of Configure, if that came just before, and Exchanges those of the call itself.
	Setup, Exchanges []*traffic.Exchange
	// Outcome is the live one. A file does not keep it.
	Outcome provider.Outcome
	// Unchecked is why the call says nothing about the API's shape, as after a passing fault; or nil.
	Unchecked error
	// IsMeantToFail is set if it has failed in a test that passed. Its answers have a shape, but it gets no trials.
	IsMeantToFail bool
	// Wait is how long the provider sleeps in it, though it gets each answer at once. It adds to a replay's timeout.
	Wait time.Duration
}

// All returns the entry's exchanges in order, with those of Configure.
func (e *Entry) All() []*traffic.Exchange { return slices.Concat(e.Setup, e.Exchanges) }

// Failed reports whether the provider did not come back with the resource, though the API answered.
// A panic counts whatever the API did.
func (e *Entry) Failed() bool {
	if e.IsMeantToFail {
		return false
	}
	switch e.Outcome.Status {
	case provider.Panicked:
		return true
	case provider.Gone, provider.Failed, provider.Threw, provider.Inconsistent, provider.TimedOut, provider.Disconnected:
		return e.Unchecked == nil
	default:
		return false
	}
}

// Join returns one recording with the calls of several.
func Join(parts ...*Recording) *Recording {
	whole := &Recording{Privacy: map[string]Privacy{}}
	for _, part := range parts {
		whole.Sessions = append(whole.Sessions, part.Sessions...)
		whole.Entries = append(whole.Entries, part.Entries...)
		whole.Secrets = append(whole.Secrets, part.Secrets...)
		for label, privacy := range part.Privacy {
			whole.Privacy[label] = whole.Privacy[label].with(privacy)
		}
	}
	whole.Secrets = collect.SortedUnion(whole.Secrets)
	return whole
}

// Where returns the entries that satisfy keep.
func (r *Recording) Where(keep func(*Entry) bool) []*Entry {
	return slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool { return !keep(e) })
}

// Keeping returns the recording with only some of its exchanges.
func (r *Recording) Keeping(keep func(traffic.Request) bool) *Recording {
	drop := func(e *traffic.Exchange) bool { return !keep(e.Request) }
	part := *r
	part.Entries = nil
	for _, entry := range r.Entries {
		kept := *entry
		kept.Setup = slices.DeleteFunc(slices.Clone(entry.Setup), drop)
		kept.Exchanges = slices.DeleteFunc(slices.Clone(entry.Exchanges), drop)
		part.Entries = append(part.Entries, &kept)
	}
	return &part
}

// Checked returns the entries that say something about the API's shape.
func (r *Recording) Checked() []*Entry {
	return r.Where(func(e *Entry) bool { return e.Unchecked == nil })
}

// Exchanges returns those of every entry, in order.
func (r *Recording) Exchanges() []*traffic.Exchange {
	var all []*traffic.Exchange
	for _, entry := range r.Entries {
		all = append(all, entry.All()...)
	}
	return all
}

// TypeCount is how many types had a call that the API answered.
func (r *Recording) TypeCount() int {
	types := map[schema.ID]bool{}
	for _, entry := range r.Checked() {
		if len(entry.Exchanges) > 0 {
			types[entry.Call.TypeID()] = true
		}
	}
	return len(types)
}

// LongSecrets leaves out those that are so short that ordinary keys and words would hold them.
func (r *Recording) LongSecrets() []string {
	return slices.DeleteFunc(slices.Clone(r.Secrets), func(value string) bool { return len(value) < secret.Shortest })
}

// Explain says what went wrong with a plugin, in its own words and without a value. entry may be nil.
func (r *Recording) Explain(plugin provider.Plugin, err error, entry *Entry) string {
	given := slices.Clone(r.Secrets)
	for _, session := range r.Sessions {
		given = append(given, session.values()...)
	}
	if entry != nil {
		given = append(given, entry.Call.Values()...)
		for _, exchange := range entry.All() {
			given = append(given, provider.ValuesIn(exchange.Body)...)
		}
	}
	return provider.Explain(err, plugin.Vocabulary(), given)
}

// HasAged reports whether an answer names a time that lay ahead when it was given, and has passed by now.
// A provider may rightly fail on such an answer, as on a token that has expired.
func (e *Entry) HasAged(now time.Time) bool {
	for _, exchange := range e.All() {
		answered, err := http.ParseTime(exchange.ResponseHeader.Get("Date"))
		if err != nil {
			continue
		}
		for _, value := range provider.ValuesIn(exchange.Body) {
			// The header has whole seconds, so a time within the same one is not ahead.
			if named, ok := timeOf(value); ok && named.After(answered.Add(time.Second)) && named.Before(now) {
				return true
			}
		}
	}
	return false
}

// timeOf takes a timestamp, or seconds since 1970.
func timeOf(value string) (time.Time, bool) {
	if seconds, err := strconv.ParseInt(value, 10, 64); err == nil {
		return time.Unix(seconds, 0), true
	}
	parsed, err := time.Parse(time.RFC3339, value)
	return parsed, err == nil
}
