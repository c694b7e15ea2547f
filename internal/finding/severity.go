package finding

import (
	"fmt"
	"slices"
	"strings"
)

// Severity is how much a change can hurt the code that reads it.
type Severity uint8

// The severities in rising order. Never is a threshold that no finding reaches.
const (
	Info Severity = iota
	Warning
	Breaking
	Never
)

var severityNames = []string{"info", "warning", "breaking", "never"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name, in any letter case.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severityNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is no severity; use breaking, warning, info or never", text)
	}
	*s = Severity(i)
	return nil
}
