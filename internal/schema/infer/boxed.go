package infer

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// unbox puts a boxed node in the place of its parent wherever the other side has a dynamic value, unless
// that value looks like the parent. Only the other side can tell a box from a real object of the same shape.
func unbox(c, other *schema.Contract) {
	for _, inner := range c.Boxed {
		path := inner[:len(inner)-1]
		isHere := func(dynamic schema.Path) bool { return slices.Equal(dynamic, path) }
		if !slices.ContainsFunc(other.Dynamic, isHere) {
			continue
		}
		box := c.Root.At(path)
		content := c.Root.At(inner)
		value := other.Root.At(path)
		if content == nil || value == nil || looksLikeBox(value, box) {
			continue
		}
		content.Types |= box.Types & schema.Null
		content.Optional = box.Optional
		*box = *content
	}
}

func looksLikeBox(value, box *schema.Node) bool {
	if box.IsMap() {
		return value.Types.Kinds() != box.Values.Types.Kinds()
	}
	return slices.Equal(value.FieldNames(), box.FieldNames())
}
