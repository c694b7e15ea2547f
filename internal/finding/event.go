package finding

import "github.com/drift/drift/internal/schema"

// Event is a set of things that can happen to a value. A rule's row gives its
// own, so that no judge has to turn a rule's id back into a fact.
type Event uint32

// The events. A rule with none is of no concern to the code that reads a response.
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

	// Revalued is any new value of the same type.
	Revalued = Fraction | OutOfSpan | PastInt32 | PastInt64 | Reformatted | NewWord | Masked
)

// Has reports whether e holds any of the given events.
func (e Event) Has(events Event) bool { return e&events != 0 }

// Change names the event at a path as a trial would, and is empty where there is no such trial.
func (e Event) Change(at schema.Path) string {
	switch {
	case e == Null && len(at) > 0 && at[len(at)-1] == schema.AnyElem:
		return "null-element"
	case e == Null:
		return "null"
	case e == Absent:
		return "absent"
	case e.Has(EmptyArray | EmptyString | EmptyObject | EmptyBody):
		return "empty"
	case e.Has(Retyped | Fraction):
		return "type"
	}
	return ""
}
