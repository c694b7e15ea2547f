package finding

import "github.com/drift/drift/internal/schema"

// Change is one place where a finding shows, with the shapes of both sides. What happened there is the finding's Event.
type Change struct {
	Contract schema.ID
	Path     schema.Path
	// Old and New are the nodes at Path; either is nil where there is none.
	Old, New *schema.Node
	// OldContract and NewContract are the contracts that the nodes belong to.
	OldContract, NewContract *schema.Contract
	// Model has the types that OldContract refers to, if that is from a published model.
	Model *schema.Set
	// Sent means that the change can make the API refuse a request, which no judge follows.
	Sent bool
	// Serial tells it from the other changes of its comparison.
	Serial int
}

// SentDoubt is why a change that is Sent is never called harmless.
const SentDoubt = "it is also part of a request, which the API may now refuse"
