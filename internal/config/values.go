package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/drift/drift/internal/support/lazy"
)

// Place is where in the file something was written.
type Place struct {
	File string
	Line int
	// keyLines has the line of each key of the mapping that starts at Line.
	keyLines map[string]int
}

func (p *Place) setPlace(place Place) { *p = place }

// Where returns "file:line".
func (p Place) Where() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// errorf locates a mistake at a key, or at the mapping if it lacks that key.
func (p Place) errorf(key, format string, args ...any) error {
	if line, found := p.keyLines[key]; found {
		p.Line = line
	}
	return fmt.Errorf("%s: %s", p.Where(), fmt.Sprintf(format, args...))
}

// Duration is a length of time, written with its unit.
type Duration time.Duration

// UnmarshalText reads what time.ParseDuration reads, and whole days.
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	parsed, err := time.ParseDuration(spelled)
	if days, inDays := strings.CutSuffix(spelled, "d"); inDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		parsed = time.Duration(count) * 24 * time.Hour
	}
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a duration; write a positive number and a unit, such as 30s, 5m, 2h or 1d", text)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// Date is a day, in UTC.
type Date struct{ day time.Time }

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", time.RFC3339, "2006-01-02T15:04:05", time.DateTime,
		"2 January 2006", "2 Jan 2006", "2-Jan-2006", "January 2, 2006", "Jan 2, 2006", "January 2 2006", "Jan 2 2006",
	}
	// yearLast matches the spellings that mean different days in different countries.
	yearLast = lazy.Regexp(`^\d\d?[./-]\d\d?[./-]\d{2,4}$`)
)

// UnmarshalText reads any spelling of a date that has only one meaning.
func (d *Date) UnmarshalText(text []byte) error {
	for _, layout := range dateLayouts {
		if parsed, err := time.Parse(layout, string(text)); err == nil {
			d.day = time.Date(parsed.Year(), parsed.Month(), parsed.Day(), 0, 0, 0, 0, time.UTC)
			return nil
		}
	}
	if yearLast().Match(text) {
		return fmt.Errorf("%q could have its day or its month first; write it year first, such as 2027-03-01", text)
	}
	return fmt.Errorf("%q is not a date; write it like 2027-03-01", text)
}

func (d Date) isSet() bool { return !d.day.IsZero() }

// Passed reports whether the day is set, and was over at now.
func (d Date) Passed(now time.Time) bool {
	return d.isSet() && !now.Before(d.day.AddDate(0, 0, 1))
}

func (d Date) String() string { return d.day.Format(time.DateOnly) }

// Body is a request's body: text as it was written, or YAML turned into JSON.
type Body string
