package infer

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// This file judges what an answer is about: one thing, or a list.

var (
	// listKeys name the list that an answer is about, whatever else it holds.
	listKeys = naming.NewWordList(`items results data value values records entries nodes edges`)
	// asideKeys name the lists that come with any answer.
	asideKeys = naming.NewWordList(`errors warnings messages links`)
	// ownKeys show that an answer describes a thing, whose lists are only parts of it.
	ownKeys = naming.NewWordList(`id uuid guid arn urn name slug`)
)

// IsSingle reports whether a tree is one thing with an id or name, in an envelope or not. root may be nil.
func IsSingle(root *schema.Node) bool {
	const mostEnvelopeKeys = 2 // as in {"server": {…}, "meta": {…}}
	if root == nil {
		return false
	}
	if IsIdentified(root) {
		return true
	}
	if len(root.Fields) > mostEnvelopeKeys {
		return false
	}
	for _, field := range root.Fields {
		if IsIdentified(field) {
			return true
		}
	}
	return false
}

// IsIdentified reports whether an object has an id of its own, or a name and more.
func IsIdentified(n *schema.Node) bool {
	for key := range n.Fields {
		role := naming.RoleOf(key)
		if role == naming.OwnID || role == naming.OwnName && len(n.Fields) > 1 {
			return true
		}
	}
	return false
}

// IsEmptyList reports whether the contract is that of a list of which no element has been seen.
// An object that only has an empty list among its fields, such as a server without tags, is not.
func IsEmptyList(c *schema.Contract) bool {
	root := c.Root
	if root == nil {
		return false
	}
	if len(root.Fields) == 0 {
		// Some APIs leave an empty list out, and answer {}.
		return root.Types.Has(schema.Array|schema.Object) && root.Elem == nil && root.Values == nil
	}
	segments := c.ID.Segments()
	last := segments[len(segments)-1]
	if schema.IsParameter(last) {
		return false
	}
	// GET /servers most plainly lists them under "servers".
	for key, field := range root.Fields {
		mayBeList := field.Types.Has(schema.Array) || field.Types == schema.Null
		if mayBeList && slices.Equal(naming.Words(key), naming.Words(last)) {
			return field.Elem == nil
		}
	}
	return holdsOnlyEmptyLists(root)
}

// holdsOnlyEmptyLists reports whether a tree has lists, all of them empty, and describes no thing apart from them.
func holdsOnlyEmptyLists(root *schema.Node) bool {
	isAside := func(step schema.Step) bool { return asideKeys.Ends(step.Key) }
	var hasEmptyList, hasUsualList, hasElement, hasIdentity bool
	root.Walk(func(path schema.Path, n *schema.Node) {
		if slices.ContainsFunc(path, isAside) {
			return
		}
		isEmptyList := n.Types.Has(schema.Array) && n.Elem == nil
		words := naming.Words(path.Key())
		isOneWord := len(words) == 1
		hasEmptyList = hasEmptyList || isEmptyList
		hasUsualList = hasUsualList || isEmptyList && len(path) == 1 && isOneWord && listKeys[words[0]]
		hasElement = hasElement || n.Elem != nil || n.Values != nil
		hasIdentity = hasIdentity || isOneWord && ownKeys[words[0]]
	})
	return hasEmptyList && !hasElement && (hasUsualList || !hasIdentity)
}
