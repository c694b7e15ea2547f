package diff

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// habitConditions are about what answers did, apart from their shape. The walk in this file has judged each already.
var habitConditions = conditions{
	rules.NotReadBack: {
		sides: Sampled, facts: on(Habit),
		when:     behaviourIs(schema.NotReadBack),
		describe: says("as written", "not as written", "no longer reads back as it was written (always did)"),
	},
	rules.DefaultReturned: {
		sides: Sampled, facts: on(Habit),
		when:     behaviourIs(schema.ReturnedUnsent),
		describe: says("only if sent", "also unsent", "now comes back with a default (only came back if it was sent)"),
	},
	rules.NotListed: {
		sides: Sampled, facts: on(Habit),
		when:     behaviourIs(schema.NotListed),
		describe: says("listed", "not listed", "no longer has an object that the test created (always had)"),
	},
	rules.ErrorCodeChanged: {
		sides: Sampled, facts: on(Habit),
		when:     behaviourIs(schema.GaveCode),
		describe: describeCodes,
	},
}

func behaviourIs(kind schema.BehaviourKind) func(Difference) bool {
	return func(d Difference) bool { return d.Behaviours[0].Kind == kind }
}

func describeCodes(d Difference) description {
	var was, is []string
	for _, b := range d.Behaviours {
		is = append(is, b.Code)
		was = append(was, d.OldContract.Root.At(d.Path).Support().CodesOf(b.At.Test)...)
	}
	if was == nil {
		was = slices.Collect(maps.Keys(d.OldContract.Root.At(d.Path).Support().Codes))
	}
	was = collect.SortedUnion(was)
	is = collect.SortedUnion(is)
	predicate := "names the error " + list(is) + " (was " + list(was) + ")"
	return words(joinWords(was), joinWords(is), predicate).causedBy(joinWords(is))
}

// habitAt is the behaviours of one kind at one path.
type habitAt struct {
	place
	behaviours []schema.Behaviour
}

// habits reports the new behaviours of a pair of contracts that break with the habits of the old one.
func (c *comparer) habits(p pairing.Pair) {
	for _, h := range behavioursByPlace(p) {
		if breaking := h.breaking(p.Old); len(breaking) > 0 {
			d := h.differsIn(Habit)
			d.Behaviours = breaking
			c.report(d)
		}
	}
}

// behavioursByPlace groups the new behaviours that can break a habit, by the old node that they are about.
func behavioursByPlace(p pairing.Pair) (all []*habitAt) {
	type key struct {
		node *schema.Node
		kind schema.BehaviourKind
	}
	groups := map[key]*habitAt{}
	lists := sync.OnceValue(func() []schema.Path { return listsIn(p.Old.Root) })
	for _, b := range p.New.Behaviours {
		for _, path := range pathsOf(b, p.Old.Root, lists) {
			at := key{node: p.Old.Root.At(path), kind: b.Kind}
			if groups[at] == nil {
				groups[at] = &habitAt{place: place{path: path, old: at.node, new: p.New.Root.At(path)}}
				all = append(all, groups[at])
			}
			groups[at].behaviours = append(groups[at].behaviours, b)
		}
	}
	slices.SortFunc(all, func(a, b *habitAt) int {
		byPath := slices.CompareFunc(a.path, b.path, schema.Step.Compare)
		return cmp.Or(byPath, cmp.Compare(a.behaviours[0].Kind, b.behaviours[0].Kind))
	})
	return all
}

// pathsOf returns where in the old tree a behaviour may break a habit.
func pathsOf(b schema.Behaviour, root *schema.Node, lists func() []schema.Path) []schema.Path {
	switch b.Kind {
	case schema.ReadBack, schema.Listed:
		return nil
	case schema.NotListed:
		return lists()
	}
	find := b.Keys.Find
	if b.Kind == schema.ReturnedUnsent {
		find = b.Keys.FindField
	}
	path, n := find(root)
	if n == nil {
		return nil
	}
	return []schema.Path{path}
}

func listsIn(root *schema.Node) (paths []schema.Path) {
	root.Walk(func(path schema.Path, n *schema.Node) {
		if n.Support().Lists != nil {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}

// breaking returns the behaviours that go against what the same test saw before.
func (h *habitAt) breaking(old *schema.Contract) []schema.Behaviour {
	was := h.old.Support()
	is := h.new.Support()
	switch h.behaviours[0].Kind {
	case schema.NotReadBack:
		return h.against(was.ReadsBack, func(b schema.Behaviour) bool { return was.ReadsBack.Has(b.At.Test) })
	case schema.NotListed:
		return h.against(nil, func(b schema.Behaviour) bool { return was.Lists.Has(b.At.Test) })
	case schema.GaveCode:
		return h.otherCodes(was.Habits, is.Habits)
	}
	return h.newDefaults(testsAround(old, h.path))
}

// newDefaults takes the old tests that showed the value's object.
func (h *habitAt) newDefaults(tests schema.Tests) []schema.Behaviour {
	writers := h.old.Writers()
	wasOnlyEchoed := writers != nil && !h.old.Support().Unsent && mayBeUnset(h.old)
	if !wasOnlyEchoed || h.new == nil {
		return nil
	}
	if mayBeUnset(h.new) {
		// Some objects still have no default, so a test that used to send the value shows nothing new.
		return h.against(nil, func(b schema.Behaviour) bool { return tests.Has(b.At.Test) && !writers.Has(b.At.Test) })
	}
	return h.against(collect.Without(tests, writers), func(b schema.Behaviour) bool { return tests.Has(b.At.Test) })
}

// against returns the behaviours that differ in their own test. Tests get renamed, so it returns
// them all if several tests had the habit, none of which is left, and several break it.
func (h *habitAt) against(hadHabit schema.Tests, differs func(schema.Behaviour) bool) []schema.Behaviour {
	var tests schema.Tests
	var differing []schema.Behaviour
	for _, b := range h.behaviours {
		tests = append(tests, b.At.Test)
		if differs(b) {
			differing = append(differing, b)
		}
	}
	areSeveral := min(len(hadHabit), len(tests.Union(nil))) >= schema.SeveralTests
	if areSeveral && !slices.ContainsFunc(h.new.Observations().Tests(), hadHabit.Has) {
		return h.behaviours
	}
	return differing
}

// otherCodes returns the codes that have taken the place of one. A further code is a further error.
func (h *habitAt) otherCodes(was, is schema.Habits) []schema.Behaviour {
	var hadOnlyLostCodes schema.Tests
	for code, tests := range was.Codes {
		if is.Codes[code] != nil {
			hadOnlyLostCodes = nil
			break
		}
		hadOnlyLostCodes = hadOnlyLostCodes.Union(tests)
	}
	return h.against(hadOnlyLostCodes, func(b schema.Behaviour) bool {
		before := was.CodesOf(b.At.Test)
		// A rare code that gives way to the usual one surprises no reader.
		wasNoRarer := func(lost string) bool { return len(was.Codes[lost]) >= len(was.Codes[b.Code]) }
		lost := collect.Without(before, is.CodesOf(b.At.Test))
		return !slices.Contains(before, b.Code) && slices.ContainsFunc(lost, wasNoRarer)
	})
}

func mayBeUnset(n *schema.Node) bool { return n.Optional || mayBeBlank(n) }

func mayBeBlank(n *schema.Node) bool {
	return n.Types.Has(schema.Null) || n.EmptyString || n.EmptyArray
}

func observationsOf(behaviours []schema.Behaviour) (all schema.Observations) {
	for _, b := range behaviours {
		all = append(all, b.Observation)
	}
	return all
}

// HabitsExplained returns the path at and below which a change of shape is the cause of any broken habit.
// A new variant brings its own keys and defaults to the whole object.
func (d Difference) HabitsExplained() (_ schema.Path, explains bool) {
	isChange := d.Severity() > finding.Info
	if d.Fact == Variants && len(d.Path) > 0 {
		return d.ParentPath(), isChange || d.Classification == finding.Explained
	}
	return d.Path.Outside(), isChange && d.Old != nil && d.Fact != Habit && d.Fact != Paging
}

// withoutExplainedHabits drops the broken habits whose cause is reported anyway.
func withoutExplainedHabits(differences []Difference) []Difference {
	explained := map[schema.ID][]schema.Path{}
	for _, d := range differences {
		if path, explains := d.HabitsExplained(); explains {
			explained[d.Contract] = append(explained[d.Contract], path)
		}
	}
	return slices.DeleteFunc(differences, func(d Difference) bool {
		return d.Fact == Habit && slices.ContainsFunc(explained[d.Contract], d.Path.HasPrefix)
	})
}
