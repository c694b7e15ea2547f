package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Announcement is what the headers of an answer say about the end of its endpoint. It has only parsed facts, since
// a header's text may quote a user's values. The zero value announces nothing.
type Announcement struct {
	// Deprecated is set in every announcement, which need say no more.
	Deprecated bool `json:"deprecated"`
	// API names what is deprecated and Successor what replaces it, as in "batch/v1 CronJob".
	API       string `json:"api,omitzero"`
	Successor string `json:"successor,omitzero"`
	// Since is when it was, or will be, deprecated.
	Since Day `json:"since,omitzero"`
	// Date and Release are when it is removed.
	Date    Day     `json:"date,omitzero"`
	Release Release `json:"release,omitzero"`
}

// Merge returns what both say. Of two dates or releases the earlier stands, and the order of the two does not matter.
func (a Announcement) Merge(other Announcement) Announcement {
	return Announcement{
		Deprecated: a.Deprecated || other.Deprecated,
		API:        least(a.API, other.API, strings.Compare),
		Successor:  least(a.Successor, other.Successor, strings.Compare),
		Since:      least(a.Since, other.Since, cmp.Compare),
		Date:       least(a.Date, other.Date, cmp.Compare),
		Release:    least(a.Release, other.Release, Release.compare),
	}
}

// least returns the lesser of two values, where the zero value stands for unknown.
func least[T comparable](a, b T, compare func(T, T) int) T {
	var unknown T
	if a == unknown || b != unknown && compare(b, a) < 0 {
		return b
	}
	return a
}

// EndsBefore reports whether a has a date or a release that other lacks, or an earlier one.
func (a Announcement) EndsBefore(other Announcement) bool {
	both := a.Merge(other)
	return both.Date != other.Date || both.Release != other.Release
}

// When spells the time of the removal, as in "on 2027-06-30" or "in v1.25". It is empty if that is unknown.
func (a Announcement) When() string {
	var parts []string
	if a.Release != "" {
		parts = append(parts, "in "+string(a.Release))
	}
	if a.Date != "" {
		parts = append(parts, "on "+string(a.Date))
	}
	return strings.Join(parts, ", ")
}

// Day is a date in UTC, as in "2027-06-30". Days sort as their text does.
type Day string

// DayOf returns the day of a time.
func DayOf(t time.Time) Day { return Day(t.UTC().Format(time.DateOnly)) }

// UnmarshalText reads a day, and nothing else.
func (d *Day) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	if err != nil {
		return fmt.Errorf("%q is no date; write it as 2027-06-30", text)
	}
	*d = DayOf(t)
	return nil
}

// Release is the number of a server's release, as in "v1.25".
type Release string

func (r Release) compare(other Release) int {
	return cmp.Or(slices.Compare(r.numbers(), other.numbers()), cmp.Compare(r, other))
}

func (r Release) numbers() (numbers []int) {
	for part := range strings.SplitSeq(strings.TrimPrefix(string(r), "v"), ".") {
		number, _ := strconv.Atoi(part) // only a snapshot that was edited has anything else
		numbers = append(numbers, number)
	}
	return numbers
}
