package pairing

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic/route"
)

// Call is the contracts of one method, route and operation, on one side.
type Call struct {
	schema.Call
	ByStatus map[schema.Status]*schema.Contract
}

func newCall(call schema.Call) *Call {
	return &Call{Call: call, ByStatus: map[schema.Status]*schema.Contract{}}
}

// keyOf drops the names of a call's URL parameters, so that /vms/{id} and /vms/{vm} are equal.
func keyOf(call schema.Call) schema.Call {
	call.Route = route.Key(call.Route)
	return call
}

// Statuses returns those that the call got, in order. It is nil if there are none.
func (c *Call) Statuses() []schema.Status { return slices.Sorted(maps.Keys(c.ByStatus)) }

// Contracts returns them in order of status.
func (c *Call) Contracts() []*schema.Contract {
	var contracts []*schema.Contract
	for _, status := range c.Statuses() {
		contracts = append(contracts, c.ByStatus[status])
	}
	return contracts
}

// Successes returns the contracts that are no failure.
func (c *Call) Successes() []*schema.Contract {
	return slices.DeleteFunc(c.Contracts(), func(contract *schema.Contract) bool { return contract.ID.Failed() })
}

// LacksQuestions reports whether it is unknown, for some status, what was asked to get it.
func (c *Call) LacksQuestions() bool {
	return slices.ContainsFunc(c.Contracts(), func(contract *schema.Contract) bool {
		return len(contract.Questions) == 0
	})
}

// Outcomes has the statuses that each question got from one call.
type Outcomes map[schema.Question][]schema.Status

// Outcomes files a contract whose questions are unknown under the empty question, which stands for any.
func (c *Call) Outcomes() Outcomes {
	all := Outcomes{}
	for _, contract := range c.Contracts() {
		questions := contract.Questions
		if len(questions) == 0 {
			questions = []schema.Question{{}}
		}
		for _, question := range questions {
			all[question] = append(all[question], contract.ID.Status)
		}
	}
	return all
}

// body returns the tree of a success, or nil.
func (c *Call) body() *schema.Node {
	for _, contract := range c.Successes() {
		if contract.Root != nil {
			return contract.Root
		}
	}
	return nil
}

// add merges a contract with any other of its status, and changes neither of the two.
func (c *Call) add(contract *schema.Contract) {
	status := contract.ID.Status
	known := c.ByStatus[status]
	if known == nil {
		c.ByStatus[status] = contract
		return
	}
	merged := known.Clone()
	merged.Joined = slices.Concat(known.Joined, contract.Joined, []schema.ID{contract.ID})
	mergeCopy(merged, contract)
	c.ByStatus[status] = merged
}

func mergeCopy(into, other *schema.Contract) {
	other = other.Clone()
	infer.Align(into, other)
	into.Merge(other)
}
