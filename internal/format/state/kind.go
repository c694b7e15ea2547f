package state

import (
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/urn"
)

// KindOf returns what a Pulumi resource, given by its type and its URN, is one of. That is its type, unless
// unrelated dynamic providers share that. A mark then follows, as in pulumi-nodejs:dynamic:Resource#3fa2b1c9.
func KindOf(token, address string) string {
	if !urn.IsShared(token) {
		return token
	}
	return token + "#" + markOf(address)
}

// markOf stands for a dynamic resource's provider from one run to the next, and in every stack of a program.
//
// The provider's code cannot do that. It changes with each edit, it holds the values that it captured, and as a
// secret it is another text in every export. Only the resource that it serves stays the same.
func markOf(address string) string {
	const length = 8
	if parts, ok := urn.Parse(address); ok {
		address = parts.Parents + parts.Name
	}
	return string(finding.MarkOf(address))[:length]
}

// emptyContract starts the contract that has the instance's shape.
func (i Instance) emptyContract() *schema.Contract {
	contract := &schema.Contract{ID: i.Contract()}
	if i.stack != nil && urn.IsShared(i.Type) {
		contract.ID.Provider = markOf(i.Address)
		contract.Addresses = []string{i.Address}
		contract.Likeness = i.stack.likeness
	}
	return contract
}
