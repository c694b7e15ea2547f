package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// longestChecks is how many letters of patterns and CEL rules a headline shows.
const longestChecks = 200

// constraintFacts gives none where a new type already explains the difference.
func constraintFacts(before, after *schema.Node) (facts []Fact) {
	if !after.Types.Covers(before.Types &^ schema.Null) {
		return nil
	}
	was := before.OwnConstraints()
	is := after.OwnConstraints()
	if !sameRange(was.Value, is.Value) || !sameRange(was.Length, is.Length) || !sameRange(was.Properties, is.Properties) {
		facts = append(facts, Bounds)
	}
	if !slices.Equal(was.Checks, is.Checks) {
		facts = append(facts, Checks)
	}
	return facts
}

func sameRange(a, b schema.Range) bool { return sameBound(a.Min, b.Min) && sameBound(a.Max, b.Max) }

func sameBound(a, b *schema.Bound) bool { return a == b || a != nil && b != nil && *a == *b }

// boundsTightened goes by the old types, since a bound on a type that is new refuses nothing.
func boundsTightened(d Difference) bool {
	was := d.Old.OwnConstraints()
	is := d.New.OwnConstraints()
	narrows := func(types schema.Types, old, current schema.Range) bool {
		return d.Old.Types.Has(types) && old.Intersect(current) != old
	}
	return narrows(schema.Integer|schema.Number, was.Value, is.Value) ||
		narrows(schema.Object, was.Properties, is.Properties) ||
		narrows(schema.String, was.Length, is.Length) && !enumFits(d.Old.Enum, is.Length)
}

// enumFits reports whether the values are a closed set, all of an allowed length.
func enumFits(enum []string, allowed schema.Range) bool {
	return enum != nil && !slices.ContainsFunc(enum, func(word string) bool {
		length := &schema.Bound{At: float64(utf8.RuneCountInString(word))}
		exact := schema.Range{Min: length, Max: length}
		return exact.Intersect(allowed) != exact
	})
}

func checksOnlyIn(n, other *schema.Node) []string {
	return collect.Without(n.OwnConstraints().Checks, other.OwnConstraints().Checks)
}

func describeBounds(d Difference) description {
	return fromTo("tightened its bounds", spellBounds(d.Old.OwnConstraints()), spellBounds(d.New.OwnConstraints()))
}

func describeChecks(d Difference) description {
	gained := strings.Join(checksOnlyIn(d.New, d.Old), "; ")
	lost := strings.Join(checksOnlyIn(d.Old, d.New), "; ")
	shown := gained
	if letters := []rune(gained); len(letters) > longestChecks {
		shown = string(letters[:longestChecks]) + "…"
	}
	return words(cmp.Or(lost, "unchecked"), gained, "is now checked for "+shown).causedBy(gained)
}

// spellBounds gives, say, "value >= 1, length < 64".
func spellBounds(c schema.Constraints) string {
	var ends []string
	addEnd := func(what, sign string, end *schema.Bound) {
		if end == nil {
			return
		}
		if !end.Exclusive {
			sign += "="
		}
		ends = append(ends, what+" "+sign+" "+strconv.FormatFloat(end.At, 'f', -1, 64))
	}
	add := func(what string, r schema.Range) {
		addEnd(what, ">", r.Min)
		addEnd(what, "<", r.Max)
	}
	add("value", c.Value)
	add("length", c.Length)
	add("properties", c.Properties)
	return cmp.Or(strings.Join(ends, ", "), "none")
}
