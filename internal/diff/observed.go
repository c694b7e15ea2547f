package diff

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// observed compares two inferred nodes. It looks below a node only where both
// sides have evidence, so one cause yields one change. parent is the new
// object that could have held the node.
func (c *comparer) observed(path schema.Path, before, after, parent *schema.Node, in unions) {
	was := before.Types.Kinds()
	is := after.Types.Kinds()
	for _, aspect := range aspects(before.Facts, after.Facts) {
		change := Difference{Aspect: aspect, Chances: total(after, ^schema.Types(0)), Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}}
		if aspect == optional {
			change.Chances = total(parent, schema.Object)
		}
		if aspect == optional || aspect == types && before.Types != 0 && after.Types != 0 || was.Has(is) {
			c.report(change)
		}
	}
	if before.Enum != nil && after.Format != "" && !slices.Equal(before.Enum, after.AllWords()) {
		c.report(Difference{Aspect: enum, Chances: total(after, schema.String), Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}})
	}
	if before.Types.Has(schema.Integer) && before.Width == after.Width && leavesSpan(before.Spans(), after.Spans()) {
		c.report(Difference{Aspect: newSpan, Chances: total(after, schema.Integer), Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}})
	}
	if is == 0 && before.Types.Has(schema.Null) && was.Has(schema.Object|schema.Array) {
		c.report(Difference{Aspect: unobserved, Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}})
	}
	c.variants(path, before, after, parent, in)
	in = in.below(before, after, path)
	if (was & is).Has(schema.Object) {
		c.fields(path, before, after, in)
		c.collection(append(path, schema.AnyValue), before.Values, after.Values, in)
	}
	if (was & is).Has(schema.Array) {
		c.collection(append(path, schema.AnyElem), before.Elem, after.Elem, in)
	}
	if before.Embedded != nil && after.Embedded != nil {
		c.observed(append(path, schema.Embedded), before.Embedded, after.Embedded, nil, in)
	}
}

// leavesSpan reports whether some narrow or unsigned type holds the old integers and not the new.
// A snapshot keeps no spans, so against one only a sign counts.
func leavesSpan(before, after []schema.Span) bool {
	if len(before) == 0 {
		return slices.ContainsFunc(after, schema.Span.Negative)
	}
	for _, bits := range []int64{8, 16, 64} {
		for _, signed := range []bool{true, false} {
			overflows := func(s schema.Span) bool { return !s.Fits(bits, signed) }
			if !slices.ContainsFunc(before, overflows) && slices.ContainsFunc(after, overflows) {
				return true
			}
		}
	}
	return false
}

func total(n *schema.Node, of schema.Types) int {
	if n == nil || n.Seen == nil {
		return 0
	}
	return n.Seen.Of(of)
}

func (c *comparer) collection(path schema.Path, before, after *schema.Node, in unions) {
	switch {
	case before != nil && after != nil:
		c.observed(path, before, after, nil, in)
	case before != nil:
		c.report(Difference{Aspect: unobserved, Change: finding.Change{Path: slices.Clone(path), Old: before}})
	case after != nil:
		c.report(Difference{Aspect: added, Change: finding.Change{Path: slices.Clone(path), New: after}})
	}
}

func (c *comparer) fields(path schema.Path, before, after *schema.Node, in unions) {
	if hasLoneKeys(path, before, after) && !c.current.old.Gaps.Has(schema.UnknownUnions) {
		c.loneKeys(path, before, after, in)
		return
	}
	parents := total(after, schema.Object)
	wentEmpty := !after.SelfKeyed && emptiedObjects(before, after)
	if wentEmpty {
		c.report(Difference{Aspect: emptied, Chances: parents, Change: finding.Change{Path: slices.Clone(path), Old: before, New: after}})
	}
	gone := onlyIn(before, after)
	fresh := onlyIn(after, before)
	renames := findRenames(before, after, gone, fresh)
	for _, name := range before.FieldNames() {
		was := before.Fields[name]
		is := after.Fields[name]
		if is != nil {
			if wentEmpty && !was.Optional {
				is = withoutAbsence(is)
			}
			c.observed(append(path, schema.Field(name)), was, is, after, in)
			continue
		}
		change := Difference{Aspect: removed, Chances: parents, NewName: renames[name], KeyedByValue: after.SelfKeyed, Change: finding.Change{Path: path.With(schema.Field(name)), Old: was}}
		switch {
		case wentEmpty:
			continue
		case was.Optional:
			change.Aspect = unobserved
			c.variants(change.Path, was, nil, after, in)
		case change.NewName != "":
			change.Aspect = renamed
			fresh = slices.DeleteFunc(fresh, func(name string) bool { return name == change.NewName })
		}
		c.report(change)
	}
	for _, name := range fresh {
		c.report(Difference{Aspect: added, Change: finding.Change{Path: path.With(schema.Field(name)), New: after.Fields[name]}})
	}
}

func withoutAbsence(n *schema.Node) *schema.Node {
	present := *n
	present.Optional = false
	return &present
}

func onlyIn(n, other *schema.Node) []string {
	return slices.DeleteFunc(n.FieldNames(), func(name string) bool { return other.Fields[name] != nil })
}

// emptiedObjects reports whether several required fields went missing for one
// reason: their object came as {}.
func emptiedObjects(before, after *schema.Node) bool {
	alwaysEmpty := len(after.Fields) == 0 && after.Values == nil
	if !alwaysEmpty && (after.Seen == nil || after.Seen.Empty(schema.Object) == 0) {
		return false
	}
	required := 0
	for name, field := range before.Fields {
		if field.Optional {
			continue
		}
		required++
		if is := after.Fields[name]; !alwaysEmpty && (is == nil || is.Seen.Present() != after.Seen.Of(schema.Object)-after.Seen.Empty(schema.Object)) {
			return false
		}
	}
	return required > 1
}

// findRenames pairs a required field that went with a new one of the same
// type, if their names are alike or nothing else came or went.
func findRenames(before, after *schema.Node, gone, fresh []string) map[string]string {
	const mostPairs = 10_000
	if len(gone) == 0 || len(gone)*len(fresh) > mostPairs {
		return nil
	}
	renames := map[string]string{}
	taken := map[string]bool{}
	for _, from := range gone {
		for _, to := range fresh {
			was := before.Fields[from]
			is := after.Fields[to]
			sameShape := was.Types.Kinds() == is.Types.Kinds() && was.Format == is.Format && !was.Optional && !is.Optional
			distinctive := was.Format.Specific() || len(was.Fields) > 0 && slices.Equal(was.FieldNames(), is.FieldNames())
			if sameShape && !taken[to] && (namesAlike(from, to) || distinctive && len(gone) == 1 && len(fresh) == 1) {
				renames[from] = to
				taken[to] = true
				break
			}
		}
	}
	return renames
}

func namesAlike(a, b string) bool {
	a = strings.Join(naming.Words(a), "")
	b = strings.Join(naming.Words(b), "")
	if a == "" || b == "" {
		return false
	}
	return strings.Contains(a, b) || strings.Contains(b, a) || levenshtein.ComputeDistance(a, b)*4 <= max(len(a), len(b))
}
