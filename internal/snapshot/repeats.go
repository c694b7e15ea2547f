package snapshot

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// leastFolded is the smallest subtree that is written once and then referred
// to. Terraform has no recursive types, so providers unroll them: AWS's WAF
// rules alone would take tens of megabytes.
const leastFolded = 40

// repeats finds the subtrees of a contract that have equal children. The zero value finds none.
type repeats struct {
	// shapes has a digest of the children of each large node.
	shapes map[*schema.Node]uint64
	// first has the path at which each digest was written.
	first map[uint64]schema.Path
}

func repeatsIn(root *schema.Node) repeats {
	r := repeats{shapes: map[*schema.Node]uint64{}, first: map[uint64]schema.Path{}}
	r.measure(root, maphash.MakeSeed())
	return r
}

// measure sums the digests of n's children, so that it need not sort them.
func (r repeats) measure(n *schema.Node, seed maphash.Seed) (shape uint64, size int) {
	type member struct {
		step  schema.Step
		facts schema.Facts
		shape uint64
	}
	add := func(step schema.Step, child *schema.Node) {
		if child != nil {
			childShape, childSize := r.measure(child, seed)
			shape += maphash.Comparable(seed, member{step: step, facts: child.Facts, shape: childShape})
			size += childSize + 1
		}
	}
	for name, field := range n.Fields {
		add(schema.Field(name), field)
	}
	add(schema.AnyValue, n.Values)
	add(schema.AnyElem, n.Elem)
	if size >= leastFolded {
		r.shapes[n] = shape
	}
	return shape, size
}

// earlier returns where n's children have been written already, or nil.
func (r repeats) earlier(path schema.Path, n *schema.Node) schema.Path {
	shape, large := r.shapes[n]
	first := r.first[shape]
	if large && first == nil {
		r.first[shape] = slices.Clone(path)
	}
	return first
}

// unfold gives each line with a SameAs the children of that path.
func unfold(root *schema.Node, lines tree) error {
	shared := map[*schema.Node]*schema.Node{}
	for text, l := range lines {
		if l.SameAs == nil {
			continue
		}
		path, _ := schema.ParsePath(text) // buildTree has parsed it
		// Only a path that was finished earlier cannot lead back here.
		order := slices.CompareFunc(l.SameAs, path, schema.Step.Compare)
		if root.At(l.SameAs) == nil || order >= 0 || path.HasPrefix(l.SameAs) {
			return fmt.Errorf("%s is the same as %s, which does not come before it", path, l.SameAs)
		}
		shared[root.At(path)] = root.At(l.SameAs)
	}
	for n, original := range shared {
		n.Fields = original.Fields
		n.Values = original.Values
		n.Elem = original.Elem
	}
	return nil
}
