package schema

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"time"
)

// Question is what was asked of a call. A change is a new answer to an old
// question; another question's answer is only coverage.
type Question struct {
	// Test is empty for a live probe or a plain file, which always ask the same.
	Test TestID `json:"-"`
	// Query holds the sorted keys of the URL's query, apart from those of paging.
	Query string  `json:"query,omitzero"`
	After History `json:"after,omitzero"`
}

// Compare orders questions by their form, and then by their test.
func (q Question) Compare(other Question) int {
	return cmp.Or(strings.Compare(q.Query, other.Query), cmp.Compare(q.After, other.After), cmp.Compare(q.Test, other.Test))
}

// History is what a test last did to the thing that it asks about.
type History string

// The histories; it is empty if the test has not touched the thing.
const (
	Written History = "write"
	Deleted History = "delete"
)

// TestID is a short digest of a test's name. Snapshots list tests by it, so
// that one more test changes only the lines that it bears on.
type TestID string

// TestNamed returns the id of the test with the given name.
func TestNamed(name string) TestID {
	const fiveDigits = 36 * 36 * 36 * 36 * 36
	sum := sha256.Sum256([]byte(name))
	return TestID(strconv.FormatUint(fiveDigits+binary.BigEndian.Uint64(sum[:])%fiveDigits, 36)[1:])
}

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

	// contexts counts those that inference has opened below the answer.
	contexts int
}
