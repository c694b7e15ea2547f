package finding

import "github.com/drift/drift/internal/schema"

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

// Part is another path or type with the same cause, and the id that it would have by itself.
type Part struct {
	ID   string      `json:"id"`
	Path schema.Path `json:"path"`
}
