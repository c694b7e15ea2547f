package config

import (
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/finding/ignore"
)

// Ignore silences the findings that match its filter.
type Ignore struct {
	ignore.Filter `yaml:",inline"`
	Reason        string `yaml:"reason" help:"Why these findings do not matter."`
	Until         Date   `yaml:"until" help:"The last day on which this applies."`
	Place         `yaml:"-"`
}

// Silences reports whether the ignore applies, at some time, to a change that a probe found.
func (i Ignore) Silences(probe string, rule finding.RuleID, change finding.Change, now time.Time) bool {
	return !i.Until.Passed(now) && i.Matches(probe, rule, change)
}

// ReadIgnores returns the ignores of a configuration file.
func ReadIgnores(file string) ([]Ignore, error) {
	c := &Config{File: file}
	if _, err := c.readFile(); err != nil {
		return nil, err
	}
	return c.Ignore, nil
}

// IsWithin reports whether other silences all that this ignore does, for at least as long.
func (i Ignore) IsWithin(other Ignore) bool {
	endsNoLater := i.Until.isSet() && !i.Until.day.After(other.Until.day)
	lastsAsLong := endsNoLater || !other.Until.isSet()
	return lastsAsLong && other.Covers(i.Filter)
}

// Summary says what the ignore matches, and for how long.
func (i Ignore) Summary() string {
	if !i.Until.isSet() {
		return ignore.Describe(i.Filter) + ", with no end"
	}
	return ignore.Describe(i.Filter) + ", until " + i.Until.String()
}
