package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// The subject is what answered: an object's variant, and its stage of life.

// newSubject looks for a variant or stage around the sighting that the old side never had.
func (w weighing) newSubject(s schema.Observation) (found excuse) {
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
			case union == label.Key || naming.IsKind(label.Key) && !alikeUnderSeveral && w.isVariant(object, i+1, label):
				return excuse{inNewVariant, label, path}
			case naming.IsStage(label.Key) && (!alikeUnderSeveral || passesThrough(object, context, label)):
				found = excuse{newStage, label, path}
			}
		}
	}
	return found
}

func isNewWord(old *schema.Node, word string) bool {
	known := old.AllWords()
	return known != nil && !slices.ContainsFunc(known, func(k string) bool { return slices.Equal(naming.Words(k), naming.Words(word)) })
}

// isVariant judges a new word under a key that only its name marks as a kind, since
// a size or a plan can be called a type too. The objects with that word must have
// other keys: than those with the old word beside them, or else for the most part.
func (w weighing) isVariant(object enclosing, depth int, label schema.Label) bool {
	is, known := w.variants[label]
	if known {
		return is
	}
	oldWordStands := slices.ContainsFunc(w.others(), func(s schema.Observation) bool {
		return slices.Contains(object.old.Fields[label.Key].AllWords(), s.At.Word(depth, label.Key))
	})
	switch {
	case !oldWordStands:
		is = !schema.SignatureOf(object.old).Alike(schema.SignatureOf(object.new))
	case w.Rule.Event.Has(finding.Absent | finding.EmptyObject | finding.Retyped):
		is = true
	default:
		object.new.Walk(func(path schema.Path, n *schema.Node) {
			if !is && len(path) > 0 && path[len(path)-1].Kind == schema.FieldStep && object.old.At(path) == nil && n.Optional {
				is = slices.ContainsFunc(n.Observations(), func(s schema.Observation) bool { return s.At.Word(depth, label.Key) == label.Word })
			}
		})
	}
	w.variants[label] = is
	return is
}

// passesThrough reports whether the same object was also seen in another stage.
func passesThrough(object enclosing, in *schema.Context, label schema.Label) bool {
	return in.Subject != 0 && slices.ContainsFunc(object.new.Fields[label.Key].Observations(), func(s schema.Observation) bool {
		return s.At.Subject == in.Subject && s.Word != label.Word
	})
}

func (s *scales) noteVariant(c Difference, e excuse) {
	s.variants = append(s.variants, Difference{Aspect: enum, Kind: c.Kind, Side: c.Side, sets: c.sets, Change: finding.Change{Contract: c.Contract, Path: e.path, OldContract: c.OldContract, NewContract: c.NewContract, Old: c.OldContract.Root.At(e.path), New: c.NewContract.Root.At(e.path)}})
}

// announceVariants makes one warning of each key's new variants, in place of its new words.
func (s *scales) announceVariants(verdicts []Difference) []Difference {
	type place struct {
		contract schema.ID
		path     string
	}
	announced := map[place]bool{}
	for _, v := range verdicts {
		if v.Rule.ID == rules.EnumValueAdded && v.namesVariant() && !v.OldContract.Gaps.Has(schema.UnknownUnions) {
			s.variants = append(s.variants, v)
		}
	}
	var warnings []Difference
	for _, c := range s.variants {
		if at := (place{c.Contract, c.Path.String()}); !announced[at] && len(newVariants(c)) > 0 {
			announced[at], c.Aspect, c.Chances = true, newVariant, total(c.New, schema.String)
			warning := newVerdict(rules.LookUp(rules.VariantAdded), c)
			warning.Classification = finding.Changed
			warnings = append(warnings, warning)
		}
	}
	return append(slices.DeleteFunc(verdicts, func(v Difference) bool {
		return v.Rule.ID == rules.EnumValueAdded && announced[place{v.Contract, v.Path.String()}]
	}), warnings...)
}

func (c Difference) namesVariant() bool {
	last := len(c.Path) - 1
	return c.Side == sampled && !c.AgainstSpec && last >= 0 && c.Path[last].Kind == schema.FieldStep &&
		c.NewContract.Root.At(c.Path[:last]).Support().Union == c.Path[last].Key
}

func newVariants(c Difference) []string {
	return slices.DeleteFunc(slices.Clone(c.New.AllWords()), func(word string) bool { return !isNewWord(c.Old, word) })
}

func variantName(label schema.Label) string {
	return strings.TrimPrefix(label.Key+"="+label.Word, "=")
}
