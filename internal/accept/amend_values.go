package accept

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// amendTree gives an inferred tree the one fact of a difference.
func amendTree(root *schema.Node, d diff.Difference, how strategy) {
	isOnOneSide := d.Old == nil || d.New == nil
	if isOnOneSide && len(d.Path) > 0 && !d.IsWithinVariant() {
		if parent := root.At(d.ParentPath()); parent != nil {
			amendMember(parent, d, how)
		}
		return
	}
	switch n := root.At(d.Path); {
	case n == nil:
	case d.IsWithinVariant():
		amendVariant(n, d)
	case d.Fact == diff.Types:
		amendTypes(n, d)
	case d.Rule.Event == finding.EmptyObject:
		for name, field := range n.Fields {
			if !field.Optional {
				allowAbsence(field, d.NewContract.Root, d.Path.With(schema.Field(name)))
			}
		}
	case d.Fact == diff.Optional && d.New.Optional:
		allowAbsence(n, d.NewContract.Root, d.Path)
	case d.Fact == diff.Enum:
		n.Enum = unionOfEnums(n.Enum, d.New.Words())
	case d.Fact == diff.Variants:
		n.Enum = unionOfEnums(n.Enum, d.New.Words())
		union := d.ParentPath()
		learnVariants(root.At(union), d.NewContract.Root.At(union), collect.Without(n.Enum, d.Old.Enum))
	case d.Fact == diff.Coverage:
		dropKinds(n, n.Types.Kinds())
	default:
		takeFact(n, d.New, d.Fact)
	}
}

// amendMember adds or removes one child. The parent remembers the keys that
// are gone, so that one which comes back is known to be optional.
func amendMember(parent *schema.Node, d diff.Difference, how strategy) {
	step := d.Path[len(d.Path)-1]
	support := parent.Support()
	switch n := parent.Child(step); {
	case d.IsAddition():
		added := d.New.Clone()
		added.Optional = added.Optional || slices.Contains(support.Gone, step.Key)
		parent.SetChild(step, added)
		support.Gone = collect.Without(support.Gone, []string{step.Key})
	case d.Fact == diff.Variants:
		parent.SetChild(step, d.New.Clone())
		for _, field := range parent.Fields {
			field.Optional = true
		}
		support.Union = schema.LoneKey
	case n == nil:
	case d.Fact == diff.Coverage:
		parent.RemoveChild(step)
	case how == isolated:
		allowAbsence(n, d.NewContract.Root, d.Path)
	default:
		parent.RemoveChild(step)
		support.Gone = collect.SortedUnion(support.Gone, []string{step.Key})
		if support.Union == step.Key {
			support.Union = ""
		}
	}
	if d.NewName != "" {
		to := schema.Field(d.NewName)
		parent.SetChild(to, d.NewContract.Root.At(d.ParentPath()).Child(to).Clone())
		support.Gone = collect.Without(support.Gone, []string{d.NewName})
	}
	if len(support.Gone) == 0 {
		support.Gone = nil
	}
	parent.SetSupport(support)
}

// replacesKind reports whether the value has a new type, and never its old one any more.
func replacesKind(d diff.Difference) bool {
	return d.Rule.Event == finding.Retyped && !d.Old.Types.Kinds().Has(d.New.Types.Kinds())
}

func amendTypes(n *schema.Node, d diff.Difference) {
	gained := gainedTypes(d)
	switch {
	case gained == 0: // it has only narrowed
		lostKinds := d.Old.Types.Kinds() &^ d.New.Types.Kinds()
		lostNull := schema.Null &^ d.New.Types
		dropKinds(n, lostKinds|lostNull)
	case replacesKind(d):
		dropKinds(n, d.Old.Types.Kinds())
	}
	if d.Rule.Event != finding.Fraction {
		takeKinds(n, d.New, gained)
	}
	n.Types = (n.Types | gained).Normal()
	if n.Types.Has(schema.Number) {
		n.Width = schema.Int32 // only integers have a width
	}
	editShapes(n, func(shapes variantShapes) {
		for variant, shape := range shapes {
			kept := shape.Types & n.Types.WithIntegers()
			seen := d.New.Support().Variants[variant].Types & gained
			shape.Types = (kept | seen).Normal()
			if shape.Types == 0 {
				shape.Types = n.Types
			}
			shapes[variant] = shape
		}
	})
}

// dropKinds makes n forget some types, and all that it knew of such values.
func dropKinds(n *schema.Node, kinds schema.Types) {
	takeKinds(n, &schema.Node{}, kinds)
	n.Types &^= kinds.WithIntegers()
}

// takeKinds gives n all that another node says of values of some types.
func takeKinds(n, from *schema.Node, kinds schema.Types) {
	from = from.Clone()
	support := n.Support()
	if kinds.Has(schema.String) {
		n.Format = from.Format
		n.Enum = from.Enum
		n.EmptyString = from.EmptyString
		n.Masked = from.Masked
		n.Embedded = from.Embedded
		support.OneValue = from.Support().OneValue
	}
	if kinds.Has(schema.Array) {
		n.Elem = from.Elem
		n.EmptyArray = from.EmptyArray
	}
	if kinds.Has(schema.Object) {
		n.Fields = from.Fields
		n.Values = from.Values
		n.SelfKeyed = from.SelfKeyed
		support.Tests = from.Support().Tests
		support.Several = from.Support().Several
		support.Union = from.Support().Union
		support.Gone = nil
	}
	if kinds.Has(schema.Integer | schema.Number) {
		n.Width = from.Width
	}
	n.SetSupport(support)
}

// variantShapes has a value's shape in each variant of the union around it that has the value.
type variantShapes = map[string]schema.VariantShape

// editShapes changes a node's shapes, if there is a union around it.
func editShapes(n *schema.Node, edit func(variantShapes)) {
	if support := n.Support(); support.Variants != nil {
		support.Variants = maps.Clone(support.Variants)
		edit(support.Variants)
		n.SetSupport(support)
	}
}

// allowAbsence makes a key optional, also in each variant in which the new side lacks it at times.
func allowAbsence(n, newRoot *schema.Node, path schema.Path) {
	n.MarkMissing()
	var union schema.UnionScope
	for depth := range path {
		if above := newRoot.At(path[:depth]); above != nil {
			union = union.Below(above, path[:depth].Depth())
		}
	}
	newShapes := newRoot.At(path).Support().Variants
	editShapes(n, func(shapes variantShapes) {
		for _, variant := range union.Variants {
			was, wasThere := shapes[variant]
			is, isThere := newShapes[variant]
			if wasThere && (!isThere || is.Optional) {
				was.Optional = true
				shapes[variant] = was
			}
		}
	})
}

// amendVariant changes a value's shape in one variant. The merged shape has allowed it all along.
func amendVariant(n *schema.Node, d diff.Difference) {
	editShapes(n, func(shapes variantShapes) {
		shape := shapes[d.Variant.Word]
		switch {
		case d.IsRemoval():
			delete(shapes, d.Variant.Word)
			return
		case d.Fact == diff.Optional:
			shape.Optional = true
		case replacesKind(d):
			shape.Types = shape.Types&schema.Null | gainedTypes(d)
		default:
			shape.Types = (shape.Types | gainedTypes(d)).Normal()
		}
		shapes[d.Variant.Word] = shape
	})
}

// learnVariants says which of a union's known values its new variants always have, so that those are watched too.
func learnVariants(union, observed *schema.Node, variants []string) {
	union.Walk(func(path schema.Path, n *schema.Node) {
		if len(path) == 0 {
			return
		}
		editShapes(n, func(shapes variantShapes) {
			for _, variant := range variants {
				is, isThere := observed.At(path).Support().Variants[variant]
				if isThere && !is.Optional && n.Types.Covers(is.Types) {
					shapes[variant] = is
				}
			}
		})
	})
}
