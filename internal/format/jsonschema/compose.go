package jsonschema

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// mostMergedLevels is how many levels deep two schemas for one property are combined.
// Recursive alternatives would otherwise yield a definition for every subset.
const mostMergedLevels = 3

// mostMerges is how many combinations are worked out before only the first
// level is. They are reached breadth first, so the deepest are left out.
const mostMerges = 20_000

const subtypesSuffix = "/subtypes"

// operator says how the parts of a combination go together.
type operator bool

const (
	// union allows what any part does, as oneOf and anyOf do.
	union operator = true
	// intersection allows what all parts do, as allOf does.
	intersection operator = false
)

// part is one operand of a combination, with its references followed.
type part struct {
	*schema.Node
	// name is unique to the part, for naming what is shared from it.
	name string
}

// version is what one part says of a child of the combination.
type version struct {
	*schema.Node
	parent string
	step   schema.Step
}

func (v version) name() string { return v.parent + "/" + schema.Path{v.step}.String() }

func (v version) origin() string { return cmp.Or(v.Origin, v.parent) }

func isLeaf(n *schema.Node) bool { return len(n.Fields) == 0 && n.Elem == nil && n.Values == nil }

// compose works out a schema's allOf, oneOf and anyOf, with its own keywords.
func (r *Reader) compose(s *Schema, at Place) *schema.Node {
	all := []part{{Node: r.plain(s, at), name: at.Name}}
	required := slices.Clone(s.Required)
	if s.Ref != "" {
		all = append(all, r.parent(r.reference(s.Ref, at.Base), at.Name))
	}
	for i, each := range s.AllOf {
		place := at.below("allOf/" + strconv.Itoa(i))
		all = append(all, r.parent(r.Node(each, place), place.Name))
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
			all = append(all, part{Node: r.combine(parts, union, 0), name: name.Name})
		}
	}
	whole := r.combine(all, intersection, 0)
	for _, name := range required {
		if field := whole.Fields[name]; field != nil && s.Properties[name] == nil {
			field.Optional = false
		}
	}
	return whole
}

// parent is a part that is extended, which brings none of its other subtypes along.
func (r *Reader) parent(n *schema.Node, name string) part {
	n.Ref = strings.TrimSuffix(n.Ref, subtypesSuffix)
	return r.part(n, name)
}

// withSubtypes adds to a base the fields that only its subtypes describe.
func (r *Reader) withSubtypes(base *schema.Node, discriminator *Discriminator, at Place) *schema.Node {
	own := r.part(base, at.Name)
	if !own.Types.Has(schema.Object) || own.Types.IsAny() {
		return base
	}
	extra := map[string][]version{}
	for _, ref := range r.Library.Subtypes(at.Name, discriminator, at.Base) {
		n, _, place := r.withoutSubtypes(ref, at.Base)
		subtype := r.part(n, place.Name)
		for name, field := range subtype.Fields {
			inherited := own.Fields[name]
			refines := inherited != nil && isVague(inherited) && !isVague(field)
			if inherited == nil || refines {
				extra[name] = append(extra[name], version{Node: field, parent: subtype.name, step: schema.Field(name)})
			}
		}
	}
	whole := r.combine([]part{own}, intersection, 0)
	for name, versions := range extra {
		field := r.mergeChild(versions, union, 0)
		field.Optional = own.Fields[name] == nil || own.Fields[name].Optional
		whole.SetChild(schema.Field(name), field)
	}
	return whole
}

// isVague reports whether a field is left for subtypes to describe.
func isVague(n *schema.Node) bool { return n.Ref == "" && isLeaf(n) && n.Types.Has(schema.Object) }

func (r *Reader) part(n *schema.Node, name string) part {
	r.build(n.Ref)
	return part{Node: r.set.Resolve(n), name: cmp.Or(n.Ref, name)}
}

// combine returns a fresh node. Its children are fresh too, and refer to what they share with the parts.
func (r *Reader) combine(parts []part, op operator, level int) *schema.Node {
	whole := &schema.Node{}
	if op == union && slices.ContainsFunc(parts, func(p part) bool { return p.Types == 0 || p.Types.IsAny() }) {
		whole.Types = schema.Any
		return whole
	}
	children := map[schema.Step][]version{}
	objects := 0
	unknown := false
	for _, p := range parts {
		unknown = unknown || p.Types == 0
		if p.Types == 0 || p.Types.IsAny() {
			continue
		}
		combineFacts(whole, p.Node, op)
		if p.Types.Has(schema.Object) {
			objects++
		}
		for step, child := range p.Children {
			children[step] = append(children[step], version{Node: child, parent: p.name, step: step})
		}
	}
	if whole.Types == 0 && !unknown {
		whole.Types = schema.Any
	}
	for step, versions := range children {
		child := r.mergeChild(versions, op, level)
		if step.Kind == schema.FieldStep {
			child.Optional = isOptional(versions, op, objects)
		}
		whole.SetChild(step, child)
	}
	return whole
}

// isOptional decides for one field of a combination, of whose parts some number are objects.
func isOptional(versions []version, op operator, objects int) bool {
	required := 0
	for _, version := range versions {
		if !version.Optional {
			required++
		}
	}
	someLackIt := op == union && required < objects
	return required == 0 || someLackIt
}

// combineFacts adds one part's types, enum, format and bounds to a combination.
func combineFacts(whole, n *schema.Node, op operator) {
	first := whole.Types&^schema.Null == 0
	switch {
	case n.Types == schema.Null:
	case first:
		whole.Enum = n.Enum
		whole.MinItems = n.MinItems
		whole.MaxItems = n.MaxItems
	case op == union && whole.Enum != nil && n.Enum != nil:
		whole.Enum = collect.SortedUnion(whole.Enum, n.Enum)
	case op == union:
		whole.Enum = nil
	case n.Enum != nil:
		whole.Enum = n.Enum
	}
	// A nullable part of allOf is read as its author meant it, not as the draft says.
	common := whole.Types & n.Types &^ schema.Null
	if op == union || common == 0 {
		whole.Types = (whole.Types | n.Types).Normal()
	} else {
		whole.Types = common | (whole.Types|n.Types)&schema.Null
	}
	switch {
	case whole.Format == "" || op == intersection && n.Format.Specific():
		whole.Format = n.Format
	case op == union && n.Format != "" && n.Format != whole.Format:
		whole.Format = schema.Text
	}
	whole.Width = max(whole.Width, n.Width)
	if op == intersection {
		whole.Constraints = cmp.Or(whole.Constraints, n.Constraints)
	}
}

// mergeChild makes one child of the versions that the parts give of it.
func (r *Reader) mergeChild(versions []version, op operator, level int) *schema.Node {
	child := r.merge(distinct(versions), op, level)
	child.Origin = versions[0].origin()
	for _, v := range versions {
		child.Partial = child.Partial || v.Partial
		if v.origin() != child.Origin {
			child.Origin = schema.SeveralOrigins
		}
	}
	return child
}

// distinct drops the versions that refer to the same type as an earlier one.
func distinct(versions []version) []version {
	type use struct {
		ref   string
		types schema.Types
	}
	var kept []version
	seen := map[use]bool{}
	for _, v := range versions {
		key := use{ref: v.Ref, types: v.Types}
		if v.Ref == "" || !seen[key] {
			seen[key] = true
			kept = append(kept, v)
		}
	}
	return kept
}

// merge combines leaves at once. Anything deeper becomes a definition, to be worked out if it is ever reached.
func (r *Reader) merge(versions []version, op operator, level int) *schema.Node {
	if len(versions) == 1 {
		shared := *versions[0].Node
		if isLeaf(&shared) {
			return &shared
		}
		return r.define(versions[0].name(), func() *schema.Node { return &shared })
	}
	parts := make([]part, len(versions))
	if !slices.ContainsFunc(versions, func(v version) bool { return v.Ref != "" || !isLeaf(v.Node) }) {
		for i, v := range versions {
			parts[i].Node = v.Node
		}
		return r.combine(parts, op, level+1)
	}
	if level >= mostMergedLevels {
		return r.tooDeep()
	}
	// The same operands give the same definition, wherever they meet.
	digest := sha256.New()
	fmt.Fprintln(digest, op, level)
	for _, v := range versions {
		fmt.Fprintln(digest, cmp.Or(v.Ref, v.name()), uint8(v.Types))
	}
	return r.define(fmt.Sprintf("combined-%.8x", digest.Sum(nil)), func() *schema.Node {
		r.merges++
		if r.merges > mostMerges && level > 0 {
			return r.tooDeep()
		}
		for i, v := range versions {
			parts[i] = r.part(v.Node, v.name())
		}
		return r.combine(parts, op, level+1)
	})
}

func (r *Reader) tooDeep() *schema.Node {
	r.NotCompared("the deeper levels of alternatives that disagree")
	return &schema.Node{}
}
