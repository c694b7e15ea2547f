package diff

import (
	"cmp"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
)

// operations compares the responses of two models.
func (w *declaredWalker) operations() {
	before, after := w.pairOperations()
	services := map[string]bool{"": true}
	for _, op := range after {
		services[op.service] = true
	}
	for _, op := range before {
		for _, old := range op.contracts {
			if services[op.service] {
				w.response(op, old)
			} else {
				w.reportWithdrawn(old, Offer, "The service "+op.service)
			}
		}
	}
	for _, op := range after {
		for _, current := range op.contracts {
			if !op.hadResponse(current) && !w.mayLack(w.before) {
				w.reportAdded(current)
			}
		}
	}
}

// hadResponse reports whether the old side had one of a new operation's responses.
func (op *operation) hadResponse(current *schema.Contract) bool {
	if op.partner == nil {
		return false
	}
	isFirstMedia := current.ID.Operation == ""
	return op.partner.responseLike(current) != nil || isFirstMedia && op.partner.statuses[current.ID.Status] != nil
}

// response compares one response of an old operation.
func (w *declaredWalker) response(op *operation, old *schema.Contract) {
	current := w.successorOf(op, old)
	switch {
	case current == nil && w.mayLack(w.after):
	case op.partner == nil:
		w.reportWithdrawn(old, Offer, op.String())
	case isUnread(old) || isUnread(current) || op.partner.isUnread():
		w.Unread = append(w.Unread, old.ID)
		w.Missed = append(w.Missed, old.ID)
	case current == nil:
		w.reportWithdrawn(old, PartOffer, "")
	default:
		w.current = pairing.Pair{Old: old, New: current}
		if op.hasMoved() {
			w.report(Difference{Fact: BasePath, Side: Input, family: "servers"})
		}
		w.contract(w.current)
	}
}

// successorOf returns what a client now gets in the place of an old response, or nil.
// Where the media type is gone, or is not known, that is the first of its status.
func (w *declaredWalker) successorOf(op *operation, old *schema.Contract) *schema.Contract {
	if op.partner == nil {
		return nil
	}
	first := op.partner.statuses[old.ID.Status]
	if w.before.PartlyRead && old.Media == "" {
		return first
	}
	return cmp.Or(op.partner.responseLike(old), first)
}
