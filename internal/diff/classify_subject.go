package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// This file has the reasons that lie in the object which answered: it is of a new variant, such as type=share, or in
// a new stage of its life, such as state=booting.

// reasonFromSubject looks for a variant or stage around the observation that the old side never had.
func (s *suspect) reasonFromSubject(o schema.Observation) (found reason) {
	for i, object := range s.enclosing {
		depth := i + 1
		context := o.At.Above(depth)
		if context.Depth != depth {
			continue
		}
		for _, label := range context.Labels {
			switch r := s.reasonFromLabel(object, context, label); r.kind {
			case newVariant:
				return r
			case newStage:
				found = r
			}
		}
	}
	return found
}

func (s *suspect) reasonFromLabel(object enclosing, context *schema.Context, label schema.Label) reason {
	old := object.old.Fields[label.Key]
	if old == nil || !isNewWord(old, label.Word) {
		return reason{}
	}
	path := object.path.With(schema.Field(label.Key))
	if slices.Equal(path, s.Path) {
		return reason{} // a new word is no reason for itself
	}
	// If the value was alike under several old words, the word seems not to matter. Only a proven union, a test that
	// asked for the new kind, or one object that passes through the new stage, then speaks for the new word.
	mayMatter := len(old.AllWords()) <= 1
	isUnionKey := label.Key == cmp.Or(object.old.Support().Union, object.new.Support().Union)
	isKind := naming.IsKind(label.Key)
	isAskedFor := isKind && s.isAskedFor(path, old, label.Word)
	switch {
	case isUnionKey, (isAskedFor || isKind && mayMatter) && s.namesVariant(object, context.Depth, label, isAskedFor):
		return reason{kind: newVariant, label: label, path: path}
	case naming.IsStage(label.Key) && (mayMatter || passesThrough(object, context, label)):
		return reason{kind: newStage, label: label, path: path}
	}
	return reason{}
}

// isNewWord is false if the old words are not known, or if this is only another spelling of one.
func isNewWord(old *schema.Node, word string) bool {
	known := old.AllWords()
	return known != nil && !hasSpellingOf(known, word)
}

// namesVariant judges a new word under a key that only its name marks as a kind. A size or a plan can be called a
// type too, so the objects with that word must have other keys than those with the old word.
func (s *suspect) namesVariant(object enclosing, depth int, label schema.Label, isAskedFor bool) bool {
	if is, isKnown := s.isVariant[label]; isKnown {
		return is
	}
	oldWords := object.old.Fields[label.Key].AllWords()
	oldWordRemains := slices.ContainsFunc(s.notShowing(), func(o schema.Observation) bool {
		return slices.Contains(oldWords, o.At.Word(depth, label.Key))
	})
	switch {
	case !oldWordRemains:
		s.isVariant[label] = !schema.SignatureOf(object.old).Alike(schema.SignatureOf(object.new))
	case isAskedFor, s.Rule.Event.Has(finding.Absent | finding.EmptyObject | finding.Retyped):
		s.isVariant[label] = true // the difference itself sets them apart
	default:
		s.isVariant[label] = hasOwnKey(object, depth, label)
	}
	return s.isVariant[label]
}

// hasOwnKey reports whether an object with the label has a new key that some others lack.
func hasOwnKey(object enclosing, depth int, label schema.Label) (found bool) {
	hasLabel := func(o schema.Observation) bool { return o.At.Word(depth, label.Key) == label.Word }
	object.new.Walk(func(path schema.Path, n *schema.Node) {
		isField := len(path) > 0 && path[len(path)-1].Kind == schema.FieldStep
		if !found && isField && n.Optional && object.old.At(path) == nil {
			found = slices.ContainsFunc(n.Observations(), hasLabel)
		}
	})
	return found
}

// passesThrough reports whether the same object was also seen in another stage.
func passesThrough(object enclosing, in *schema.Context, label schema.Label) bool {
	inOtherStage := func(o schema.Observation) bool { return o.At.Subject == in.Subject && o.Word != label.Word }
	return in.Subject != 0 && slices.ContainsFunc(object.new.Fields[label.Key].Observations(), inOtherStage)
}

// noteVariant remembers the key whose new word was the reason for a difference.
func (c *classifier) noteVariant(d Difference, key schema.Path) {
	variant := at(Variants, key, d.OldContract.Root.At(key), d.NewContract.Root.At(key))
	variant.sets = d.sets
	variant.Kind = d.Kind
	variant.Side = d.Side
	variant.Contract = d.Contract
	variant.OldContract = d.OldContract
	variant.NewContract = d.NewContract
	variant.Precedents = d.Precedents
	c.variantKeys = append(c.variantKeys, variant)
}

// announceVariants makes one difference of each key's new variants, in the place of that of its new words.
func (c *classifier) announceVariants(differences []Difference) []Difference {
	type key struct {
		contract schema.ID
		path     string
	}
	keyOf := func(d Difference) key { return key{contract: d.Contract, path: d.Path.String()} }
	for _, d := range differences {
		if d.Rule.ID == rules.EnumValueAdded && isAtUnionKey(d) {
			c.variantKeys = append(c.variantKeys, d)
		}
	}
	announced := map[key]bool{}
	var variants []Difference
	for _, d := range c.variantKeys {
		if announced[keyOf(d)] || len(newVariants(d)) == 0 {
			continue
		}
		announced[keyOf(d)] = true
		d.Fact = Variants
		d = d.outOf(count(d.New, schema.String)).under(rules.LookUp(rules.VariantAdded))
		c.classify(&d)
		variants = append(variants, d)
	}
	differences = slices.DeleteFunc(differences, func(d Difference) bool {
		return d.Rule.ID == rules.EnumValueAdded && announced[keyOf(d)]
	})
	return append(differences, variants...)
}

// isAtUnionKey reports whether the value is the one that names its object's variant.
func isAtUnionKey(d Difference) bool {
	if d.Side != Sampled || d.isAgainstSpec() || len(d.Path) == 0 || d.OldContract.Gaps.Has(schema.UnknownUnions) {
		return false
	}
	last := d.Path[len(d.Path)-1]
	return last.Kind == schema.FieldStep && d.NewContract.Root.At(d.ParentPath()).Support().Union == last.Key
}

func newVariants(d Difference) []string {
	return slices.DeleteFunc(slices.Clone(d.New.AllWords()), func(word string) bool { return !isNewWord(d.Old, word) })
}

// variantName gives "type=disk", or just "disk" where a lone key names the variant.
func variantName(label schema.Label) string {
	if label.Key == "" {
		return label.Word
	}
	return label.Key + "=" + label.Word
}
