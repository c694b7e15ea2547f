package jsonschema

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// reference stands for a schema, and for its subtypes if it has a discriminator.
func (r *Reader) reference(ref, base string) *schema.Node {
	n, target, at := r.withoutSubtypes(ref, base)
	if target == nil || target.Discriminator == nil || len(target.OneOf)+len(target.AnyOf) > 0 || r.Library == nil {
		return n
	}
	return r.define(at.Name+subtypesSuffix, func() *schema.Node { return r.withSubtypes(n, target.Discriminator, at) })
}

// withoutSubtypes refers to a schema without its subtypes, as one that extends it does.
func (r *Reader) withoutSubtypes(ref, base string) (*schema.Node, *Schema, Place) {
	target, at, err := r.lookup(ref, base)
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return &schema.Node{}, nil, at
	}
	if target == nil {
		r.otherPackages[at.Name] = true
		return &schema.Node{}, nil, at
	}
	return r.define(at.Name, func() *schema.Node {
		n := r.Node(target, at)
		if len(target.AllOf) == 1 && target.wrapped() == target.AllOf[0] {
			n.Ref = strings.TrimSuffix(n.Ref, subtypesSuffix) // a subtype that adds nothing
		}
		return n
	}), target, at
}

// NotCompared notes a part of the document that drift does not read.
func (r *Reader) NotCompared(part string) { r.unread[part] = true }

// define returns a reference to name, which builder works out when it is first needed.
func (r *Reader) define(name string, builder func() *schema.Node) *schema.Node {
	const longestName = 120
	if len(name) > longestName {
		// Combinations of combinations would repeat their whole history.
		name = fmt.Sprintf("combined-%.8x", sha256.Sum256([]byte(name)))
	}
	if _, known := r.pending[name]; !known {
		r.pending[name] = builder
	}
	n := &schema.Node{}
	n.Ref = name
	return n
}

// build works a definition out, once. Where it is made of itself, that part is left unknown.
func (r *Reader) build(name string) {
	builder := r.pending[name]
	if builder == nil {
		return
	}
	r.pending[name] = nil
	if r.depth > schema.MaxDepth || len(r.pending) > schema.MaxPaths {
		r.err = cmp.Or(r.err, errTooManyCombinations)
		return
	}
	r.depth++
	definition := builder()
	r.set.Definitions[name] = definition
	r.build(definition.Ref)
	r.depth--
}

// Finish works out the definitions that the set's contracts reach, and those
// in keep, and drops the rest.
func (r *Reader) Finish(keep ...*schema.Node) error {
	for _, c := range r.set.Sorted() {
		keep = append(keep, c.Root)
	}
	reached := map[string]bool{}
	for i := 0; i < len(keep) && r.err == nil; i++ {
		keep[i].Walk(func(_ schema.Path, n *schema.Node) {
			if n.Ref != "" && !reached[n.Ref] {
				reached[n.Ref] = true
				r.build(n.Ref)
				keep = append(keep, r.set.Definitions[n.Ref])
			}
		})
	}
	maps.DeleteFunc(r.set.Definitions, func(name string, _ *schema.Node) bool { return !reached[name] })
	if names := slices.Sorted(maps.Keys(r.otherPackages)); len(names) > 0 {
		note := fmt.Sprintf("the types of other packages are not inspected (%d, such as %s)", len(names), names[0])
		r.set.Notes = append(r.set.Notes, note)
	}
	if parts := slices.Sorted(maps.Keys(r.unread)); len(parts) > 0 {
		r.set.Notes = append(r.set.Notes, "these parts of the description are not compared: "+strings.Join(parts, ", "))
	}
	return r.err
}

var errTooManyCombinations error = schema.LimitError(fmt.Sprintf(
	"its schemas combine past the limit of %d levels or %d definitions", schema.MaxDepth, schema.MaxPaths))

// MostHops is how many references in a row are followed. A longer chain is taken for a circle.
const MostHops = 20

// ErrNoTarget is for a Lookup to wrap.
var ErrNoTarget = errors.New("points to nothing in the document; correct it, or get the document again")
