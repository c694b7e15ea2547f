package schema

import (
	"slices"
	"strings"
)

// Withheld stands among an enum's words for any that is the user's.
const Withheld = "(withheld)"

// Conceal takes a user's keys and words out of a settled contract. An object that has no other keys
// becomes a map. In any other they are dropped, since their values have nothing in common.
func (c *Contract) Conceal(isUsers func(word string) bool) {
	if c.Root != nil {
		c.Root.conceal(isUsers, true)
	}
}

func (n *Node) conceal(isUsers func(string) bool, isTop bool) {
	if n.Seen != nil {
		n.Seen.folded = nil // it has the keys that were folded
	}
	n.concealKeys(isUsers, isTop)
	for _, child := range n.unsortedChildren {
		child.conceal(isUsers, false)
	}
	isHidden := func(word string) bool { return word != Withheld && isUsers(word) }
	if slices.ContainsFunc(n.Enum, isHidden) {
		n.Enum = sortedUnion(slices.DeleteFunc(slices.Clone(n.Enum), isHidden), []string{Withheld})
	}
	// Words that are all the user's are no closed set. They still count against one that is known.
	if slices.Equal(n.Enum, []string{Withheld}) {
		n.Enum = nil
	}
}

func (n *Node) concealKeys(isUsers func(string) bool, isTop bool) {
	isHidden := func(word string) bool { return word != Withheld && word != TextKey && isUsers(word) }
	hidden := slices.DeleteFunc(n.FieldNames(), func(key string) bool { return !isHidden(key) })
	// The top of an answer is the API's own, with keys that the provider ignores, unless it is mostly something else.
	if isTop && len(hidden)*2 <= len(n.Fields) {
		hidden = nil
	} else if slices.ContainsFunc(n.Support().Gone, isHidden) {
		n.editSupport(func(s *Support) { s.Gone = sortedUnion(slices.DeleteFunc(slices.Clone(s.Gone), isHidden), nil) })
	}
	key := n.Support().Union
	discriminator := n.Fields[key]
	if discriminator != nil && (slices.Contains(hidden, key) || slices.ContainsFunc(discriminator.Enum, isHidden)) {
		n.adoptUnion("")
	}
	if key == LoneKey && len(hidden) > 0 {
		n.adoptUnion("")
	}
	if len(hidden) > 0 && len(hidden) == len(n.Fields) {
		n.foldFields()
		return
	}
	for _, key := range hidden {
		delete(n.Fields, key)
	}
}

// secretRoutes are the words by which a route says that it serves stored secrets.
var secretRoutes = NewVocabulary(`secret secrets kv`)

// servesSecrets reports whether a contract's route says so, and no provider's schema is there to say better.
func (c *Contract) servesSecrets() bool {
	return len(c.Resources) == 0 && secretRoutes.In(c.ID.Route)
}

// isSecretPayload reports whether an object, in an answer that serves secrets, is what the user stored.
// Vault and Kubernetes both call that "data". So do APIs that wrap every answer, but their objects have ids,
// or objects inside.
func (n *Node) isSecretPayload(path Path) bool {
	if len(path) == 0 || !strings.EqualFold(path[len(path)-1].Key, "data") {
		return false
	}
	if len(path) > 1 && path[len(path)-2] == path[len(path)-1] {
		return true
	}
	for key := range n.Fields {
		if roleOf(key) == ownID {
			return false
		}
	}
	return !n.memberKinds().Has(Object | Array)
}
