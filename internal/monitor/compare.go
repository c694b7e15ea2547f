package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// diffProbe is the probe's name in the findings of drift diff.
const diffProbe = "diff"

var errOnlyOpaque = errors.New("no response was JSON, so nothing could be inspected; drift reads only JSON bodies")

// compare adds the findings between two sets to r, which may already hold the
// errors that left one of them incomplete. It returns how many contracts it compared.
func compare(r *report.Report, name string, before, after *schema.Set, ignores *ignores) int {
	if before.Kind != after.Kind {
		r.Fail(name, fmt.Errorf("the old side is %s and the new side is %s, which cannot be compared; check the paths, or start again with `drift record --reset`", before.Kind, after.Kind))
		return 0
	}
	incomplete := len(r.Errors) > 0
	comparison := diff.Compare(before, after)
	verdicts := diff.Judge(comparison.Changes)
	if incomplete {
		// The error already says what went unobserved.
		verdicts = slices.DeleteFunc(verdicts, func(v diff.Verdict) bool { return v.Rule.ID == diff.Unobserved })
	}
	ignores.sort(r, name, verdicts)

	switch {
	case incomplete || comparison.Compared > 0:
	case len(before.Contracts) == 0 || len(after.Contracts) == 0:
		r.Fail(name, errors.New("one side holds no response, so nothing could be compared; check its files"))
	case !before.HasTree() || !after.HasTree():
		r.Fail(name, errOnlyOpaque)
	default:
		r.Fail(name, errors.New("the two sides have no endpoint or file in common, so nothing could be compared; --all lists both, and `routes` can match up URLs"))
	}
	return comparison.Compared
}

// Diff compares two files, folders or snapshots.
func (m *Monitor) Diff(ctx context.Context, oldArgument, newArgument string) *report.Report {
	r := &report.Report{}
	if oldArgument == "-" && newArgument == "-" {
		r.Fail("", errors.New("standard input can be only one side; save the other to a file"))
		return r
	}
	runner := probe.NewRunner(m.Config, m.Stdin)
	defer runner.Close()
	m.Progress("reading both sides")
	var before, after probe.Observation
	var reading sync.WaitGroup
	reading.Go(func() { before = runner.Read(ctx, oldArgument) })
	after = runner.Read(ctx, newArgument)
	reading.Wait()
	note(r, "", before)
	note(r, "", after)
	r.Errors = slices.Compact(r.Errors)
	if len(before.Sets) == 0 || len(after.Sets) == 0 {
		return r
	}

	ignores := newIgnores(m.Config.Ignore)
	unread := slices.Clone(r.Errors)
	for _, pair := range pairSets(before.Sets, after.Sets) {
		if pair.before == nil || pair.after == nil {
			only := cmp.Or(pair.before, pair.after)
			r.Fail(only.Probe, fmt.Errorf("only one side has these %s, so they could not be compared", only.Kind))
			continue
		}
		name, part := cmp.Or(pair.before.Probe, pair.after.Probe, diffProbe), &report.Report{Errors: unread}
		part.Probes = []report.Probe{{Name: name, Contracts: compare(part, name, pair.before, pair.after, ignores)}}
		part.Errors = part.Errors[len(unread):]
		r.Add(part)
	}
	r.Notices = append(r.Notices, ignores.expired()...)
	diff.Sort(r.Findings)
	return r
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
				pair.after, paired[current] = current, true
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
