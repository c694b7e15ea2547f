package finding

import (
	"fmt"

	"github.com/drift/drift/internal/schema"
)

// Event says what happened to a value, or to a whole answer. Comparison, trials and source analysis
// all use it. A rule's row gives its own, so that nobody has to turn a rule's id back into a fact.
// Events are bits, 32 at most, so that one value can stand for any of several.
type Event uint32

// The events. A rule whose Event is 0 is of no concern to the code that reads a response.
const (
	Null Event = 1 << iota
	Absent
	Retyped
	EmptyArray
	EmptyString
	// EmptyObject is the absence of every key below.
	EmptyObject
	Fraction
	// OutOfSpan is an integer below zero, or past 8 or 16 bits, for the first time.
	OutOfSpan
	PastInt32
	PastInt64
	Reformatted
	NewWord
	Masked
	Appeared
	EmptyBody
	// BrokenBody is one that does not decode.
	BrokenBody
	// OtherMedia comes with BrokenBody, where the body is of another media type, such as HTML in the place of JSON.
	OtherMedia
	// NullElement and Reordered happen to a list. A comparison gives the former as Null, at the path of the elements.
	NullElement
	Reordered
	// NotFound is a 404 in the place of an answer. NoConfig is a create or update without its raw configuration.
	NotFound
	NoConfig

	// Empty is an empty value of any type.
	Empty = EmptyArray | EmptyString | EmptyObject
	// Revalued is any new value of the same type.
	Revalued = Fraction | OutOfSpan | PastInt32 | PastInt64 | Reformatted | NewWord | Masked
)

// eventNames has those that a trial can bring about, as reports and saved recordings spell them.
var eventNames = map[Event]string{
	Null:        "null",
	Absent:      "absent",
	Empty:       "empty",
	Retyped:     "type",
	NullElement: "null-element",
	Reordered:   "reversed",
	NotFound:    "not-found",
	NoConfig:    "no-config",
}

// Has reports whether e holds any of the given events.
func (e Event) Has(events Event) bool { return e&events != 0 }

// Name is empty for an event that no trial brings about.
func (e Event) Name() string { return eventNames[e] }

// AsTried returns the event of the trial that is most like this one at a path.
func (e Event) AsTried(at schema.Path) Event {
	switch {
	case e == Null && len(at) > 0 && at[len(at)-1] == schema.AnyElem:
		return NullElement
	case e.Has(Empty | EmptyBody):
		return Empty
	case e.Has(Retyped | Fraction):
		return Retyped
	}
	return e
}

// MarshalText writes the event's name.
func (e Event) MarshalText() ([]byte, error) { return []byte(e.Name()), nil }

// UnmarshalText reads what MarshalText wrote.
func (e *Event) UnmarshalText(text []byte) error {
	for event, name := range eventNames {
		if name == string(text) {
			*e = event
			return nil
		}
	}
	return fmt.Errorf("%q is no change that a trial makes", text)
}
