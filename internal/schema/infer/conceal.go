package infer

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
)

// Withheld stands among an enum's words for any that is the user's.
const Withheld = "(withheld)"

// Conceal takes a user's keys and words out of a finished contract. An object that has no other keys
// becomes a map. In any other they are dropped, since their values have nothing in common.
func Conceal(c *schema.Contract, isUsers func(word string) bool) {
	if c.Root == nil {
		return
	}
	concealer := concealer{root: c.Root, isUsers: isUsers}
	concealer.conceal(c.Root)
}

type concealer struct {
	root    *schema.Node
	isUsers func(word string) bool
}

func (c concealer) hidesWord(word string) bool { return word != Withheld && c.isUsers(word) }
func (c concealer) hidesKey(key string) bool   { return key != schema.TextKey && c.hidesWord(key) }

func (c concealer) conceal(n *schema.Node) {
	if n.Seen != nil {
		n.Seen.Unfolded = nil // it has the keys that were folded
	}
	c.concealKeys(n)
	for _, child := range n.UnsortedChildren {
		c.conceal(child)
	}
	if slices.ContainsFunc(n.Enum, c.hidesWord) {
		n.Enum = collect.SortedUnion(without(n.Enum, c.hidesWord), []string{Withheld})
	}
	// Words that are all the user's are no closed set. They still count against one that is known.
	if slices.Equal(n.Enum, []string{Withheld}) {
		n.Enum = nil
	}
}

func (c concealer) concealKeys(n *schema.Node) {
	hidden := slices.DeleteFunc(n.FieldNames(), func(key string) bool { return !c.hidesKey(key) })
	// The top of an answer has keys that the provider does not know either. They are the API's, unless most are such.
	isAPIsOwn := n == c.root && len(hidden)*2 <= len(n.Fields)
	if isAPIsOwn {
		hidden = nil
	} else if slices.ContainsFunc(n.Support().Gone, c.hidesKey) {
		n.EditSupport(func(s *schema.Support) { s.Gone = without(s.Gone, c.hidesKey) })
	}
	if c.variantsReveal(n, hidden) {
		n.SetDiscriminator("")
	}
	if len(hidden) > 0 && len(hidden) == len(n.Fields) {
		n.FoldFields()
		return
	}
	for _, key := range hidden {
		delete(n.Fields, key)
	}
}

// variantsReveal reports whether n is a union that would give away one of the hidden keys, or a word of the user's.
func (c concealer) variantsReveal(n *schema.Node, hidden []string) bool {
	key := n.Support().Union
	if key == schema.LoneKey && len(hidden) > 0 {
		return true
	}
	discriminator := n.Fields[key]
	return discriminator != nil && (slices.Contains(hidden, key) || slices.ContainsFunc(discriminator.Enum, c.hidesKey))
}

// servesSecrets reports whether a contract's route says so, and no provider's schema is there to say better.
func servesSecrets(c *schema.Contract) bool {
	return len(c.Resources) == 0 && secret.IsStoreRoute(c.ID.Route)
}

// isStoredSecret reports whether an object, in an answer that serves secrets, is what the user stored.
// Vault and Kubernetes both call that "data". So do APIs that wrap every answer, but their objects have ids,
// or objects inside.
func isStoredSecret(n *schema.Node, path schema.Path) bool {
	last := len(path) - 1
	if last < 0 || !strings.EqualFold(path[last].Key, "data") {
		return false
	}
	if last > 0 && path[last-1] == path[last] {
		return true // data in an envelope that is called data
	}
	for key := range n.Fields {
		if naming.RoleOf(key) == naming.OwnID {
			return false
		}
	}
	return !memberKinds(n).Has(schema.Object | schema.Array)
}
