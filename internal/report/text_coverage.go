package report

import (
	"fmt"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/phrase"
)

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
	totals := t.tally("Resources and data sources", r.Coverage.Types)
	totals = append(totals, t.tally("Read calls", r.Coverage.Calls)...)
	totals = append(totals, operationTotals(r.Coverage.Operations)...)
	t.leftOut(r)
	if t.Errors {
		WriteErrors(t.out, r, t.Options)
	}
	if len(r.Errors) > 0 {
		t.printf(bold, "Incomplete, with %s.", phrase.Plural(len(r.Errors), "error"))
	}
	for _, line := range totals {
		t.printf(bold, "%s", line)
	}
}

func operationTotals(tallies []OperationTally) []string {
	if len(tallies) == 0 {
		return nil
	}
	var parts []string
	for _, tally := range tallies {
		parts = append(parts, fmt.Sprintf("%s in %d of %d", tally.Operation, tally.Tried, tally.Total))
	}
	return []string{"Types that a probe has tried: " + strings.Join(parts, ", ") + "."}
}

func operationNames(operations []finding.Operation) string {
	var names []string
	for _, operation := range operations {
		names = append(names, string(operation))
	}
	return strings.Join(names, ", ")
}

// tally lists the items of a tally, if there is one, and returns the line with its totals.
func (t textWriter) tally(title string, tally *Tally) (totals []string) {
	if tally == nil {
		return nil
	}
	t.printf(bold, "%s, from %s", title, tally.From)
	byWatch := map[Watch][]Watched{}
	for _, item := range tally.Items {
		byWatch[item.Watch] = append(byWatch[item.Watch], item)
	}
	for _, heading := range watchHeadings {
		t.watched(heading.text, byWatch[heading.Watch])
	}
	t.line()
	uncovered := tally.Total - tally.Upstream - tally.Recorded
	return []string{fmt.Sprintf("%s: %d of %d watched upstream, %d only in recordings, %d not covered.",
		title, tally.Upstream, tally.Total, tally.Recorded, uncovered)}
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
		if len(item.Tried) > 0 {
			details = append(details, "tried: "+operationNames(item.Tried))
		}
		if len(item.Tried) > 0 && len(item.Untried) > 0 {
			details = append(details, "not tried: "+operationNames(item.Untried))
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
