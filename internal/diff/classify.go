package diff

import (
	"cmp"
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
	afterDelete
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
	case afterDelete:
		return finding.NewlySeen, "only a request after the test's own delete shows it"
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
	oldReads *readIndex
	writes   *writeIndex
	// variantKeys has a difference at the key of each new variant that was the reason for something.
	variantKeys []Difference
}

// classify gives each difference its classification, and adds a difference for each new variant.
func classify(both sets, differences []Difference) []Difference {
	c := &classifier{oldReads: &readIndex{sets: both}, writes: &writeIndex{set: both.after}}
	for i := range differences {
		c.classify(&differences[i])
	}
	return c.announceVariants(differences)
}

// mayBeVariation is false of a status or a habit, which was compared test by test already.
func (d Difference) mayBeVariation() bool {
	betweenResponses := d.Kind == schema.Responses && !d.isAgainstSpec()
	return betweenResponses && d.isHarmful() && d.Fact != Status && d.Fact != Habit
}

func (c *classifier) classify(d *Difference) {
	d.Classification = finding.Changed
	if !d.mayBeVariation() {
		return
	}
	s := newSuspect(*d, c.writes)
	d.Classification, d.Because = c.changeOrVariation(s)
	if d.Classification != finding.Changed {
		return
	}
	isBreaking := d.Rule.Severity == finding.Breaking
	read, isKnown := c.oldReads.alreadyShows(*d)
	switch {
	case isKnown:
		d.Because = "a read of the same resource already showed it, under " + read.String()
		d.isMild = isBreaking
		if !isBreaking {
			d.Classification = finding.Explained
		}
	case !isBreaking:
	case d.IsRemoval() && d.Old.Optional:
		d.Because = "a few answers lacked it before"
		d.isMild = true
	default:
		if because := s.blamesAccount(); because != "" {
			d.Classification = finding.NewlySeen
			d.Because = because
			d.isMild = true
		}
	}
}

func (c *classifier) changeOrVariation(s *suspect) (_ finding.Classification, because string) {
	if document, found := s.documentAround(); found {
		return finding.Explained, "it is inside " + document.String() + ", a document whose author chose its shape"
	}
	if restsOnOneValue(s.Difference) {
		return finding.NewlySeen, "only one distinct value had been seen"
	}
	weakest, variants := s.weakestReason()
	for _, variant := range variants {
		c.noteVariant(s.Difference, variant.path)
	}
	// New tests are expected to bring new words, however many they are.
	mayBeOverruled := weakest.kind == newTest && s.Rule.Event != finding.NewWord
	if mayBeOverruled && (s.isBeyondChance() || s.holdsSinceSomeDay()) {
		return finding.Changed, ""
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
	// oldTests are the tests that showed the value's object before, or that selected its key. Nil means any.
	oldTests schema.Tests
	// oldSources counts those tests, or their objects if that is known to be more.
	oldSources int
	// oldField is what the old side knew of the nearest key.
	oldField schema.Support
	// oldMayLack is set if that key could be missing, other than because of the object's variant.
	oldMayLack bool
	// oldWasBlank is set if it has been null, "" or [].
	oldWasBlank bool
	sentKey     schema.SentKey
	writes      *writeIndex
	// isVariant remembers which new words have proved to be variants.
	isVariant map[schema.Label]bool
}

// enclosing is one object around a value, on both sides.
type enclosing struct {
	path     schema.Path
	old, new *schema.Node
}

func newSuspect(d Difference, writes *writeIndex) *suspect {
	s := &suspect{
		Difference: d,
		sentKey:    schema.SentKeyOfValues(d.Path),
		writes:     writes,
		isVariant:  map[schema.Label]bool{},
	}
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
		if step.Kind == schema.FieldStep || step.Kind == schema.ValueStep {
			s.takeField(cmp.Or(before, &schema.Node{}))
		}
	}
}

func (s *suspect) takeField(old *schema.Node) {
	s.oldField = old.Support()
	if s.oldField.SelectedBy != nil {
		s.oldTests = s.oldField.SelectedBy
		s.oldSources = len(s.oldTests)
	}
	s.oldWasBlank = mayBeBlank(old)
	s.oldMayLack = old.Optional
	if s.oldField.Variants != nil {
		s.oldMayLack = variationWithin(s.oldField.Variants).Optional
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
	if s.followsRequest(o) {
		return reason{kind: echoed}
	}
	return s.reasonFromQuestion(o.At.Question)
}
