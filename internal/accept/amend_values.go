package accept

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// amendTree gives an inferred tree the one fact of a verdict.
func amendTree(root *schema.Node, v diff.Difference, how manner) {
	n := root.At(v.Path)
	if last := len(v.Path) - 1; last >= 0 && v.Within == nil && (v.Old == nil || v.New == nil) {
		if parent := root.At(v.Path[:last]); parent != nil {
			amendMember(parent, v.Path[last], v, how)
		}
		return
	}
	switch {
	case n == nil:
	case v.Within != nil:
		amendVariant(n, v)
	case v.Aspect == diff.AspectTypes:
		amendTypes(n, v)
	case v.Aspect == diff.AspectEmptied:
		for name, field := range n.Fields {
			if !field.Optional {
				allowAbsence(field, v.NewContract.Root, v.Path.With(schema.Field(name)))
			}
		}
	case v.Aspect == diff.AspectOptional && v.New.Optional:
		allowAbsence(n, v.NewContract.Root, v.Path)
	case v.Aspect == diff.AspectEnum:
		n.Enum = unionOf(n.Enum, v.New.Words())
	case v.Aspect == diff.AspectNewVariant:
		n.Enum = unionOf(n.Enum, v.New.Words())
		above := v.Path[:len(v.Path)-1]
		learnVariants(root.At(above), v.NewContract.Root.At(above), diff.Without(n.Enum, v.Old.Enum))
	case v.Aspect == diff.AspectUnobserved:
		dropKinds(n, n.Types.Kinds())
	default:
		takeFact(n, v.New, v.Aspect)
	}
}

// amendMember adds or removes one child.
func amendMember(parent *schema.Node, step schema.Step, v diff.Difference, how manner) {
	support := parent.Support()
	switch n := parent.Child(step); {
	case v.Aspect == diff.AspectAdded:
		parent.SetChild(step, v.New.Clone())
		if slices.Contains(support.Gone, step.Key) {
			parent.Child(step).Optional = true
		}
		support.Gone = diff.Without(support.Gone, []string{step.Key})
	case v.Aspect == diff.AspectNewVariant:
		parent.SetChild(step, v.New.Clone())
		for _, field := range parent.Fields {
			field.Optional = true
		}
		support.Union = schema.LoneKey
	case n == nil:
	case v.Aspect == diff.AspectUnobserved:
		parent.RemoveChild(step)
	case how == apart:
		allowAbsence(n, v.NewContract.Root, v.Path)
	default:
		parent.RemoveChild(step)
		support.Gone = unionOf(append([]string{}, support.Gone...), []string{step.Key})
		if support.Union == step.Key {
			support.Union = ""
		}
	}
	if v.Aspect == diff.AspectRenamed {
		to := schema.Field(v.NewName)
		parent.SetChild(to, v.NewContract.Root.At(v.Path[:len(v.Path)-1]).Child(to).Clone())
		support.Gone = diff.Without(support.Gone, []string{v.NewName})
	}
	if len(support.Gone) == 0 {
		support.Gone = nil
	}
	parent.SetSupport(support)
}

// takeFact gives a node the one fact of another that an aspect names.
func takeFact(n, from *schema.Node, aspect diff.Aspect) {
	switch aspect {
	case diff.AspectOptional:
		n.Optional = from.Optional
		n.MustSend = from.MustSend
	case diff.AspectFormat:
		n.Format = from.Format
		support := n.Support()
		support.OneValue = from.Support().OneValue
		n.SetSupport(support)
	case diff.AspectWidth:
		n.Width = from.Width
	case diff.AspectEmptyString:
		n.EmptyString = from.EmptyString
	case diff.AspectEmptyArray:
		n.EmptyArray = from.EmptyArray
	case diff.AspectMasked:
		n.Masked = from.Masked
	case diff.AspectSelfKeyed:
		n.SelfKeyed = from.SelfKeyed
	case diff.AspectSensitive:
		n.Sensitive = from.Sensitive
	case diff.AspectDeprecated:
		n.Deprecated = from.Deprecated
	case diff.AspectSyntax:
		n.Syntax = from.Syntax
	case diff.AspectMinItems:
		n.MinItems = from.MinItems
	case diff.AspectMaxItems:
		n.MaxItems = from.MaxItems
	case diff.AspectReadOnly:
		n.ReadOnly = from.ReadOnly
	case diff.AspectComputed:
		n.Computed = from.Computed
	case diff.AspectWriteOnly:
		n.WriteOnly = from.WriteOnly
	case diff.AspectCreateOnly:
		n.CreateOnly = from.CreateOnly
	case diff.AspectNamed:
		n.Named = from.Named
	}
}

// gainedTypes are those that a verdict on types is about. One change of types can fall under three rules.
func gainedTypes(v diff.Difference) schema.Types {
	switch v.Rule.ID {
	case rules.BecameNull, rules.NullElement:
		return schema.Null
	case rules.BecameFraction:
		return schema.Number
	}
	return v.New.Types & withIntegers(diff.NewKinds(v))
}

func withIntegers(kinds schema.Types) schema.Types {
	if kinds.Has(schema.Number) {
		return kinds | schema.Integer
	}
	return kinds
}

func amendTypes(n *schema.Node, v diff.Difference) {
	gained := gainedTypes(v)
	switch replaced := v.Rule.ID == rules.TypeChanged && !v.Old.Types.Kinds().Has(v.New.Types.Kinds()); {
	case gained == 0: // it has only narrowed
		dropKinds(n, v.Old.Types.Kinds()&^v.New.Types.Kinds()|schema.Null&^v.New.Types)
	case replaced:
		dropKinds(n, v.Old.Types.Kinds())
	}
	if v.Rule.ID != rules.BecameFraction {
		takeKinds(n, v.New, gained)
	}
	n.Types = (n.Types | gained).Normal()
	if n.Types.Has(schema.Number) {
		n.Width = schema.Int32
	}
	editShapes(n, func(shapes map[string]schema.VariantShape) {
		for variant, shape := range shapes {
			shape.Types = (shape.Types&withIntegers(n.Types) | v.New.Support().Variants[variant].Types&gained).Normal()
			shapes[variant] = shape
			if shape.Types == 0 {
				shapes[variant] = schema.VariantShape{Types: n.Types, Optional: shape.Optional}
			}
		}
	})
}

func dropKinds(n *schema.Node, kinds schema.Types) {
	takeKinds(n, &schema.Node{}, kinds)
	n.Types &^= withIntegers(kinds)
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

// editShapes changes a node's shapes in the variants of the union around it, if there is one.
func editShapes(n *schema.Node, edit func(map[string]schema.VariantShape)) {
	if support := n.Support(); support.Variants != nil {
		support.Variants = maps.Clone(support.Variants)
		edit(support.Variants)
		n.SetSupport(support)
	}
}

// allowAbsence makes a key optional, also in each variant in which the new side lacks it at times.
func allowAbsence(n, newRoot *schema.Node, path schema.Path) {
	n.Optional = true
	var scope schema.UnionScope
	for depth := range path {
		if above := newRoot.At(path[:depth]); above != nil {
			scope = scope.Below(above, path[:depth].Depth())
		}
	}
	editShapes(n, func(shapes map[string]schema.VariantShape) {
		for _, variant := range scope.Variants {
			was, wasThere := shapes[variant]
			if is, isThere := newRoot.At(path).Support().Variants[variant]; wasThere && (!isThere || is.Optional) {
				shapes[variant] = schema.VariantShape{Types: was.Types, Optional: true}
			}
		}
	})
}

// amendVariant changes a value's shape in one variant. The merged shape has allowed it all along.
func amendVariant(n *schema.Node, v diff.Difference) {
	editShapes(n, func(shapes map[string]schema.VariantShape) {
		shape := shapes[v.Variant.Word]
		switch {
		case v.Aspect == diff.AspectRemoved:
			delete(shapes, v.Variant.Word)
			return
		case v.Aspect == diff.AspectOptional:
			shape.Optional = true
		case v.Rule.ID == rules.TypeChanged && !v.Old.Types.Kinds().Has(v.New.Types.Kinds()):
			shape.Types = shape.Types&schema.Null | gainedTypes(v)
		default:
			shape.Types = (shape.Types | gainedTypes(v)).Normal()
		}
		shapes[v.Variant.Word] = shape
	})
}

// learnVariants says which of a union's known values its new variants always have, so that those are watched too.
func learnVariants(union, observed *schema.Node, variants []string) {
	union.Walk(func(path schema.Path, n *schema.Node) {
		editShapes(n, func(shapes map[string]schema.VariantShape) {
			for _, variant := range variants {
				if is, isThere := observed.At(path).Support().Variants[variant]; isThere && len(path) > 0 && !is.Optional && n.Types.Covers(is.Types) {
					shapes[variant] = is
				}
			}
		})
	})
}
