package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/schema"
)

func ConstraintsOf(n *schema.Node) *schema.Constraints {
	return cmp.Or(n.Constraints, &schema.Constraints{})
}

// constraintAspects has none where a new type already explains the difference.
func constraintAspects(before, after *schema.Node) []Aspect {
	if !after.Types.Covers(before.Types &^ schema.Null) {
		return nil
	}
	var changed []Aspect
	was := ConstraintsOf(before)
	is := ConstraintsOf(after)
	if spellBounds(was) != spellBounds(is) {
		changed = append(changed, bounds)
	}
	if !slices.Equal(was.Checks, is.Checks) {
		changed = append(changed, checks)
	}
	return changed
}

// boundsTightened goes by the old types, since a bound on a type that is new refuses nothing.
func boundsTightened(c Difference) bool {
	was := ConstraintsOf(c.Old)
	is := ConstraintsOf(c.New)
	narrows := func(types schema.Types, old, current schema.Range) bool {
		return c.Old.Types.Has(types) && old.Intersect(current) != old
	}
	return narrows(schema.Integer|schema.Number, was.Value, is.Value) || narrows(schema.Object, was.Properties, is.Properties) ||
		narrows(schema.String, was.Length, is.Length) && !enumFits(c.Old.Enum, is.Length)
}

// enumFits reports whether the values are a closed set, all of an allowed length.
func enumFits(enum []string, allowed schema.Range) bool {
	return enum != nil && !slices.ContainsFunc(enum, func(word string) bool {
		length := &schema.Bound{At: float64(len([]rune(word)))}
		exact := schema.Range{Min: length, Max: length}
		return exact.Intersect(allowed) != exact
	})
}

func newChecks(c Difference) []string {
	return Without(ConstraintsOf(c.New).Checks, ConstraintsOf(c.Old).Checks)
}

func describeBounds(c Difference) description {
	return fromTo("tightened its bounds", spellBounds(ConstraintsOf(c.Old)), spellBounds(ConstraintsOf(c.New)))
}

func describeChecks(c Difference) description {
	const longest = 200
	gained := strings.Join(newChecks(c), "; ")
	shown := gained
	if letters := []rune(gained); len(letters) > longest {
		shown = string(letters[:longest]) + "…"
	}
	lost := strings.Join(Without(ConstraintsOf(c.Old).Checks, ConstraintsOf(c.New).Checks), "; ")
	return description{before: cmp.Or(lost, "unchecked"), after: gained, predicate: "is now checked for " + shown, cause: gained}
}

func spellBounds(c *schema.Constraints) string {
	var ends []string
	add := func(what, sign string, end *schema.Bound) {
		if end == nil {
			return
		}
		if !end.Exclusive {
			sign += "="
		}
		ends = append(ends, what+" "+sign+" "+strconv.FormatFloat(end.At, 'f', -1, 64))
	}
	for i, r := range []schema.Range{c.Value, c.Length, c.Properties} {
		what := []string{"value", "length", "properties"}[i]
		add(what, ">", r.Min)
		add(what, "<", r.Max)
	}
	return cmp.Or(strings.Join(ends, ", "), "none")
}
