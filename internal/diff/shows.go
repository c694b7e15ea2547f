package diff

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// These fill the shows column of the rule table.

func showsType(t schema.Types) func(Change, schema.Observation) bool {
	return func(_ Change, s schema.Observation) bool { return s.Type == t }
}

func showsEmpty(t schema.Types) func(Change, schema.Observation) bool {
	return func(_ Change, s schema.Observation) bool { return s.Type == t && s.Empty }
}

func showsWiderThan(width schema.Width) func(Change, schema.Observation) bool {
	return func(_ Change, s schema.Observation) bool { return s.Width > width }
}

func showsNewKind(c Change, s schema.Observation) bool { return s.Type.Kinds().Has(newKinds(c)) }

func showsOtherFormat(c Change, s schema.Observation) bool {
	return s.Format() != "" && !c.Old.Format.Covers(s.Format())
}

func showsNewWord(c Change, s schema.Observation) bool {
	return s.Format() != "" && !slices.Contains(c.Old.Enum, s.Word)
}
