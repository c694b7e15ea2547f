package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/phrase"
)

// mostListed is how many words a headline names. The rest are counted.
const mostListed = 8

// description is a difference in words.
type description struct {
	before, after string
	// predicate completes a sentence about the path.
	predicate string
	// cause keeps apart two differences of one rule and path, such as two new types. It is
	// part of the finding's id, so its spelling must never change.
	cause string
}

func words(before, after, predicate string) description {
	return description{before: before, after: after, predicate: predicate}
}

func (d description) causedBy(cause string) description {
	d.cause = cause
	return d
}

// says describes every difference of a rule in the same words.
func says(before, after, predicate string) func(Difference) description {
	return func(Difference) description { return words(before, after, predicate) }
}

func fromTo(verb, before, after string) description {
	return words(before, after, verb+" from "+before+" to "+after).causedBy(before + ">" + after)
}

func list(items []string) string { return phrase.Few(items, mostListed) }

func joinWords(enum []string) string { return strings.Join(enum, "|") }

// alternatives spells a set of flags for a sentence, as "string or null".
func alternatives(flags fmt.Stringer) string { return strings.ReplaceAll(flags.String(), "|", " or ") }

// typesOf names a node's types for the before and after of a finding.
func typesOf(n *schema.Node) string {
	if n == nil {
		return "absent"
	}
	return n.Types.String()
}

// article gives "an object" or "a string or null".
func article(t schema.Types) string {
	text := alternatives(t)
	switch {
	case t == 0:
		return "a secret"
	case t == schema.Null:
		return text
	case t.IsAny():
		return "anything"
	case strings.ContainsAny(text[:1], "aeiou"):
		return "an " + text
	}
	return "a " + text
}

func always(n *schema.Node) string {
	if n.Optional {
		return article(n.Types) + " or absent"
	}
	return "always " + article(n.Types)
}

// declaredType spells a type as its schema would.
func declaredType(n *schema.Node) string {
	switch {
	case n.Named != "" && n.Types.Has(schema.Null):
		return n.Named + "|null"
	case n.Named != "":
		return n.Named
	case n.Types.Kinds() == schema.Array && n.Elem != nil:
		return cmp.Or(string(n.Nesting), "array") + "(" + declaredType(n.Elem) + ")"
	case n.Types.Kinds() == schema.Object && n.IsMap():
		return "map(" + declaredType(n.Values) + ")"
	}
	return cmp.Or(typesOf(n), "object") // a reference has no types, and is not looked up
}

func describeNull(d Difference) description {
	var predicate string
	switch {
	case d.Side == Output:
		predicate = "can now be null"
	case d.New.Types == schema.Null:
		predicate = "became null (was " + always(d.Old) + ")"
	default:
		predicate = "is now sometimes null (was " + always(d.Old) + ")"
	}
	return words(typesOf(d.Old), typesOf(d.New), predicate)
}

func describeRemoval(d Difference) description {
	if d.Old.Optional {
		return words(typesOf(d.Old), "absent", "was removed (was nearly always "+article(d.Old.Types)+")")
	}
	return words(typesOf(d.Old), "absent", "was removed (was "+always(d.Old)+")")
}

func describeKeyedByValue(d Difference) description {
	return words(typesOf(d.Old), "absent", fmt.Sprintf("is gone, and the outputs look keyed by value instead of "+
		"by name: a later update or delete will miss the key %q", d.Path.Key()))
}

func describeRename(d Difference) description {
	to := d.ParentPath().With(schema.Field(d.NewName))
	return words(typesOf(d.Old), "absent", "is gone, and looks renamed to "+to.String()).causedBy(d.NewName)
}

func describeOptional(d Difference) description {
	if d.Side == Output {
		return words("required", "optional", "is no longer required, so it can be absent")
	}
	return words(typesOf(d.Old), "sometimes absent", "is now sometimes absent (was always present)")
}

func describeType(d Difference) description {
	if d.Side != Sampled {
		return fromTo("changed type", declaredType(d.Old), declaredType(d.New))
	}
	was := alternatives(d.Old.Types &^ schema.Null)
	gained := alternatives(d.New.Types & d.NewKinds().WithIntegers())
	return words(typesOf(d.Old), typesOf(d.New), "changed type from "+was+" to "+gained).causedBy(d.NewKinds().String())
}

func describeWidth(outgrown schema.Width) func(Difference) description {
	return func(d Difference) description {
		return words(d.Old.Width.String(), d.New.Width.String(), "no longer fits an "+outgrown.String())
	}
}

func describeFormat(d Difference) description {
	was := d.Old.Format
	is := d.New.Format
	if d.New.Seen != nil {
		_, is = d.New.Seen.OtherThan(was)
	}
	return words(string(was), string(is), fmt.Sprintf("changed format from %s to %s", was, is))
}

func describeEmptyString(d Difference) description {
	return words(string(d.Old.Format), "empty string", "can now be an empty string (never was)")
}

func describeNewWords(d Difference) description {
	known := d.Old.Enum
	fresh := d.newWords()
	var predicate string
	switch {
	case len(fresh) == 0 && d.Side != Sampled:
		predicate = "is no longer an enum"
	case len(fresh) == 0:
		predicate = "has values outside its enum, which are not shown because they are not plain words"
	case slices.ContainsFunc(fresh, func(word string) bool { return !hasSpellingOf(known, word) }):
		predicate = "has a new value: " + list(fresh)
	default:
		predicate = "has a new spelling: " + list(fresh)
	}
	after := cmp.Or(joinWords(d.New.Words()), "any string")
	return words(joinWords(known), after, predicate+" (was one of "+list(known)+")")
}

// hasSpellingOf reports whether an enum has the word in any spelling, as IN_USE for in-use.
func hasSpellingOf(enum []string, word string) bool {
	parts := naming.Words(word)
	return slices.ContainsFunc(enum, func(known string) bool { return slices.Equal(naming.Words(known), parts) })
}
