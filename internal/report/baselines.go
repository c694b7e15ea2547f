package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/collect"
)

// table is some rows of text, under a title and a row of headings.
type table struct {
	Title    string
	Headings []string
	Rows     [][]string
}

// baselineTables say which calls of each command gave a sound baseline, by type and by test, and why the others did
// not. The rows with something unsound come first.
func (r *Report) baselineTables() (tables []table) {
	for _, p := range r.Probes {
		if len(p.Tests) > 0 {
			tables = append(tables, p.baselinesByType(), p.baselinesByTest())
		}
	}
	return tables
}

func (p Probe) baselinesByType() table {
	t := table{Title: "Sound baselines of probe " + p.Name + ", by type", Headings: []string{"type"}}
	for _, operation := range finding.Operations {
		t.Headings = append(t.Headings, string(operation))
	}
	var all []Baselines
	for _, test := range p.Tests {
		all = append(all, test.Calls...)
	}
	types := partition(all, func(b Baselines) string { return b.Resource })
	slices.SortFunc(types, func(a, b []Baselines) int {
		return cmp.Or(trueFirst(hasUnsound(a), hasUnsound(b)), strings.Compare(a[0].Resource, b[0].Resource))
	})
	for _, calls := range types {
		row := []string{calls[0].Resource}
		for _, operation := range finding.Operations {
			isOther := func(b Baselines) bool { return b.Operation != operation }
			row = append(row, soundShare(slices.DeleteFunc(slices.Clone(calls), isOther)))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (p Probe) baselinesByTest() table {
	t := table{Title: "Sound baselines of probe " + p.Name + ", by test"}
	t.Headings = []string{"test", "sound", "cassette", "why not"}
	tests := slices.Clone(p.Tests)
	slices.SortStableFunc(tests, func(a, b Test) int {
		return trueFirst(a.Failed || hasUnsound(a.Calls), b.Failed || hasUnsound(b.Calls))
	})
	for _, test := range tests {
		var reasons []string
		if test.Failed {
			reasons = append(reasons, "the test failed")
		}
		for _, calls := range test.Calls {
			if calls.Why != "" {
				reasons = append(reasons, fmt.Sprintf("%s %s: %s", calls.Resource, calls.Operation, calls.Why))
			}
		}
		why := strings.Join(collect.Distinct(reasons), "; ")
		t.Rows = append(t.Rows, []string{test.Name, soundShare(test.Calls), cmp.Or(test.Cassette, noCell), why})
	}
	return t
}

// noCell stands where a table has nothing to say.
const noCell = "-"

func hasUnsound(calls []Baselines) bool {
	return slices.ContainsFunc(calls, func(b Baselines) bool { return b.Sound < b.Calls })
}

// soundShare is as "3 of 4".
func soundShare(calls []Baselines) string {
	var sum Baselines
	for _, b := range calls {
		sum.Calls += b.Calls
		sum.Sound += b.Sound
	}
	if sum.Calls == 0 {
		return noCell
	}
	return fmt.Sprintf("%d of %d", sum.Sound, sum.Calls)
}
