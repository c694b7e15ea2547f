package snapshot

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// leastFolded is the smallest subtree that is written once and then referred
// to. Terraform has no recursive types, so providers unroll them: AWS's WAF
// rules alone would take tens of megabytes.
const leastFolded = 40

// repeats finds the subtrees of a contract that have equal children.
type repeats struct {
	// shapes numbers the large nodes, so that equal children give equal numbers.
	shapes map[*schema.Node]int
	first  map[int]schema.Path
}

func newRepeats(root *schema.Node, wanted bool) repeats {
	r := repeats{map[*schema.Node]int{}, map[int]schema.Path{}}
	type member struct {
		rest, shape int
		step        schema.Step
		facts       schema.Facts
	}
	numbers := map[member]int{}
	var measure func(*schema.Node) (shape, size int)
	measure = func(n *schema.Node) (shape, size int) {
		for step, child := range n.Children {
			childShape, childSize := measure(child)
			key := member{shape, childShape, step, child.Facts}
			if numbers[key] == 0 {
				numbers[key] = len(numbers) + 1
			}
			shape, size = numbers[key], size+childSize+1
		}
		if size >= leastFolded {
			r.shapes[n] = shape
		}
		return shape, size
	}
	if wanted {
		measure(root)
	}
	return r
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
func unfold(root *schema.Node, lines map[string]line) error {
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
		n.Fields, n.Values, n.Elem = original.Fields, original.Values, original.Elem
	}
	return nil
}
