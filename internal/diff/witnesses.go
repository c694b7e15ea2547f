package diff

import (
	"slices"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Enough independent witnesses make a change of what no one question shows.

// others returns the new side's values that could have shown the change, apart from those that do.
func (w weighing) others() schema.Observations {
	switch {
	case w.Aspect == brokenBody:
		return w.NewContract.Responses(schema.DecodedBody)
	case conditionOf[w.Rule.ID].shows == nil:
		return w.New.Observations()
	}
	return w.New.Observations().Where(func(s schema.Observation) bool {
		// A null or an empty string has no type or format to agree or disagree with.
		silent := w.Rule.Event.Has(finding.Retyped|finding.Revalued) && (s.Type == schema.Null || s.Type == schema.String && s.Empty)
		return !silent && !conditionOf[w.Rule.ID].shows(w.Difference, s)
	})
}

// everywhere reports whether every answer shows the change, with several witnesses on each side, or most do with many.
func (w weighing) everywhere() bool {
	if w.Rule.ID == rules.EnumValueAdded {
		return false
	}
	if w.NewContract.Replies == nil {
		return (w.New == nil || w.New.Types.Kinds()&w.Old.Types.Kinds() == 0) && min(w.oldWitnesses, len(w.newTests())) > 1 && chance(w.oldWitnesses, len(w.newTests()), len(w.newTests())) <= unlikely
	}
	showing := w.unexplained()
	others := w.others()
	if len(others) == 0 {
		witnesses := max(len(showing.Tests()), min(showing.Objects(), schema.SeveralObjects))
		return min(w.oldWitnesses, witnesses) > 1 && chance(w.oldWitnesses, witnesses, witnesses) <= unlikely
	}
	// Every field gets this test, and most could pass a looser one.
	tests := len(showing.Tests())
	all := len(showing.Tests().Union(others.Tests()))
	return showing.Values() > others.Values() && chance(w.oldWitnesses, all, tests) <= remote
}

func (w weighing) unexplained() schema.Observations {
	return w.Showing.Where(func(s schema.Observation) bool { return w.excuse(s).kind <= newTest })
}

// prevails reports whether most values show the change, like for like, in two or more tests.
// What another endpoint has shown of other objects does not explain that.
func (w weighing) prevails() bool {
	likeForLike := w.Showing.Where(func(s schema.Observation) bool { return w.excuse(s).kind == noExcuse })
	return len(likeForLike.Tests()) >= 2 && 2*w.Showing.Values() >= w.Chances
}

// sinceSomeDay reports whether two or more recordings show the change, and all that do not are from before them.
func (w weighing) sinceSomeDay() bool {
	showing := w.unexplained()
	if w.oldWitnesses < schema.SeveralTests || w.Rule.ID == rules.EnumValueAdded || len(showing.Tests()) < 2 {
		return false
	}
	first := slices.MinFunc(showing, func(a, b schema.Observation) int { return a.At.Date.Compare(b.At.Date) }).At.Date
	return !first.IsZero() && !slices.ContainsFunc(slices.Concat(w.others(), w.Old.Observations()), func(s schema.Observation) bool {
		return s.At.Date.IsZero() || first.Sub(s.At.Date) < 24*time.Hour
	})
}

// The chances at which a split between the sides is taken for a change. Three
// witnesses on each side reach the first, and so do two and five.
const (
	unlikely = 0.051
	remote   = 0.0001
)

// chance is how likely it is that all witnesses which show something are on the new
// side, if they differ for reasons of their own. It is Fisher's exact test.
func chance(before, after, showing int) float64 {
	p := 1.0
	for i := range showing {
		p *= float64(after-i) / float64(before+after-i)
	}
	return p
}
