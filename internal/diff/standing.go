package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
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

func (e excuse) standing() (finding.Standing, string) {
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
	variants []Change
}

// weigh gives each verdict its standing, and adds a verdict for each new variant.
func weigh(before *schema.Set, verdicts []Verdict) []Verdict {
	s := &scales{before: before, kin: &kinship{set: before}}
	for i := range verdicts {
		v := &verdicts[i]
		v.Standing = finding.Changed
		if v.Kind == schema.Responses && !v.AgainstSpec && v.Rule.Severity > finding.Info && v.questions == nil && !v.isLegacy() {
			v.Standing, v.Because = s.standing(*v)
		}
	}
	return s.announceVariants(verdicts)
}

func (s *scales) standing(v Verdict) (finding.Standing, string) {
	w := newWeighing(v)
	switch {
	case v.Rule.ID == VariantAdded:
		return finding.Changed, ""
	case v.Rule.ID == FormatChanged && v.Old.Support().OneValue && !schema.IsIdentifier(v.Path),
		v.Rule.ID == EnumValueAdded && len(v.Old.Enum) == 1:
		return finding.NewlySeen, "only one distinct value had been seen"
	}
	best := w.bestExcuse(s)
	if best.kind > newTest {
		return best.standing()
	}
	if w.everywhere() || w.sinceSomeDay() {
		return finding.Changed, ""
	}
	if sibling, found := s.kin.alreadyShows(v); found && len(w.likeForLike().Tests()) < 2 {
		return finding.Explained, "the same resource already showed it under " + sibling.String()
	}
	return best.standing()
}

// weighing is one verdict, with the objects around its value on each side.
type weighing struct {
	Verdict
	// enclosing are those objects, outermost first.
	enclosing []enclosing
	// oldTests are the tests that showed the value's object before; none means any.
	oldTests schema.Tests
	// oldWitnesses counts those tests, or their objects if that is known to be more.
	oldWitnesses int
	// variants remembers which new words have proved to be variants.
	variants map[schema.Label]bool
	sentKey  schema.SentKey
	// oldEcho is that of the nearest key.
	oldEcho schema.Echo
}

type enclosing struct {
	path     schema.Path
	old, new *schema.Node
}

func newWeighing(v Verdict) weighing {
	w := weighing{Verdict: v, sentKey: schema.SentKeyOf(v.Path), variants: map[schema.Label]bool{}}
	for _, contract := range v.baseline {
		w.oldTests = w.oldTests.Union(contract.Tests())
	}
	if v.OldContract == nil || v.Aspect == brokenBody {
		return w.counted(schema.Support{})
	}
	var support schema.Support
	before, after := v.OldContract.Root, v.NewContract.Root
	for i, step := range v.Path {
		if before == nil || after == nil {
			break
		}
		if step.Kind == schema.FieldStep || step.Kind == schema.ValueStep {
			w.enclosing, support = append(w.enclosing, enclosing{v.Path[:i], before, after}), before.Support()
			w.oldTests = support.Tests
		}
		if before, after = before.Child(step), after.Child(step); step.Kind == schema.FieldStep {
			w.oldEcho = before.Support().Echo
		}
	}
	return w.counted(support)
}

func (w weighing) counted(object schema.Support) weighing {
	if w.oldWitnesses = len(w.oldTests); object.Several {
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
		s.noteVariant(w.Change, e)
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

func (w weighing) excuse(s schema.Sighting) excuse {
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
	for _, contract := range w.baseline {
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
var selectingWords = schema.NewVocabulary(`expand include includes embed fields select with view detail details full verbose`)

// asksTheSame compares the keys of two queries. Two single recordings are the same
// question by the user's word, unless a key is new, or one went that asked for more.
func (w weighing) asksTheSame(before, after string) bool {
	if before == after || len(w.sets.after.Tests) > 1 {
		return before == after
	}
	was, is := strings.FieldsFunc(before, isAmpersand), strings.FieldsFunc(after, isAmpersand)
	return len(without(is, was)) == 0 && !slices.ContainsFunc(without(was, is), selectingWords.In)
}

func isAmpersand(r rune) bool { return r == '&' }

// newSubject looks for a variant or stage around the sighting that the old side never had.
func (w weighing) newSubject(s schema.Sighting) (found excuse) {
	for i, object := range w.enclosing {
		context := s.At.Above(i + 1)
		if context.Depth != i+1 {
			continue
		}
		for _, label := range context.Labels {
			path := object.path.With(schema.Field(label.Key))
			old := object.old.Fields[label.Key]
			if old == nil || slices.Equal(path, w.Path) || !isNewWord(old, label.Word) {
				continue
			}
			// Where the value was alike under several words, only a proven union or one object's own life speaks for the new one.
			alikeUnderSeveral := len(old.AllWords()) > 1
			switch union := cmp.Or(object.old.Support().Union, object.new.Support().Union); {
			case union == label.Key || schema.NamesKind(label.Key) && !alikeUnderSeveral && w.isVariant(object, i+1, label):
				return excuse{inNewVariant, label, path}
			case schema.NamesStage(label.Key) && (!alikeUnderSeveral || passesThrough(object, context, label)):
				found = excuse{newStage, label, path}
			}
		}
	}
	return found
}

func isNewWord(old *schema.Node, word string) bool {
	known := old.AllWords()
	return known != nil && !slices.ContainsFunc(known, func(k string) bool { return slices.Equal(schema.Words(k), schema.Words(word)) })
}

// beyondChance reports whether witnesses that differ for reasons of their own would
// split so cleanly between the sides at most once in 20 times: 3 and 3 do, and 2 and 5.
func beyondChance(before, after int) bool {
	few, many := min(before, after), max(before, after)
	return few >= 3 || few == 2 && many >= 5
}

// isVariant judges a new word under a key that only its name marks as a kind, since
// a size or a plan can be called a type too. The objects with that word must have
// other keys: than those with the old word beside them, or else for the most part.
func (w weighing) isVariant(object enclosing, depth int, label schema.Label) bool {
	is, known := w.variants[label]
	if known {
		return is
	}
	oldWordStands := slices.ContainsFunc(w.others(), func(s schema.Sighting) bool {
		return slices.Contains(object.old.Fields[label.Key].AllWords(), s.At.Word(depth, label.Key))
	})
	switch {
	case !oldWordStands:
		is = !schema.SignatureOf(object.old).Alike(schema.SignatureOf(object.new))
	case w.Rule.event.Has(finding.Absent | finding.EmptyObject | finding.Retyped):
		is = true
	default:
		object.new.Walk(func(path schema.Path, n *schema.Node) {
			if !is && len(path) > 0 && path[len(path)-1].Kind == schema.FieldStep && object.old.At(path) == nil && n.Optional {
				is = slices.ContainsFunc(n.Sightings(), func(s schema.Sighting) bool { return s.At.Word(depth, label.Key) == label.Word })
			}
		})
	}
	w.variants[label] = is
	return is
}

// passesThrough reports whether the same object was also seen in another stage.
func passesThrough(object enclosing, in *schema.Context, label schema.Label) bool {
	return in.Subject != 0 && slices.ContainsFunc(object.new.Fields[label.Key].Sightings(), func(s schema.Sighting) bool {
		return s.At.Subject == in.Subject && s.Word != label.Word
	})
}

// echoes reports whether the value is what the request made it, where it always has been.
func (w weighing) echoes(s schema.Sighting) bool {
	if w.oldEcho == schema.Unsent || s.At.Sent == nil {
		return false
	}
	level, sent := s.At.Sent.Of(w.sentKey)
	if w.Rule.event.Has(finding.Absent|finding.Null|finding.EmptyArray|finding.EmptyString|finding.EmptyObject) && level < w.oldEcho {
		return true
	}
	return w.Rule.shows != nil && slices.ContainsFunc(sent, func(value schema.Sighting) bool { return w.Rule.shows(w.Change, value) })
}

// others returns the new side's values that could have shown the change, apart from those that do.
func (w weighing) others() schema.Sightings {
	switch {
	case w.Aspect == brokenBody:
		return w.NewContract.Responses(schema.DecodedBody)
	case w.Rule.shows == nil:
		return w.New.Sightings()
	}
	return w.New.Sightings().Where(func(s schema.Sighting) bool {
		// A null or an empty string has no type or format to agree or disagree with.
		silent := w.Rule.event.Has(finding.Retyped|finding.Revalued) && (s.Type == schema.Null || s.Type == schema.String && s.Empty)
		return !silent && !w.Rule.shows(w.Change, s)
	})
}

// everywhere reports whether every answer shows the change, with several witnesses on each side.
func (w weighing) everywhere() bool {
	if w.Rule.ID == EnumValueAdded {
		return false
	}
	if w.NewContract.Replies == nil {
		return (w.New == nil || w.New.Types.Kinds()&w.Old.Types.Kinds() == 0) && beyondChance(w.oldWitnesses, len(w.newTests()))
	}
	if len(w.others()) > 0 {
		return false
	}
	showing := w.unexplained()
	return beyondChance(w.oldWitnesses, max(len(showing.Tests()), min(showing.Objects(), schema.SeveralObjects)))
}

func (w weighing) unexplained() schema.Sightings {
	return w.Showing.Where(func(s schema.Sighting) bool { return w.excuse(s).kind <= newTest })
}

// likeForLike returns the sightings that answer an old question. Where two tests
// agree on that, what another endpoint has shown of other objects explains nothing.
func (w weighing) likeForLike() schema.Sightings {
	return w.Showing.Where(func(s schema.Sighting) bool { return w.excuse(s).kind == noExcuse })
}

// sinceSomeDay reports whether two or more recordings show the change, and all that do not are from before them.
func (w weighing) sinceSomeDay() bool {
	showing := w.unexplained()
	if w.oldWitnesses < schema.SeveralTests || w.Rule.ID == EnumValueAdded || len(showing.Tests()) < 2 {
		return false
	}
	first := slices.MinFunc(showing, func(a, b schema.Sighting) int { return a.At.Date.Compare(b.At.Date) }).At.Date
	return !first.IsZero() && !slices.ContainsFunc(slices.Concat(w.others(), w.Old.Sightings()), func(s schema.Sighting) bool {
		return s.At.Date.IsZero() || first.Sub(s.At.Date) < 24*time.Hour
	})
}

func (s *scales) noteVariant(c Change, e excuse) {
	s.variants = append(s.variants, Change{
		Aspect: enum, Kind: c.Kind, Side: c.Side, Contract: c.Contract, Path: e.path, OldContract: c.OldContract, NewContract: c.NewContract, sets: c.sets,
		Old: c.OldContract.Root.At(e.path), New: c.NewContract.Root.At(e.path),
	})
}

// announceVariants makes one warning of each key's new variants, in place of its new words.
func (s *scales) announceVariants(verdicts []Verdict) []Verdict {
	type place struct {
		contract schema.ID
		path     string
	}
	announced := map[place]bool{}
	for _, v := range verdicts {
		if v.Rule.ID == EnumValueAdded && v.namesVariant() && !v.isLegacy() {
			s.variants = append(s.variants, v.Change)
		}
	}
	var warnings []Verdict
	for _, c := range s.variants {
		if at := (place{c.Contract, c.Path.String()}); !announced[at] && len(newVariants(c)) > 0 {
			announced[at], c.Aspect, c.Chances = true, newVariant, total(c.New, schema.String)
			warning := newVerdict(LookUp(VariantAdded), c)
			warning.Standing = finding.Changed
			warnings = append(warnings, warning)
		}
	}
	return append(slices.DeleteFunc(verdicts, func(v Verdict) bool {
		return v.Rule.ID == EnumValueAdded && announced[place{v.Contract, v.Path.String()}]
	}), warnings...)
}

func (c Change) namesVariant() bool {
	last := len(c.Path) - 1
	return c.Side == sampled && !c.AgainstSpec && last >= 0 && c.Path[last].Kind == schema.FieldStep &&
		c.NewContract.Root.At(c.Path[:last]).Support().Union == c.Path[last].Key
}

func newVariants(c Change) []string {
	return slices.DeleteFunc(slices.Clone(c.New.AllWords()), func(word string) bool { return !isNewWord(c.Old, word) })
}

func variantName(label schema.Label) string {
	return strings.TrimPrefix(label.Key+"="+label.Word, "=")
}
