package report

import (
	"github.com/drift/drift/internal/finding"
)

// Watch says how well something is watched.
type Watch string

// The degrees of watching. Only the first two count as covered.
const (
	// Upstream is by a probe that sees the API, or its description, as it is today.
	Upstream Watch = "upstream"
	// Recorded is only by committed files, which show a change once someone records them again.
	Recorded Watch = "recorded"
	// Partly is for a type of which only some read calls are covered.
	Partly Watch = "partly"
	// Empty is for a list of which no element has been seen.
	Empty Watch = "empty"
	// Doubtful is for a call that only has an answer which looks like its own.
	Doubtful  Watch = "doubtful"
	Unwatched Watch = "none"
)

// Coverage is the outcome of drift coverage. A part that could not be told is nil.
type Coverage struct {
	Types *Tally `json:"types,omitzero"`
	Calls *Tally `json:"calls,omitzero"`
	// Operations counts the types by each.
	Operations []OperationTally `json:"operations,omitempty"`
}

// OperationTally is how many types have an operation, and in how many of those a probe has tried it.
type OperationTally struct {
	Operation finding.Operation `json:"operation"`
	Total     int               `json:"total"`
	Tried     int               `json:"tried"`
}

// Tally is all of a provider's types, or all of its read calls, with how many are covered.
type Tally struct {
	// From says where the list comes from.
	From     string    `json:"from"`
	Total    int       `json:"total"`
	Upstream int       `json:"upstream"`
	Recorded int       `json:"recorded"`
	Items    []Watched `json:"items"`
}

// Watched is one type or call.
type Watched struct {
	Name   string   `json:"name"`
	Watch  Watch    `json:"watch"`
	Probes []string `json:"probes,omitempty"`
	// Missing are the read calls that keep a type from being covered, if some others are.
	Missing []string `json:"missing,omitempty"`
	// Tried are the operations of a type that some probe has run, and Untried its others.
	Tried   []finding.Operation `json:"tried,omitempty"`
	Untried []finding.Operation `json:"untried,omitempty"`
	// File, Line and Resources say where a call is made, and by the reads of which types.
	File      string   `json:"file,omitzero"`
	Line      int      `json:"line,omitzero"`
	Resources []string `json:"resources,omitempty"`
}

// Add lists and counts one more type or call.
func (t *Tally) Add(item Watched) {
	t.Total++
	t.Items = append(t.Items, item)
	switch item.Watch {
	case Upstream:
		t.Upstream++
	case Recorded:
		t.Recorded++
	}
}
