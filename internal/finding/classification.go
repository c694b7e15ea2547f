package finding

import (
	"fmt"
	"slices"
)

// Classification says whether a difference is a change in the API. One that is no change is still
// something that the API really sent, so it is breaking if it is shown to crash the code.
type Classification uint8

// The classifications. A finding that no comparison of responses made has none.
const (
	// Changed is a new answer to an old question.
	Changed Classification = iota + 1
	// Explained follows from the request, lies in a document, or was known from a read.
	Explained
	// NewlySeen answers a question that was not asked before.
	NewlySeen
)

var classificationNames = []string{"", "changed", "explained", "newly-seen"}

// IsVariation reports whether the difference is no change.
func (s Classification) IsVariation() bool { return s == Explained || s == NewlySeen }

// MarshalText writes the classification's name.
func (s Classification) MarshalText() ([]byte, error) { return []byte(classificationNames[s]), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Classification) UnmarshalText(text []byte) error {
	i := slices.Index(classificationNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is no classification", text)
	}
	*s = Classification(i)
	return nil
}
