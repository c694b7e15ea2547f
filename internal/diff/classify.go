package diff

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// reason is why one observation is no change.
type reason struct {
	kind reasonKind
	// label is the new stage or variant, and path leads to its key.
	label schema.Label
	path  schema.Path
}

type reasonKind uint8

// The kinds of reason, weakest first.
const (
	noReason reasonKind = iota
	newTest
	newQuery
	echoed
	newStage
	newVariant
)

// isWeak reports whether enough evidence can overrule the reason, or there is none.
func (r reason) isWeak() bool { return r.kind <= newTest }

func (r reason) classification() (_ finding.Classification, because string) {
	switch r.kind {
	case newTest:
		return finding.NewlySeen, "no earlier run of the same test got this far"
	case newQuery:
		return finding.NewlySeen, "only a request with new query keys shows it"
	case echoed:
		return finding.Explained, "it follows from what the request sent"
	case newStage:
		return finding.NewlySeen, fmt.Sprintf("only an object in a new %s shows it", r.label.Key)
	case newVariant:
		return finding.NewlySeen, fmt.Sprintf("only the new variant %s shows it", variantName(r.label))
	}
	return finding.Changed, ""
}

// classifier tells changes from variation, for one comparison.
type classifier struct {
	oldResources *resourceIndex
	// variantKeys has a difference at the key of each new variant that was the reason for something.
	variantKeys []Difference
}

// classify gives each difference its classification, and adds a difference for each new variant.
func classify(before *schema.Set, differences []Difference) []Difference {
	c := &classifier{oldResources: &resourceIndex{set: before}}
	for i := range differences {
		d := &differences[i]
		d.Classification = finding.Changed
		if d.mayBeVariation() {
			d.Classification, d.Because = c.classify(*d)
		}
	}
	return c.announceVariants(differences)
}

// mayBeVariation is false of a status, which was compared question by question already.
func (d Difference) mayBeVariation() bool {
	betweenResponses := d.Kind == schema.Responses && !d.isAgainstSpec()
	return betweenResponses && d.isHarmful() && d.Fact != Status && d.Fact != Variants
}

func (c *classifier) classify(d Difference) (_ finding.Classification, because string) {
	if restsOnOneValue(d) {
		return finding.NewlySeen, "only one distinct value had been seen"
	}
	suspect := newSuspect(d)
	weakest, variants := suspect.weakestReason()
	for _, variant := range variants {
		c.noteVariant(d, variant.path)
	}
	if !weakest.isWeak() {
		return weakest.classification()
	}
	if suspect.isBeyondChance() || suspect.holdsSinceSomeDay() {
		return finding.Changed, ""
	}
	if other, found := c.oldResources.alreadyShows(d); found && !suspect.prevails() {
		return finding.Explained, "the same resource already showed it under " + other.String()
	}
	return weakest.classification()
}

// restsOnOneValue reports whether the old format or enum may be an accident: one port, "22", is no proof that ports
// are always numbers. An id's form is trusted even so.
func restsOnOneValue(d Difference) bool {
	switch d.Rule.ID {
	case rules.FormatChanged:
		return d.Old.Support().OneValue && !naming.IsIdentifier(d.Path)
	case rules.EnumValueAdded:
		return len(d.Old.Enum) == 1
	}
	return false
}

// suspect is a difference that is being classified, with what the old side knew around it.
type suspect struct {
	Difference
	// enclosing are the objects around the value, outermost first.
	enclosing []enclosing
	// oldTests are the tests that showed the value's object before. Nil means any.
	oldTests schema.Tests
	// oldSources counts those tests, or their objects if that is known to be more.
	oldSources int
	// oldField is what the old side knew of the nearest key.
	oldField schema.Support
	sentKey  schema.SentKey
	// isVariant remembers which new words have proved to be variants.
	isVariant map[schema.Label]bool
}

// enclosing is one object around a value, on both sides.
type enclosing struct {
	path     schema.Path
	old, new *schema.Node
}

func newSuspect(d Difference) *suspect {
	s := &suspect{Difference: d, sentKey: schema.SentKeyOf(d.Path), isVariant: map[schema.Label]bool{}}
	for _, contract := range d.Precedents {
		s.oldTests = s.oldTests.Union(contract.Tests())
	}
	s.oldSources = len(s.oldTests)
	if d.OldContract != nil {
		s.followPath()
	}
	return s
}

// followPath goes from the roots towards the value, and takes what the nearest object and key knew.
func (s *suspect) followPath() {
	before := s.OldContract.Root
	after := s.NewContract.Root
	for i, step := range s.Path {
		if before == nil || after == nil {
			return
		}
		if step.Kind == schema.FieldStep || step.Kind == schema.ValueStep {
			s.enclosing = append(s.enclosing, enclosing{path: s.Path[:i], old: before, new: after})
			s.oldTests = before.Support().Tests
			s.oldSources = len(s.oldTests)
			if before.Support().Several {
				s.oldSources = schema.SeveralObjects
			}
		}
		before = before.Child(step)
		after = after.Child(step)
		if step.Kind == schema.FieldStep {
			s.oldField = before.Support()
		}
	}
}

// isAgainstStored reports whether the new side is a snapshot too, and so has no observations.
func (s *suspect) isAgainstStored() bool { return s.NewContract.Replies == nil }

// weakestReason returns the weakest of any observation, and also each new variant that was the reason for one.
func (s *suspect) weakestReason() (weakest reason, variants []reason) {
	if s.isAgainstStored() {
		return s.reasonFromTests(), nil
	}
	for i, observation := range s.showing {
		r := s.reasonFor(observation)
		if i == 0 || r.kind < weakest.kind {
			weakest = r
		}
		isKnown := func(known reason) bool { return known.label == r.label }
		if r.kind == newVariant && !slices.ContainsFunc(variants, isKnown) {
			variants = append(variants, r)
		}
	}
	return weakest, variants
}

// reasonFromTests goes by the tests alone, which is all that a snapshot knows.
func (s *suspect) reasonFromTests() reason {
	tests := s.newTests()
	if s.oldTests != nil && tests != nil && !slices.ContainsFunc(tests, s.oldTests.Has) {
		return reason{kind: newTest}
	}
	return reason{}
}

// newTests are those that show the value's object on the new side.
func (s *suspect) newTests() schema.Tests {
	if len(s.enclosing) == 0 {
		return s.NewContract.Tests()
	}
	return s.enclosing[len(s.enclosing)-1].new.Support().Tests
}

// reasonFor returns the strongest reason why one observation is no change.
func (s *suspect) reasonFor(o schema.Observation) reason {
	if r := s.reasonFromSubject(o); r.kind != noReason {
		return r
	}
	if s.echoesRequest(o) {
		return reason{kind: echoed}
	}
	return s.reasonFromQuestion(o.At.Question)
}
