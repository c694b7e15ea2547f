package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/rescue"
)

// diffProbe is the probe's name in the findings of drift diff.
const diffProbe = "diff"

// Diff compares two files, folders or snapshots.
func (m *Monitor) Diff(ctx context.Context, oldArgument, newArgument string) *report.Report {
	if isCheckout(oldArgument) && isCheckout(newArgument) {
		return m.addedHazards(ctx, diffProbe, oldArgument, newArgument)
	}
	r := &report.Report{}
	if oldArgument == "-" && newArgument == "-" {
		r.Fail("", errors.New("standard input can be only one side; save the other to a file"))
		return r
	}
	observer := observe.New(m.Config, m.Stdin)
	defer observer.Close()
	m.Progress("reading both sides")
	var before, after observe.Observation
	var reading sync.WaitGroup
	reading.Go(func() {
		if err := rescue.Do(func() { before = observer.Read(ctx, oldArgument) }); err != nil {
			before.Errors = []error{err}
		}
	})
	after = observer.Read(ctx, newArgument)
	reading.Wait()
	shareQueries(&before, &after)
	if isOnly(before, schema.Responses) && isModel(after) {
		before, after, newArgument = after, before, oldArgument
	}
	if isModel(before) && isOnly(after, schema.Responses) && isRereadable(newArgument) {
		// The spec knows its routes better than any guess from the URLs.
		after = observer.Read(ctx, newArgument, diff.SpecRoutes(before.Sets[0])...)
	}
	note(r, "", before)
	note(r, "", after)
	r.Errors, r.Notices = slices.Compact(r.Errors), slices.Compact(r.Notices)
	if len(before.Sets) == 0 || len(after.Sets) == 0 {
		return r
	}

	ignores := newIgnores(m.Config.Ignore)
	unread := slices.Clone(r.Errors)
	for _, pair := range pairSets(before.Sets, after.Sets) {
		if pair.before == nil || pair.after == nil {
			only := cmp.Or(pair.before, pair.after)
			r.Fail(only.Probe, fmt.Errorf("only one side has %s, which could not be compared", only.Kind.Phrase()))
			continue
		}
		part := &report.Report{Errors: slices.Clip(unread), Probes: []report.Probe{{Name: cmp.Or(pair.before.Probe, pair.after.Probe, diffProbe)}}}
		m.compare(part, pair.before, pair.after, ignores)
		part.Errors = part.Errors[len(unread):]
		r.Add(part)
	}
	r.Notices = append(r.Notices, ignores.expired()...)
	r.Fail("", m.Focus.unmatched())
	m.judge(ctx, r)
	place(r, m.Config.Source, newArgument)
	finding.Sort(r.Findings)
	return r
}

// shareQueries lets the recordings beside a GraphQL schema narrow it. They are compared too if both sides have some.
func shareQueries(before, after *observe.Observation) {
	if before.Find(schema.GraphQL) == nil || after.Find(schema.GraphQL) == nil {
		return
	}
	if before.Find(schema.Responses) == nil || after.Find(schema.Responses) == nil {
		before.Narrow()
		after.Narrow()
		return
	}
	for _, seen := range []*observe.Observation{before, after} {
		maps.Copy(seen.Find(schema.GraphQL).Queries, seen.Find(schema.Responses).Queries)
	}
}

func isOnly(seen observe.Observation, kind schema.Kind) bool {
	return len(seen.Sets) == 1 && seen.Sets[0].Kind == kind
}

func isModel(seen observe.Observation) bool {
	return len(seen.Sets) == 1 && seen.Sets[0].Kind.IsModel()
}

func isRereadable(argument string) bool {
	info, err := os.Stat(argument)
	return argument != "-" && (err != nil || info.Mode()&os.ModeNamedPipe == 0)
}

type setPair struct{ before, after *schema.Set }

// pairSets matches snapshots by their probe, and anything else by its kind.
func pairSets(before, after []*schema.Set) []setPair {
	if len(before) == 1 && len(after) == 1 {
		return []setPair{{before[0], after[0]}}
	}
	var pairs []setPair
	paired := map[*schema.Set]bool{}
	for _, old := range before {
		pair := setPair{before: old}
		for _, current := range after {
			if old.Probe == current.Probe && old.Kind == current.Kind {
				pair.after = current
				paired[current] = true
			}
		}
		pairs = append(pairs, pair)
	}
	for _, current := range after {
		if !paired[current] {
			pairs = append(pairs, setPair{after: current})
		}
	}
	return pairs
}
