package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/phrase"
)

// Watch says how well something is watched.
type Watch string

// The degrees of watching. Only the first two count as covered.
const (
	// Upstream is by a probe that sees the API, or its description, as it is today.
	Upstream Watch = "upstream"
	// Recorded is only by committed files, which show a change once someone records them again.
	Recorded Watch = "recorded"
	// Partly is for a type of which only some read calls are covered.
	Partly Watch = "partly"
	// Empty is for a list of which no element has been seen.
	Empty Watch = "empty"
	// Doubtful is for a call that only has an answer which looks like its own.
	Doubtful  Watch = "doubtful"
	Unwatched Watch = "none"
)

// Coverage is the outcome of drift coverage. A part that could not be told is nil.
type Coverage struct {
	Types *Tally `json:"types,omitzero"`
	Calls *Tally `json:"calls,omitzero"`
}

// Tally is all things of one kind, with their numbers.
type Tally struct {
	// From says where the list comes from.
	From     string    `json:"from"`
	Total    int       `json:"total"`
	Upstream int       `json:"upstream"`
	Recorded int       `json:"recorded"`
	Items    []Watched `json:"items"`
}

// Watched is one type or call.
type Watched struct {
	Name   string   `json:"name"`
	Watch  Watch    `json:"watch"`
	Probes []string `json:"probes,omitempty"`
	// Missing are the read calls that keep a type from being covered, if some others are.
	Missing []string `json:"missing,omitempty"`
	// File, Line and Resources say where a call is made, and by the reads of which types.
	File      string   `json:"file,omitzero"`
	Line      int      `json:"line,omitzero"`
	Resources []string `json:"resources,omitempty"`
}

// Add counts one more.
func (t *Tally) Add(item Watched) {
	t.Total = t.Total + 1
	t.Items = append(t.Items, item)
	switch item.Watch {
	case Upstream:
		t.Upstream++
	case Recorded:
		t.Recorded++
	}
}

// TypeShare is how many of a provider's resource and data source types a refresh probe read.
type TypeShare struct {
	Read  int `json:"read"`
	Total int `json:"total"`
}

// typesRead has a line for each probe that ran a provider.
func (r *Report) typesRead() (lines []string) {
	for _, p := range r.Probes {
		if p.Types.Total == 0 {
			continue
		}
		line := fmt.Sprintf("Probe %s read %d of the provider's %s", p.Name, p.Types.Read, phrase.Plural(p.Types.Total, "resource and data source type"))
		if p.Types.Read < p.Types.Total {
			line += "; `drift coverage` names the rest"
		}
		lines = append(lines, line+".")
	}
	return lines
}

var watchHeadings = []struct {
	Watch
	text string
}{
	{Upstream, "watched upstream"},
	{Recorded, "covered only by committed recordings"},
	{Partly, "not covered: only some of their read calls are, or only some that many types share"},
	{Empty, "not covered: the list was always empty, so no element has been seen"},
	{Doubtful, "not covered: a snapshot has a like answer, but not for a request known to be this one"},
	{Unwatched, "not covered by any probe"},
}

// coverage ends with the numbers, which is what stays on the screen.
func (t textWriter) coverage(r *Report) {
	parts := []struct {
		*Tally
		title string
	}{{r.Coverage.Types, "Resources and data sources"}, {r.Coverage.Calls, "Read calls"}}
	var summary []string
	for _, part := range parts {
		if part.Tally == nil {
			continue
		}
		t.printf(bold, "%s, from %s", part.title, part.From)
		for _, heading := range watchHeadings {
			t.watched(heading.text, slices.DeleteFunc(slices.Clone(part.Items), func(item Watched) bool { return item.Watch != heading.Watch }))
		}
		t.line()
		summary = append(summary, fmt.Sprintf("%s: %d of %d watched upstream, %d only in recordings, %d not covered.", part.title, part.Upstream, part.Total, part.Recorded, part.Total-part.Upstream-part.Recorded))
	}
	t.asides(r)
	if t.Errors {
		WriteErrors(t.out, r, t.Options)
	}
	if len(r.Errors) > 0 {
		t.printf(bold, "Incomplete, with %s.", phrase.Plural(len(r.Errors), "error"))
	}
	for _, line := range summary {
		t.printf(bold, "%s", line)
	}
}

func (t textWriter) watched(heading string, items []Watched) {
	const mostNamed = 2
	if len(items) > 0 {
		t.printf(bold, "  %d %s", len(items), heading)
	}
	for _, item := range items {
		var details []string
		if len(item.Probes) > 0 {
			details = append(details, "probe "+strings.Join(item.Probes, ", "))
		}
		if len(item.Missing) > 0 {
			details = append(details, "lacks "+phrase.Few(item.Missing, mostNamed))
		}
		if len(item.Resources) > 0 {
			details = append(details, "for "+phrase.Few(item.Resources, mostNamed))
		} else if item.File != "" {
			details = append(details, fmt.Sprintf("at %s:%d", item.File, item.Line))
		}
		if details == nil {
			t.printf(plain, "    %s", item.Name)
		} else {
			t.line("    ", t.paint(plain, item.Name), "  ", t.paint(faint, "("+strings.Join(details, "; ")+")"))
		}
	}
}
