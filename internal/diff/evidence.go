package diff

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// observationsShowing returns the new side's values that show a harmful difference under its rule.
func (d Difference) observationsShowing() schema.Observations {
	if d.Side != Sampled || d.NewContract == nil || !d.isHarmful() {
		return nil
	}
	var all schema.Observations
	switch shows := d.condition().shows; {
	case d.Fact == Status:
		all = d.NewContract.Responses().Where(answersOneOf(d.Questions))
	case d.Fact == Habit:
		all = observationsOf(d.Behaviours)
	case d.Fact == Body:
		all = d.NewContract.Responses(d.Bodies)
		if len(all) == 0 {
			all = d.NewContract.Responses(schema.DecodedBody) // in the other codec
		}
	case shows != nil:
		all = d.New.Observations().Where(func(o schema.Observation) bool { return shows(d, o) })
	case d.Fact == Paging && len(d.Path) > 0:
		all = d.New.Observations().Where(func(o schema.Observation) bool { return o.Type != schema.Null && !o.Empty })
	case d.Rule.Event == finding.Absent || d.IsRemoval():
		parent := d.NewContract.Root.At(d.ParentPath())
		all = parent.Observations().Lacking(parent.Child(d.Path[len(d.Path)-1]), d.Path.Depth())
	default:
		all = d.NewContract.Responses()
	}
	if d.IsWithinVariant() {
		return all.Where(d.inVariant)
	}
	return all
}

// support is what stands behind one side of a finding.
type support struct {
	observations schema.Observations
	// tests are all that a stored side has.
	tests schema.Tests
}

func (s *support) add(other support) {
	s.observations = append(s.observations, other.observations...)
	s.tests = append(s.tests, other.tests...)
}

func (d Difference) oldSupport() support {
	seen := slices.Clone(observationsNear(d.predecessor(), d.Path))
	if d.IsWithinVariant() {
		seen = seen.Where(d.inVariant)
	}
	// It is the objects that have the value which count, not those that are the value.
	for i := range seen {
		seen[i].At = seen[i].At.Above(max(1, d.Path.Depth()))
	}
	return support{observations: seen, tests: testsAround(d.OldContract, d.Path)}
}

func (d Difference) newSupport() support {
	seen := d.showing
	if len(seen) == 0 {
		seen = observationsNear(d.NewContract, d.Path)
	}
	return support{observations: seen, tests: testsAround(d.NewContract, d.Path)}
}

// observationsNear returns what was seen at a path, or else at the nearest place above it.
func observationsNear(contract *schema.Contract, path schema.Path) schema.Observations {
	if contract == nil {
		return nil
	}
	for length := len(path); length >= 0; length-- {
		if seen := contract.Root.At(path[:length]).Observations(); len(seen) > 0 {
			return seen
		}
	}
	return contract.Responses()
}

// testsAround returns the tests of the nearest object around a path.
func testsAround(contract *schema.Contract, path schema.Path) schema.Tests {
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

// evidenceOf names one example on each side of a finding, and counts all that stands behind it.
func evidenceOf(differences []Difference) *finding.Evidence {
	if differences[0].Kind != schema.Responses {
		return nil
	}
	var before, after support
	for _, d := range differences {
		before.add(d.oldSupport())
		after.add(d.newSupport())
	}
	lead := slices.MinFunc(differences, func(a, b Difference) int {
		return cmp.Or(
			byStrength(a, b),
			cmp.Compare(len(a.Path), len(b.Path)),
			a.Contract.Compare(b.Contract),
		)
	})
	previous, current := closestPair(lead.oldSupport(), lead.newSupport())
	evidence := &finding.Evidence{}
	if old := lead.predecessor(); old != nil {
		evidence.Before = before.example(lead.sets.before, old.ID, previous)
	}
	if lead.NewContract != nil {
		evidence.After = after.example(lead.sets.after, lead.Contract, current)
	}
	return evidence
}

// closestPair picks an observation of each side, if it can of the same question, and else of the same test.
func closestPair(before, after support) (previous, current schema.Observation) {
	current = earliest(after.observations, func(o schema.Observation) bool { return before.tests.Has(o.At.Test) })
	previous = earliest(before.observations, func(o schema.Observation) bool {
		return current.At != nil && o.At.Question == current.At.Question
	})
	if current.At != nil && previous.At != nil && previous.At.Test != current.At.Test {
		previous = earliest(before.observations, func(o schema.Observation) bool { return o.At.Test == current.At.Test })
	}
	return previous, current
}

// earliest picks from the preferred observations if there are any. With none at all, the result has no context.
func earliest(all schema.Observations, prefer func(schema.Observation) bool) schema.Observation {
	if preferred := all.Where(prefer); len(preferred) > 0 {
		all = preferred
	}
	if len(all) == 0 {
		return schema.Observation{}
	}
	return slices.MinFunc(all, func(a, b schema.Observation) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.First, b.First))
	})
}

// example points to one observation, or to the snapshot if the side is stored.
func (s support) example(set *schema.Set, contract schema.ID, one schema.Observation) *finding.Example {
	example := &finding.Example{File: set.File, Tests: len(s.tests.Union(nil))}
	if contract.IsEndpoint() {
		example.Request = contract.Call.String()
	}
	if one.At == nil {
		return example
	}
	example.File = one.At.File
	example.Tests = len(s.observations.Tests())
	example.Objects = s.observations.Objects()
	if one.At.File != "" || one.At.Test != "" {
		example.Interaction = int(one.First)
	}
	if one.At.Query != "" {
		call := contract.Call
		call.Route += "?" + one.At.Query
		example.Request = call.String()
	}
	return example
}
