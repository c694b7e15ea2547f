package pairing

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Stored pairs the contracts of two states. A dynamic resource has one of its own, and so has no old one when it is
// new or renamed. It is then held against one that asked the same of the same provider, if there is any.
func Stored(before, after map[schema.ID]*schema.Contract) []Pair {
	pairs := ByID(before, after)
	alike := map[string]*schema.Contract{}
	ofType := map[string]int{}
	for _, p := range slices.Backward(pairs) {
		if p.Old != nil {
			alike[p.Old.Likeness] = p.Old
		}
		if p.New != nil {
			ofType[p.New.ID.Subject]++
		}
		if p.Old != nil && p.New != nil {
			alike[p.New.Likeness] = p.Old // a snapshot has no likeness
		}
	}
	delete(alike, "")
	isLent := map[*schema.Contract]bool{}
	for i, p := range pairs {
		if p.Old != nil || p.New.ID.Provider == "" {
			continue
		}
		old := alike[p.New.Likeness]
		merged := before[MergedID(p.New.ID)]
		if old == nil && merged != nil && (ofType[p.New.ID.Subject] == 1 || mayBePartOf(p.New, merged)) {
			old = merged
		}
		if old != nil {
			pairs[i].Old = old.Clone() // a comparison changes it
			isLent[old] = true
		}
	}
	return slices.DeleteFunc(pairs, func(p Pair) bool { return p.New == nil && isLent[p.Old] })
}

// MergedID names the one contract that earlier snapshots have for all dynamic resources of a language.
func MergedID(id schema.ID) schema.ID { return id.Sort.Of(id.Subject) }

// mayBePartOf reports whether a merged contract may have been recorded from a resource: it knows all of its inputs,
// requires no other, and knows some output.
func mayBePartOf(resource, merged *schema.Contract) bool {
	inputs, knownInputs := sides(resource, merged, schema.Inputs)
	for name, field := range knownInputs {
		if inputs[name] == nil && !field.Optional {
			return false
		}
	}
	for name := range inputs {
		if knownInputs[name] == nil {
			return false
		}
	}
	outputs, knownOutputs := sides(resource, merged, schema.Outputs)
	for name := range outputs {
		if knownOutputs[name] != nil {
			return true
		}
	}
	return len(outputs) == 0
}

// sides returns the inputs, or the outputs, of both.
func sides(a, b *schema.Contract, name string) (ofA, ofB map[string]*schema.Node) {
	fields := func(c *schema.Contract) map[string]*schema.Node {
		if side := c.Root.Child(schema.Field(name)); side != nil {
			return side.Fields
		}
		return nil
	}
	return fields(a), fields(b)
}
