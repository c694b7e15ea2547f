package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// This file tells a change from variation. A verdict says that the new side
// shows something that the old did not; each sighting of it is then asked
// whether it answers an old question about an old subject. One that does makes
// the verdict a change. So does a difference in every answer of several
// independent witnesses, or in all of the later ones.

// excuse is why one sighting is no change. A later one says more than an earlier.
type excuse struct {
	kind excuseKind
	// label is the new stage or variant, and path leads to its key.
	label schema.Label
	path  schema.Path
}

type excuseKind uint8

const (
	noExcuse excuseKind = iota
	newTest
	newQuery
	echoed
	newStage
	inNewVariant
)

func (e excuse) standing() (finding.Classification, string) {
	switch e.kind {
	case newTest:
		return finding.NewlySeen, "no earlier run of the same test got this far"
	case newQuery:
		return finding.NewlySeen, "only a request with new query keys shows it"
	case echoed:
		return finding.Explained, "it follows from what the request sent"
	case newStage:
		return finding.NewlySeen, fmt.Sprintf("only an object in a new %s shows it", e.label.Key)
	case inNewVariant:
		return finding.NewlySeen, fmt.Sprintf("only the new variant %s shows it", variantName(e.label))
	}
	return finding.Changed, ""
}

// scales weighs the verdicts of one comparison.
type scales struct {
	before *schema.Set
	kin    *kinship
	// variants are the new ones that have excused something, by the place of their key.
	variants []Difference
}

// weigh gives each verdict its standing, and adds a verdict for each new variant.
func weigh(before *schema.Set, verdicts []Difference) []Difference {
	s := &scales{before: before, kin: &kinship{set: before}}
	for i := range verdicts {
		v := &verdicts[i]
		v.Classification = finding.Changed
		if v.Kind == schema.Responses && !v.AgainstSpec && v.Rule.Severity > finding.Info && v.Questions == nil {
			v.Classification, v.Because = s.standing(*v)
		}
	}
	return s.announceVariants(verdicts)
}

func (s *scales) standing(v Difference) (finding.Classification, string) {
	w := newWeighing(v)
	switch {
	case v.Rule.ID == rules.VariantAdded:
		return finding.Changed, ""
	case v.Rule.ID == rules.FormatChanged && v.Old.Support().OneValue && !naming.IsIdentifier(v.Path),
		v.Rule.ID == rules.EnumValueAdded && len(v.Old.Enum) == 1:
		return finding.NewlySeen, "only one distinct value had been seen"
	}
	best := w.bestExcuse(s)
	if best.kind > newTest {
		return best.standing()
	}
	if w.everywhere() || w.sinceSomeDay() {
		return finding.Changed, ""
	}
	if sibling, found := s.kin.alreadyShows(v); found && !w.prevails() {
		return finding.Explained, "the same resource already showed it under " + sibling.String()
	}
	return best.standing()
}

// weighing is one verdict, with the objects around its value on each side.
type weighing struct {
	Difference
	// enclosing are those objects, outermost first.
	enclosing []enclosing
	// oldTests are the tests that showed the value's object before; none means any.
	oldTests schema.Tests
	// oldWitnesses counts those tests, or their objects if that is known to be more.
	oldWitnesses int
	// variants remembers which new words have proved to be variants.
	variants map[schema.Label]bool
	sentKey  schema.SentKey
	// oldField is what stood behind the nearest key.
	oldField schema.Support
}

type enclosing struct {
	path     schema.Path
	old, new *schema.Node
}

func newWeighing(v Difference) weighing {
	w := weighing{Difference: v, sentKey: schema.SentKeyOf(v.Path), variants: map[schema.Label]bool{}}
	for _, contract := range v.Baseline {
		w.oldTests = w.oldTests.Union(contract.Tests())
	}
	if v.OldContract == nil || v.Aspect == brokenBody {
		return w.counted(schema.Support{})
	}
	var support schema.Support
	before := v.OldContract.Root
	after := v.NewContract.Root
	for i, step := range v.Path {
		if before == nil || after == nil {
			break
		}
		if step.Kind == schema.FieldStep || step.Kind == schema.ValueStep {
			w.enclosing = append(w.enclosing, enclosing{v.Path[:i], before, after})
			support = before.Support()
			w.oldTests = support.Tests
		}
		before = before.Child(step)
		after = after.Child(step)
		if step.Kind == schema.FieldStep {
			w.oldField = before.Support()
		}
	}
	return w.counted(support)
}

func (w weighing) counted(object schema.Support) weighing {
	w.oldWitnesses = len(w.oldTests)
	if object.Several {
		w.oldWitnesses = schema.SeveralObjects
	}
	return w
}

// bestExcuse returns none if some sighting has none, and newTest if that is all that some sighting has.
func (w weighing) bestExcuse(s *scales) excuse {
	if w.NewContract.Replies == nil {
		return w.storedExcuse()
	}
	if len(w.Showing) == 0 {
		return excuse{}
	}
	var weakest excuse
	var variants []excuse
	for i, sighting := range w.Showing {
		e := w.excuse(sighting)
		if i == 0 || e.kind < weakest.kind {
			weakest = e
		}
		if e.kind == inNewVariant && !slices.ContainsFunc(variants, func(known excuse) bool { return known.label == e.label }) {
			variants = append(variants, e)
		}
	}
	for _, e := range variants {
		s.noteVariant(w.Difference, e)
	}
	return weakest
}

// storedExcuse goes by the tests alone, which is all that a snapshot knows.
func (w weighing) storedExcuse() excuse {
	if tests := w.newTests(); w.oldTests != nil && tests != nil && !slices.ContainsFunc(tests, w.oldTests.Has) {
		return excuse{kind: newTest}
	}
	return excuse{}
}

func (w weighing) newTests() schema.Tests {
	if len(w.enclosing) == 0 {
		return w.NewContract.Tests()
	}
	return w.enclosing[len(w.enclosing)-1].new.Support().Tests
}

func (w weighing) excuse(s schema.Observation) excuse {
	if e := w.newSubject(s); e.kind != noExcuse {
		return e
	}
	if w.echoes(s) {
		return excuse{kind: echoed}
	}
	if s.At.Test == "" {
		return excuse{}
	}
	kind := newQuery
	for _, contract := range w.Baseline {
		if len(contract.Questions) == 0 {
			return excuse{}
		}
		for _, q := range contract.Questions {
			switch {
			case q.Test == "" || q.Test == s.At.Test && w.asksTheSame(q.Query, s.At.Query) && (w.oldTests == nil || w.oldTests.Has(q.Test)):
				return excuse{}
			case q.Query == s.At.Query:
				kind = newTest
			}
		}
	}
	return excuse{kind: kind}
}

// selectingWords make up the query keys that ask for more of a resource.
var selectingWords = naming.NewWordList(`expand include includes embed fields select with view detail details full verbose`)

// asksTheSame compares the keys of two queries. Two single recordings are the same
// question by the user's word, unless a key is new, or one went that asked for more.
func (w weighing) asksTheSame(before, after string) bool {
	if before == after || len(w.sets.after.Tests) > 1 {
		return before == after
	}
	was := strings.FieldsFunc(before, isAmpersand)
	is := strings.FieldsFunc(after, isAmpersand)
	return len(Without(is, was)) == 0 && !slices.ContainsFunc(Without(was, is), selectingWords.In)
}

func isAmpersand(r rune) bool { return r == '&' }

// echoes reports whether the value is what the request made it, where it always has been.
func (w weighing) echoes(s schema.Observation) bool {
	level, sent := s.At.Sent.Of(w.sentKey)
	if w.Rule.ID == rules.BecameNull && len(sent) > 0 && sent[0].Type == schema.Null && !w.oldField.Defaulted {
		return true
	}
	if w.oldField.Echo == schema.Unsent || s.At.Sent == nil {
		return false
	}
	if w.Rule.Event.Has(finding.Absent|finding.Null|finding.EmptyArray|finding.EmptyString|finding.EmptyObject) && level < w.oldField.Echo {
		return true
	}
	return conditionOf[w.Rule.ID].shows != nil && slices.ContainsFunc(sent, func(value schema.Observation) bool { return conditionOf[w.Rule.ID].shows(w.Difference, value) })
}
