package schema

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/collect"
)

// TestID is a short digest of a test's name. Snapshots list tests by it, so
// that one more test changes only the lines that it bears on.
type TestID string

// TestNamed returns the id of the test with the given name.
func TestNamed(name string) TestID {
	const fiveDigits = 36 * 36 * 36 * 36 * 36
	sum := sha256.Sum256([]byte(name))
	number := binary.BigEndian.Uint64(sum[:]) % fiveDigits
	padded := strconv.FormatUint(fiveDigits+number, 36) // the leading 1 keeps the zeros after it
	return TestID(padded[1:])
}

// Tests is a sorted set of tests.
type Tests []TestID

// Union returns the tests that are in either set.
func (t Tests) Union(other Tests) Tests { return collect.SortedUnion(t, other) }

// Has reports whether the set holds a test.
func (t Tests) Has(test TestID) bool {
	_, found := slices.BinarySearch(t, test)
	return found
}

// Covers reports whether the set holds all of other.
func (t Tests) Covers(other Tests) bool {
	return !slices.ContainsFunc(other, func(test TestID) bool { return !t.Has(test) })
}

// MarshalText writes the ids with spaces between.
func (t Tests) MarshalText() (text []byte, _ error) {
	for i, test := range t {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, test...)
	}
	return text, nil
}

// UnmarshalText reads what MarshalText wrote.
func (t *Tests) UnmarshalText(text []byte) error {
	*t = Tests{}
	for _, id := range strings.Fields(string(text)) {
		*t = append(*t, TestID(id))
	}
	slices.Sort(*t)
	return nil
}

// RenameTest gives the set's only test the name of the only test of other.
func (s *Set) RenameTest(other *Set) {
	to := slices.Collect(maps.Keys(other.Tests))[0]
	for _, c := range s.Contracts {
		c.Questions = slices.Clone(c.Questions)
		for i := range c.Questions {
			c.Questions[i].Test = to
		}
		for _, reply := range c.Replies {
			reply.At.Test = to
		}
		c.Root.Walk(func(_ Path, n *Node) {
			n.EditSupport(func(s *Support) {
				s.Habits = s.WithTests(func(Tests) Tests { return Tests{to} })
				if s.Tests != nil {
					s.Tests = Tests{to}
				}
				if s.SelectedBy != nil {
					s.SelectedBy = Tests{to}
				}
			})
		})
	}
	s.Tests = maps.Clone(other.Tests)
}
