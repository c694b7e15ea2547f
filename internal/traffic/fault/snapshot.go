package fault

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Snapshot is what an API is known to answer. What looks like a fault can be its usual answer to a
// call: a test asks for a 403, or a provider does without a feature that the account lacks.
type Snapshot struct {
	// Set is nil where nothing has been recorded.
	Set *schema.Set
	// Resetting is set if the user is about to replace it, and so accepts that a permission has been lost.
	Resetting bool
}

// Knows reports whether the snapshot has any answer to a request's call.
func (s Snapshot) Knows(request traffic.Request) bool { return len(s.contractsOf(request)) > 0 }

// contractsOf returns the contracts of a request's call, one for each status.
func (s Snapshot) contractsOf(request traffic.Request) []*schema.Contract {
	if s.Set == nil {
		return nil
	}
	var contracts []*schema.Contract
	path := route.Split(route.PathOf(request.URL))
	operation := request.Operation()
	for id, contract := range s.Set.Contracts {
		sameKind := strings.EqualFold(id.Method, request.Method) && id.Operation == operation
		if sameKind && route.Fits(route.Split(id.Route), path) {
			contracts = append(contracts, contract)
		}
	}
	return contracts
}

// Unexpected returns the fault that an exchange reports, unless its call has been answered in that way before.
func (s Snapshot) Unexpected(e traffic.Exchange) Kind {
	kind := Of(e)
	// A body such as {"error": "x"} has no known wording. It is a fault only if the call is known to answer otherwise.
	if kind == None && schema.Status(e.Status).Succeeded() {
		onlyError := OfBody(e)
		if onlyError != None && s.Knows(e.Request) {
			kind = onlyError
		}
	}
	if kind == None || kind == Cut {
		return kind
	}
	contract := s.ContractOf(e)
	if contract == nil {
		return kind
	}
	isUsualPage := kind == Page && contract.Opaque&(schema.HTMLBody|schema.TextBody) != 0
	if contract.ID.Failed() || isUsualPage || IsUsual(e, contract) {
		return None
	}
	return kind
}

// ContractOf returns the contract of an exchange's call and status, or nil.
// If several routes fit, the one with the fewest parameters wins.
func (s Snapshot) ContractOf(e traffic.Exchange) *schema.Contract {
	contracts := slices.DeleteFunc(s.contractsOf(e.Request), func(c *schema.Contract) bool {
		return c.ID.Status != schema.Status(e.Status)
	})
	if len(contracts) == 0 {
		return nil
	}
	return slices.MaxFunc(contracts, func(a, b *schema.Contract) int {
		return cmp.Or(len(route.Literals(a.ID.Route))-len(route.Literals(b.ID.Route)), a.ID.Compare(b.ID))
	})
}

// MayBeUsual reports whether a fault that comes on every try, and that the client gets past, is simply the
// call's answer. It is not if the call is known to have another.
func (s Snapshot) MayBeUsual(request traffic.Request, kind Kind) bool {
	if kind == Throttled || kind == Timeout || kind == Cut {
		return false
	}
	return !s.Knows(request) || s.Resetting && kind == Refused
}

// RequestID tells a repeat of a request from another request.
type RequestID struct{ method, url, operation, body string }

// IDOf returns the identity of a request.
func IDOf(r traffic.Request) RequestID {
	return RequestID{method: r.Method, url: r.URL, operation: r.Operation(), body: r.RequestBody}
}
