package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/command/scan"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// Run compares what two arguments name.
func Run(
	ctx context.Context, observer *observe.Observer, j *judge.Judge, oldArgument, newArgument string,
) *report.Report {
	if scan.IsModule(oldArgument) && scan.IsModule(newArgument) {
		return scan.Added(ctx, j, judge.DiffProbe, oldArgument, newArgument)
	}
	r := &report.Report{}
	if oldArgument == "-" && newArgument == "-" {
		r.Fail("", errors.New("standard input can be only one side; save the other to a file"))
		return r
	}
	before, after := readSides(ctx, observer, oldArgument, newArgument)
	r.Add(before.Report(""))
	r.Add(after.Report(""))
	r.Errors = slices.Compact(r.Errors)
	r.Notices = slices.Compact(r.Notices)
	if len(before.Sets) == 0 || len(after.Sets) == 0 {
		return r
	}

	incomplete := len(r.Errors) > 0
	for _, sides := range pairSets(before.Sets, after.Sets) {
		if sides.Before == nil || sides.After == nil {
			only := cmp.Or(sides.Before, sides.After)
			r.Fail(only.Probe, fmt.Errorf("only one side has %s, which could not be compared", only.Kind.Phrase()))
			continue
		}
		sides.Probe = cmp.Or(sides.Before.Probe, sides.After.Probe, judge.DiffProbe)
		sides.Incomplete = incomplete
		r.Add(j.Compare(sides))
	}
	r.Notices = append(r.Notices, j.Ignores.Expired()...)
	r.Fail("", j.Focus.Unmatched())
	j.BySource(ctx, r)
	judge.Locate(r, observer.Config.Source, after.argument)
	finding.Sort(r.Findings)
	return r
}

// pairSets matches snapshots by their probe, and anything else by its kind. A set with no match has a nil other side.
func pairSets(before, after []*schema.Set) []judge.Sides {
	if len(before) == 1 && len(after) == 1 {
		return []judge.Sides{{Before: before[0], After: after[0]}}
	}
	var pairs []judge.Sides
	paired := map[*schema.Set]bool{}
	for _, old := range before {
		pair := judge.Sides{Before: old}
		for _, current := range after {
			if old.Probe == current.Probe && old.Kind == current.Kind {
				pair.After = current
				paired[current] = true
			}
		}
		pairs = append(pairs, pair)
	}
	for _, current := range after {
		if !paired[current] {
			pairs = append(pairs, judge.Sides{After: current})
		}
	}
	return pairs
}
