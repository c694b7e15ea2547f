package schema

import "slices"

var (
	// listKeys name the list that an answer is about, whatever else it holds.
	listKeys = NewVocabulary(`items results data value values records entries nodes edges`)
	// asideKeys name the lists that come with any answer.
	asideKeys = NewVocabulary(`errors warnings messages links`)
	ownKeys   = NewVocabulary(`id uuid guid arn urn name slug`)
)

// IsEmptyList reports whether the contract is that of a list of which no element has been seen.
// An object that only has an empty list among its fields, such as a server without tags, is not.
func (c *Contract) IsEmptyList() bool {
	root := c.Root
	if root == nil {
		return false
	}
	if len(root.Fields) == 0 {
		// Some APIs leave an empty list out, and answer {}.
		return root.Types.Has(Array|Object) && root.Elem == nil && root.Values == nil
	}
	segments := c.ID.Segments()
	last := segments[len(segments)-1]
	if IsParameter(last) {
		return false
	}
	for key, field := range root.Fields {
		if slices.Equal(Words(key), Words(last)) && (field.Types.Has(Array) || field.Types == Null) {
			return field.Elem == nil
		}
	}
	var hasEmptyList, hasUsualList, hasElement, hasIdentity bool
	root.Walk(func(path Path, n *Node) {
		if slices.ContainsFunc(path, func(step Step) bool { return asideKeys.Ends(step.Key) }) {
			return
		}
		isEmpty := n.Types.Has(Array) && n.Elem == nil
		words := Words(path.Key())
		hasEmptyList = hasEmptyList || isEmpty
		hasUsualList = hasUsualList || isEmpty && len(path) == 1 && len(words) == 1 && listKeys[words[0]]
		hasElement = hasElement || n.Elem != nil || n.Values != nil
		hasIdentity = hasIdentity || len(words) == 1 && ownKeys[words[0]]
	})
	return hasEmptyList && !hasElement && (hasUsualList || !hasIdentity)
}
