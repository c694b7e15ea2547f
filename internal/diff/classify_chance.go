package diff

import (
	"slices"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// Tests get renamed, so a real change may show only in new tests. This file takes such a difference for a change if
// enough independent sources show it. A source is a test or an object: polling one object ten times is one source.

// The chances at which a split between the sides is taken for a change.
const (
	// unlikely applies where every new answer shows the difference. Three sources on each side just reach it.
	unlikely = 0.051
	// remote applies where only most do. Every field gets this test, and many would pass a looser one.
	remote = 0.0001
)

// leastGap is how much older than the difference the recordings without it must be. Those of one day are one run.
const leastGap = 24 * time.Hour

// chance is how likely it is that all sources which show something are on the new side,
// if they differ for reasons of their own. It is Fisher's exact test.
func chance(oldSources, newSources, showing int) float64 {
	p := 1.0
	for i := range showing {
		p *= float64(newSources-i) / float64(oldSources+newSources-i)
	}
	return p
}

// notShowing returns the new side's values that could have shown the difference, and do not.
func (s *suspect) notShowing() schema.Observations {
	shows := s.condition().shows
	switch {
	case s.Fact == Body:
		return s.NewContract.Responses(schema.DecodedBody)
	case shows == nil:
		return s.New.Observations()
	}
	isAboutContent := s.Rule.Event.Has(finding.Retyped | finding.Revalued)
	return s.New.Observations().Where(func(o schema.Observation) bool {
		// A null or an empty string has no type or format to agree or disagree with.
		hasNoContent := o.Type == schema.Null || o.Type == schema.String && o.Empty
		if isAboutContent && hasNoContent {
			return false
		}
		return !shows(s.Difference, o)
	})
}

// unexplained returns the values that show the difference, and have at most a new test for a reason.
func (s *suspect) unexplained() schema.Observations {
	return s.showing.Where(func(o schema.Observation) bool { return s.reasonFor(o).isWeak() })
}

// isBeyondChance reports whether every answer shows the difference, with several
// sources on each side, or most do with many.
func (s *suspect) isBeyondChance() bool {
	if s.isAgainstStored() {
		showsAlways := s.New == nil || s.New.Types.Kinds()&s.Old.Types.Kinds() == 0
		return showsAlways && s.isCleanSplit(len(s.newTests()))
	}
	showing := s.unexplained()
	others := s.notShowing()
	if len(others) == 0 {
		return s.isCleanSplit(max(len(showing.Tests()), min(showing.Objects(), schema.SeveralObjects)))
	}
	allTests := showing.Tests().Union(others.Tests())
	return showing.Values() > others.Values() && chance(s.oldSources, len(allTests), len(showing.Tests())) <= remote
}

// isCleanSplit reports whether it is unlikely that no old source shows the difference, and all the new ones do.
func (s *suspect) isCleanSplit(newSources int) bool {
	return min(s.oldSources, newSources) > 1 && chance(s.oldSources, newSources, newSources) <= unlikely
}

// holdsSinceSomeDay reports whether two or more tests show the difference, and all that do not were recorded earlier.
func (s *suspect) holdsSinceSomeDay() bool {
	showing := s.unexplained()
	if s.oldSources < schema.SeveralTests || len(showing.Tests()) < 2 {
		return false
	}
	byDate := func(a, b schema.Observation) int { return a.At.Date.Compare(b.At.Date) }
	since := slices.MinFunc(showing, byDate).At.Date
	mayBeAsRecent := func(o schema.Observation) bool { return o.At.Date.IsZero() || since.Sub(o.At.Date) < leastGap }
	without := slices.Concat(s.notShowing(), s.Old.Observations())
	return !since.IsZero() && !slices.ContainsFunc(without, mayBeAsRecent)
}
