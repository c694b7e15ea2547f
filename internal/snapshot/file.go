package snapshot

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Version is the format that this drift writes, and the newest that it reads.
const Version = 2

// Marker is the value of a snapshot's first key, "drift".
const Marker = "snapshot"

// maxSize is the largest file that is read. The schema of the largest provider takes a small part of it.
const maxSize = 256 * stream.MiB

// header starts every file of a snapshot, in every format.
type header struct {
	Drift  string `json:"drift"`
	Format int    `json:"format"`
	Role   role   `json:"role,omitzero"`
}

func headerOf(as role) header { return header{Drift: Marker, Format: Version, Role: as} }

// preamble is all that comes before the tests and contracts.
type preamble struct {
	header
	schema.About
	Reading int `json:"reading,omitzero"`
}

// file is a whole snapshot, or one part.
type file struct {
	preamble
	Tests       map[schema.TestID]string `json:"tests"`
	Contracts   map[schema.ID]contract   `json:"contracts"`
	Definitions map[string]tree          `json:"definitions"`
}

type contract struct {
	schema.Traits
	olderContract
	Resources []string        `json:"resources"`
	Asked     []asked         `json:"asked"`
	Paths     map[string]line `json:",embed"` //nolint:staticcheck // an option of json v2
}

// asked is one form of question, with the tests that asked it.
type asked struct {
	schema.Question
	Tests schema.Tests `json:"tests,omitzero"`
}

// tree has a line for each node, by its path.
type tree = map[string]line

type line struct {
	schema.Facts
	Enum []string `json:"enum,omitzero"`
	schema.Support
	olderLine
	// SameAs is an earlier path of the contract, whose children this one shares.
	SameAs schema.Path `json:"same_as,omitzero"`
}
