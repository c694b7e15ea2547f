package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// entries shows the findings of prove and scan.
func (t textWriter) entries(r *Report) {
	list := entriesOf(r)
	for _, e := range list.shown(t.Options) {
		t.entry(e.words(t.All))
	}
	if folded := list.folded(); folded != "" && !t.All {
		t.printf(plain, "%s, which --all lists", folded)
	}
	if len(r.Trials) > 0 {
		t.disagreements(r.Trials)
		t.printf(plain, "%s", trialSummary(r))
	}
}

func (t textWriter) entry(w entryWords) {
	t.lead("", "  ", w.First, Lead{Title: w.Title}, bold)
	for _, guard := range w.Guards {
		t.printf(plain, "  %s", guard.Line)
		if guard.Site.Code != "" {
			t.printf(faint, "      %s", guard.Site.Code)
		}
		for _, line := range guard.Below {
			t.printf(plain, "      %s", line)
		}
	}
	for _, line := range w.Changes {
		t.printf(plain, "  %s", line)
	}
	t.asides("  ", w.Asides)
	t.line()
}

// table aligns its columns.
func (t textWriter) table(of table) {
	const gap = 2
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, gap, ' ', 0)
	for _, row := range append([][]string{of.Headings}, of.Rows...) {
		for _, cell := range row {
			fmt.Fprint(columns, Printable(cell), "\t")
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // it writes to memory
	t.printf(bold, "%s", of.Title)
	for line := range strings.Lines(aligned.String()) {
		t.line("  ", strings.TrimRight(line, " \n"))
	}
	t.line()
}
