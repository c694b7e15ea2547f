package schema

import (
	"cmp"
	"slices"
	"time"
)

// Question is the circumstances of a request, as far as they can change the shape of its answer. If the same
// question gets a new shape, the API has changed. If a new question does, a test merely covers more.
type Question struct {
	// Test is empty for a live probe or a plain file, which always ask the same.
	Test TestID `json:"-"`
	// Query holds the sorted keys of the URL's query, apart from those of paging.
	Query string  `json:"query,omitzero"`
	After History `json:"after,omitzero"`
}

// Compare orders questions by their form, and then by their test.
func (q Question) Compare(other Question) int {
	return cmp.Or(
		cmp.Compare(q.Query, other.Query),
		cmp.Compare(q.After, other.After),
		cmp.Compare(q.Test, other.Test),
	)
}

// SortedQuestions sorts questions in place, and drops repeats.
func SortedQuestions(questions []Question) []Question {
	slices.SortFunc(questions, Question.Compare)
	return slices.Compact(questions)
}

// History is what a test last did to the thing that it asks about.
type History string

// The histories; it is empty if the test has not touched the thing.
const (
	Written History = "write"
	Deleted History = "delete"
)

// Answer stands for the responses to one request, however often it was repeated.
type Answer struct {
	Question
	// File is the recording, and is empty for a live probe.
	File string
	// Date is when the first of them was given, if the recording says.
	Date time.Time
	// Target tells requests for different things apart. It is 0 for a plain file.
	Target Digest
	// Sent is what the test had written to that thing, or nil.
	Sent *Sent
	// Writes is set if the request creates or updates something.
	Writes bool
	// Redirect is set if the answer was one, and the recording shows where it led.
	Redirect *Redirect
	// Contexts counts the contexts that inference has opened within the answer, so that it can bound them.
	Contexts int
}
