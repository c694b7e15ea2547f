package config

import "github.com/drift/drift/internal/finding/ignore"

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
	lastsAsLong := other.Until.day.IsZero() || !i.Until.day.IsZero() && !i.Until.day.After(other.Until.day)
	return lastsAsLong && other.Covers(i.Filter)
}

// Summary says what the ignore matches, and for how long.
func (i Ignore) Summary() string {
	if i.Until.day.IsZero() {
		return ignore.Describe(i.Filter) + ", with no end"
	}
	return ignore.Describe(i.Filter) + ", until " + i.Until.String()
}
