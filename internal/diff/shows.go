package diff

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// These fill the shows column of the rule table.

func showsType(t schema.Types) func(Difference, schema.Observation) bool {
	return func(_ Difference, s schema.Observation) bool { return s.Type == t }
}

func showsEmpty(t schema.Types) func(Difference, schema.Observation) bool {
	return func(_ Difference, s schema.Observation) bool { return s.Type == t && s.Empty }
}

func showsWiderThan(width schema.Width) func(Difference, schema.Observation) bool {
	return func(_ Difference, s schema.Observation) bool { return s.Width > width }
}

func showsNewKind(c Difference, s schema.Observation) bool { return s.Type.Kinds().Has(NewKinds(c)) }

func showsOtherFormat(c Difference, s schema.Observation) bool {
	return s.Format() != "" && !c.Old.Format.Covers(s.Format())
}

func showsNewWord(c Difference, s schema.Observation) bool {
	return s.Format() != "" && !slices.Contains(c.Old.Enum, s.Word)
}
