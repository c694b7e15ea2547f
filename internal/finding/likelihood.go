package finding

import (
	"fmt"
	"slices"
)

// Likelihood is how likely an API is to give the answer that a trial has made up, or that the code trusts it not to.
type Likelihood uint8

// The likelihoods in rising order. A finding about something that has really happened has none.
const (
	// Unlikely is a null or empty body, a null element, or a value of another type.
	Unlikely Likelihood = iota + 1
	// Possible is any other change that nothing speaks for, such as a null field or a 404.
	Possible
	// Nullable is a missing field that the SDK decodes into a pointer or an interface.
	Nullable
	// Allowed is what the vendor's model allows.
	Allowed
	// Seen is what a snapshot or a recording has shown.
	Seen
)

var likelihoodNames = []string{"", "unlikely", "possible", "nullable", "allowed", "seen"}

func (l Likelihood) String() string { return likelihoodNames[l] }

// MarshalText writes the likelihood's name.
func (l Likelihood) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (l *Likelihood) UnmarshalText(text []byte) error {
	i := slices.Index(likelihoodNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is no likelihood", text)
	}
	*l = Likelihood(i)
	return nil
}
