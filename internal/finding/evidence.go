package finding

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Classification says whether a difference is a change in the API. Every one is true of
// the API, so one that is shown to crash the code is breaking whatever its standing.
type Classification uint8

// The standings. A finding that no comparison of responses made has none.
const (
	Changed Classification = iota + 1
	// Explained follows from the request, or was known from another endpoint.
	Explained
	// NewlySeen answers a question that was not asked before.
	NewlySeen
)

var standingNames = []string{"", "changed", "explained", "newly-seen"}

// IsVariation reports whether the difference is no change.
func (s Classification) IsVariation() bool { return s == Explained || s == NewlySeen }

// MarshalText writes the standing's name.
func (s Classification) MarshalText() ([]byte, error) { return []byte(standingNames[s]), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Classification) UnmarshalText(text []byte) error {
	i := slices.Index(standingNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is no standing", text)
	}
	*s = Classification(i)
	return nil
}

// Evidence is where each side can be looked at. A side that has nothing is nil.
type Evidence struct {
	Before *Example `json:"before,omitzero"`
	After  *Example `json:"after,omitzero"`
}

// Example is one place that shows a side, and how much else does. It holds no value.
type Example struct {
	// File is the recording or the snapshot, and is empty for a live probe.
	File string `json:"file,omitzero"`
	// Interaction counts from 1.
	Interaction int `json:"interaction,omitzero"`
	// Request is a template, with the keys of its query.
	Request string `json:"request,omitzero"`
	// Tests and Objects count the independent ones, where they are known.
	Tests   int `json:"tests,omitzero"`
	Objects int `json:"objects,omitzero"`
}

// Part is another path with the same cause, and the id that it would have by itself.
type Part struct {
	ID   string      `json:"id"`
	Path schema.Path `json:"path"`
}
