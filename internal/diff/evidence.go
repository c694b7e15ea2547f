package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// showing returns the new side's values that show a change under a rule.
func showing(rule *rules.Rule, c Difference) schema.Observations {
	var all schema.Observations
	switch last := len(c.Path) - 1; {
	case c.Side != sampled || c.NewContract == nil || rule.Severity == finding.Info:
	case c.Questions != nil:
		all = c.NewContract.Responses().Where(answersOneOf(c.Questions))
	case c.Aspect == brokenBody:
		all = c.NewContract.Responses(c.Bodies)
		if len(all) == 0 {
			all = c.NewContract.Responses(schema.DecodedBody) // in the other codec
		}
	case conditionOf[rule.ID].shows != nil:
		all = c.New.Observations().Where(func(s schema.Observation) bool { return conditionOf[rule.ID].shows(c, s) })
	case c.Aspect == nextToken:
		all = c.New.Observations().Where(func(s schema.Observation) bool { return s.Type != schema.Null && !s.Empty })
	case rule.Event == finding.Absent || c.Aspect == removed:
		parent := c.NewContract.Root.At(c.Path[:last])
		all = parent.Observations().Lacking(parent.Child(c.Path[last]), c.Path.Depth())
	default:
		all = c.NewContract.Responses()
	}
	if c.Within != nil {
		return all.Where(c.Within)
	}
	return all
}

// nearest returns what was seen at a path, or else at the nearest place above it.
func nearest(contract *schema.Contract, path schema.Path) schema.Observations {
	if contract == nil {
		return nil
	}
	for length := len(path); length >= 0; length-- {
		if sightings := contract.Root.At(path[:length]).Observations(); len(sightings) > 0 {
			return sightings
		}
	}
	return contract.Responses()
}

// evidenceOf names one witness on each side, of the same test where there is one, and counts them all.
func evidenceOf(verdicts []Difference) *finding.Evidence {
	if verdicts[0].Kind != schema.Responses {
		return nil
	}
	lead := slices.MinFunc(verdicts, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Classification, b.Classification), len(a.Path)-len(b.Path), a.Contract.Compare(b.Contract))
	})
	var before, after schema.Observations
	var storedBefore, storedAfter schema.Tests
	for _, v := range verdicts {
		was, is := v.sides()
		before = append(before, was...)
		after = append(after, is...)
		storedBefore = append(storedBefore, storedTests(v.OldContract, v.Path)...)
		storedAfter = append(storedAfter, storedTests(v.NewContract, v.Path)...)
	}
	was, is := lead.sides()
	oldTests := storedTests(lead.OldContract, lead.Path)
	current := firstOf(is, func(s schema.Observation) bool { return oldTests.Has(s.At.Test) })
	previous := firstOf(was, func(s schema.Observation) bool { return current.At != nil && s.At.Question == current.At.Question })
	if current.At != nil && previous.At != nil && previous.At.Test != current.At.Test {
		previous = firstOf(was, func(s schema.Observation) bool { return s.At.Test == current.At.Test })
	}
	evidence := &finding.Evidence{}
	if old := cmp.Or(lead.OldContract, FirstContract(lead.Baseline)); old != nil {
		evidence.Before = witness(lead.sets.before, old.ID, previous, before, storedBefore)
	}
	if lead.NewContract != nil {
		evidence.After = witness(lead.sets.after, lead.Contract, current, after, storedAfter)
	}
	return evidence
}

func FirstContract(contracts []*schema.Contract) *schema.Contract {
	if len(contracts) == 0 {
		return nil
	}
	return contracts[0]
}

func (v Difference) sides() (before, after schema.Observations) {
	before = nearest(cmp.Or(v.OldContract, FirstContract(v.Baseline)), v.Path)
	after = v.Showing
	if v.Within != nil {
		before = before.Where(v.Within)
	}
	if len(after) == 0 {
		after = nearest(v.NewContract, v.Path)
	}
	// It is the objects that have the value which count, not those that are the value.
	before = slices.Clone(before)
	for i := range before {
		before[i].At = before[i].At.Above(max(1, v.Path.Depth()))
	}
	return before, after
}

// storedTests returns the tests of the nearest object around a path.
func storedTests(contract *schema.Contract, path schema.Path) schema.Tests {
	if contract == nil {
		return nil
	}
	for length := len(path) - 1; length >= 0; length-- {
		if tests := contract.Root.At(path[:length]).Support().Tests; tests != nil {
			return tests
		}
	}
	return contract.Tests()
}

// firstOf picks the earliest sighting, and of those that are preferred if there are any.
func firstOf(sightings schema.Observations, prefer func(schema.Observation) bool) schema.Observation {
	if preferred := sightings.Where(prefer); len(preferred) > 0 {
		sightings = preferred
	}
	if len(sightings) == 0 {
		return schema.Observation{}
	}
	return slices.MinFunc(sightings, func(a, b schema.Observation) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.First, b.First))
	})
}

func witness(set *schema.Set, contract schema.ID, one schema.Observation, all schema.Observations, stored schema.Tests) *finding.Example {
	w := &finding.Example{File: set.File, Tests: len(stored.Union(nil))}
	if contract.IsEndpoint() {
		w.Request = contract.Call.String()
	}
	if one.At == nil {
		return w
	}
	w.File = one.At.File
	w.Tests = len(all.Tests())
	w.Objects = all.Objects()
	if w.File != "" || one.At.Test != "" {
		w.Interaction = int(one.First)
	}
	if one.At.Query != "" {
		w.Request = schema.Call{Method: contract.Method, Route: contract.Route + "?" + one.At.Query, Operation: contract.Operation}.String()
	}
	return w
}
