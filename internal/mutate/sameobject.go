package mutate

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
)

// PutInSameObject is PutIn for the answer of another endpoint, which may hold the same object at another path:
// what GET /servers has at $.servers[*], POST /servers has at $.server.
func PutInSameObject(a Answer, event finding.Event, c finding.Change) Edit {
	if c.OldContract == nil || event == finding.Appeared {
		return Edit{}
	}
	// The innermost object on the path is the best evidence, unless it is too small to be told from others.
	for depth := len(c.Path) - 1; depth >= 0; depth-- {
		known := nodeAt(c, c.Path[:depth])
		var splices []edit.Splice
		a.Parsed.Root.Walk(func(v *edit.Value) {
			if known == nil || !isSameObject(v, known, c.Path[:depth]) {
				return
			}
			for _, changed := range valuesAt(v, c.Path[depth:]) {
				splices = append(splices, putInValue(a, changed, event, c).Splices...)
			}
		})
		if len(splices) > 0 {
			return spliced(splices...)
		}
	}
	return Edit{}
}

// nodeAt returns the old shape at a path, or nil.
func nodeAt(c finding.Change, path schema.Path) *schema.Node {
	if c.Model == nil {
		return c.OldContract.Root.At(path)
	}
	n := c.Model.Resolve(c.OldContract.Root)
	for _, step := range path {
		if n == nil {
			return nil
		}
		n = c.Model.Resolve(n.Child(step))
	}
	return n
}

// isSameObject reports whether nearly all of an object's keys are those of a shape. Small objects are much alike, so
// one with few must also lie under the same key, or be a whole answer.
func isSameObject(v *edit.Value, known *schema.Node, at schema.Path) bool {
	const plenty = 4
	shared := 0
	for _, member := range v.Children {
		if known.Fields[member.Key] != nil {
			shared++
		}
	}
	if v.Type != schema.Object || shared == 0 || 5*shared < 4*len(v.Children) {
		return false
	}
	return shared >= plenty || v.Parent == nil || len(at) == 0 || strings.HasPrefix(lastKey(at), v.Key) && v.Key != ""
}

func lastKey(path schema.Path) string {
	for _, step := range slices.Backward(path) {
		if step.Kind == schema.FieldStep {
			return step.Key
		}
	}
	return ""
}

func valuesAt(v *edit.Value, path schema.Path) []*edit.Value {
	if len(path) == 0 {
		return []*edit.Value{v}
	}
	var found []*edit.Value
	for _, child := range v.Children {
		if path[0].Kind != schema.FieldStep || child.Key == path[0].Key {
			found = append(found, valuesAt(child, path[1:])...)
		}
	}
	return found
}
