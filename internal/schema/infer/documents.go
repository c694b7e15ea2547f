package infer

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// A document is an object that the API only carries, such as a JSON Schema or free-form metadata. Its author chose
// its keys and types, at every depth. Unlike a map's, its members need not be alike, so it is not folded into one node.

// IsSchemaDocument reports whether an object is a JSON Schema. Most say so, and the others describe an object.
func IsSchemaDocument(n *schema.Node) bool {
	if n.Fields["$schema"] != nil {
		return true
	}
	kind := n.Fields["type"]
	return kind != nil && n.Fields["properties"] != nil && slices.Contains(kind.AllWords(), "object")
}

// IsFreeForm takes the object at a path as two sides saw it, and reports whether its author picks its keys at will.
func IsFreeForm(before, after *schema.Node, path schema.Path) bool {
	if !path.EndsInField() {
		return false
	}
	if hintsAtMap(path.Key()) && (hasLooseKeys(before) || hasLooseKeys(after)) {
		return true
	}
	// Without such a name, no key at all may be common to the sides, nor to the objects of the new side.
	for key, field := range after.Fields {
		if !field.Optional || before.Fields[key] != nil {
			return false
		}
	}
	return len(after.Fields) > 1 && after.Support().Union == ""
}

// HasMixedMembers reports whether an object's members are of several kinds, as those of a map never are.
func HasMixedMembers(n *schema.Node) bool { return memberKinds(n).IsMixed() }

// hasLooseKeys reports whether most of an object's keys come and go. One that always has an id or a name,
// as the metadata of Kubernetes has, is the API's own record.
func hasLooseKeys(n *schema.Node) bool {
	optional := 0
	for key, field := range n.Fields {
		if field.Optional {
			optional++
		} else if naming.RoleOf(key) >= naming.OwnName {
			return false
		}
	}
	return optional > 1 && optional*2 > len(n.Fields)
}
