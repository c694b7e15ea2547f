package jsonschema

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/drift/drift/internal/schema"
)

// maxBlend is how many levels deep two schemas for one property are combined.
// Recursive alternatives would otherwise yield a definition for every subset.
const maxBlend = 3

// part is one operand of a combination, with its references followed.
type part struct {
	*schema.Node
	// name is unique to the part, for naming what is shared from it.
	name string
}

// compose works out a schema's allOf, oneOf and anyOf, with its own keywords.
func (r *Reader) compose(s *Schema, at Place) *schema.Node {
	all := []part{{r.plain(s, at), at.Name}}
	required := slices.Clone(s.Required)
	if s.Ref != "" {
		all = append(all, r.part(r.reference(s.Ref, at.Base), at.Name))
	}
	for i, each := range s.AllOf {
		place := at.below("allOf/" + strconv.Itoa(i))
		all = append(all, r.part(r.Node(each, place), place.Name))
		if each != nil {
			required = append(required, each.Required...)
		}
	}
	for i, alternatives := range [][]*Schema{s.OneOf, s.AnyOf} {
		var parts []part
		name := at.below([]string{"oneOf", "anyOf"}[i])
		for j, each := range alternatives {
			place := name.below(strconv.Itoa(j))
			parts = append(parts, r.part(r.Node(each, place), place.Name))
		}
		if len(parts) > 0 {
			all = append(all, part{r.combine(parts, name.Name, true, 0), name.Name})
		}
	}
	whole := r.combine(all, at.Name+"/allOf", false, 0)
	for _, name := range required {
		if field := whole.Fields[name]; field != nil && s.Properties[name] == nil {
			field.Optional = false
		}
	}
	return whole
}

func (r *Reader) part(n *schema.Node, name string) part {
	r.force(n.Ref)
	return part{r.set.Resolve(n), cmp.Or(n.Ref, name)}
}

// combine returns a fresh node that allows what either part does, or else
// what all of them do. Its children are fresh too, and refer to what they share.
func (r *Reader) combine(parts []part, name string, either bool, level int) *schema.Node {
	whole := &schema.Node{}
	if either && slices.ContainsFunc(parts, func(p part) bool { return p.Types == 0 || p.Types.IsAny() }) {
		whole.Types = schema.Any
		return whole
	}
	children := map[schema.Step][]part{}
	objects, unknown := 0, false
	for _, p := range parts {
		if unknown = unknown || p.Types == 0; p.Types == 0 || p.Types.IsAny() {
			continue
		}
		combineFacts(whole, p.Node, either)
		if p.Types.Has(schema.Object) {
			objects++
		}
		for step, child := range p.Children {
			children[step] = append(children[step], part{child, p.name + "/" + schema.Path{step}.String()})
		}
	}
	if whole.Types == 0 && !unknown {
		whole.Types = schema.Any
	}
	for step, versions := range children {
		child := r.blend(versions, name+"/"+schema.Path{step}.String(), either, level)
		if step.Kind == schema.FieldStep {
			child.Optional = isOptional(versions, either, objects)
		}
		whole.SetChild(step, child)
	}
	return whole
}

func isOptional(versions []part, either bool, objects int) bool {
	required := 0
	for _, version := range versions {
		if !version.Optional {
			required++
		}
	}
	return required == 0 || either && required < objects
}

func combineFacts(whole, n *schema.Node, either bool) {
	first := whole.Types&^schema.Null == 0
	switch {
	case n.Types == schema.Null:
	case first:
		whole.Enum, whole.MinItems, whole.MaxItems = n.Enum, n.MinItems, n.MaxItems
	case either && whole.Enum != nil && n.Enum != nil:
		whole.Enum = slices.Compact(slices.Sorted(slices.Values(slices.Concat(whole.Enum, n.Enum))))
	case either:
		whole.Enum = nil
	case n.Enum != nil:
		whole.Enum = n.Enum
	}
	// A nullable part of allOf is read as its author meant it, not as the draft says.
	if common := whole.Types & n.Types &^ schema.Null; either || common == 0 {
		whole.Types = (whole.Types | n.Types).Normal()
	} else {
		whole.Types = common | (whole.Types|n.Types)&schema.Null
	}
	switch {
	case whole.Format == "" || !either && n.Format.Specific():
		whole.Format = n.Format
	case either && n.Format != "" && n.Format != whole.Format:
		whole.Format = schema.Text
	}
	whole.Width = max(whole.Width, n.Width)
}

// blend makes one child of the versions that the parts give of it.
func (r *Reader) blend(versions []part, name string, either bool, level int) *schema.Node {
	first := versions[0]
	differs := func(p part) bool { return first.Ref == "" || p.Ref != first.Ref || p.Types != first.Types }
	if slices.ContainsFunc(versions[1:], differs) {
		if level >= maxBlend {
			return &schema.Node{}
		}
		return r.define(name+"/blend", func() *schema.Node {
			parts := make([]part, len(versions))
			for i, version := range versions {
				parts[i] = r.part(version.Node, version.name)
			}
			return r.combine(parts, name, either, level+1)
		})
	}
	shared := *first.Node
	if len(shared.Fields) == 0 && shared.Elem == nil && shared.Values == nil {
		return &shared
	}
	return r.define(first.name, func() *schema.Node { return &shared })
}
