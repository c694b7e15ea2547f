package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// group is the verdicts of one rule at one path.
type group struct {
	cause
	verdicts []Difference
	// kin are the groups of the same field of the same resource under other
	// parents, and companions those of the keys that left with this one.
	kin, companions []*group
}

func (g *group) severity() finding.Severity {
	return slices.MaxFunc(g.verdicts, func(a, b Difference) int { return cmp.Compare(a.Severity(), b.Severity()) }).Severity()
}

// withKin returns the group's verdicts, and those of its kin.
func (g *group) withKin() []Difference {
	verdicts := slices.Clip(g.verdicts)
	for _, other := range g.kin {
		verdicts = append(verdicts, other.verdicts...)
	}
	return verdicts
}

func (g *group) lead() Difference { return g.verdicts[0] }

func (g *group) isAbsence() bool {
	return g.rule == rules.FieldRemoved || g.rule == rules.BecameOptional
}

func (g *group) canFold() bool {
	v := g.lead()
	return v.Kind == schema.Responses && v.Rule.Severity > finding.Info && len(v.Path) > 0
}

// remoteness puts a request behind any response, whose paths are those that the provider's code has.
func (g *group) remoteness() int {
	if g.lead().Contract.Sort == schema.RequestSort {
		return 1
	}
	return 0
}

// fold joins the groups that have one cause, each under its most severe and then its shortest path.
func fold(byCause map[cause]*group) []*group {
	groups := slices.SortedFunc(maps.Values(byCause), func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.severity(), a.severity()), a.remoteness()-b.remoteness(), len(a.lead().Path)-len(b.lead().Path),
			strings.Compare(a.path, b.path), cmp.Compare(a.rule, b.rule), strings.Compare(a.event, b.event))
	})
	return foldCompanions(foldKin(groups))
}

func foldKin(groups []*group) []*group {
	leaders := map[cause]*kinIndex{}
	return slices.DeleteFunc(groups, func(g *group) bool {
		own, rest := objectAround(g.lead())
		if !g.canFold() || own.Node == nil {
			return false
		}
		field := cause{g.rule, rest.String(), g.event}
		if g.isAbsence() {
			field.rule = rules.FieldRemoved
		}
		if leaders[field] == nil {
			leaders[field] = &kinIndex{contract: own.contract, byName: map[string][]int{}}
		}
		index := leaders[field]
		for _, i := range index.candidates(g) {
			leader := index.leaders[i]
			if slices.ContainsFunc(leader.withKin(), g.isKinOf) {
				leader.kin = append(leader.kin, g)
				index.file(g, i)
				return true
			}
		}
		index.leaders = append(index.leaders, g)
		index.file(g, len(index.leaders)-1)
		return false
	})
}

// kinIndex holds the groups that lead for one field. Within one contract only
// objects of one name are kin, so there a group need not be held against them all.
type kinIndex struct {
	leaders []*group
	byName  map[string][]int
	// contract is that of the first group, and several is set once there is another.
	contract schema.ID
	several  bool
}

func (g *group) objectNames() (names []string) {
	for _, v := range g.verdicts {
		around, _ := objectAround(v)
		names = append(names, around.names()...)
	}
	return names
}

func (x *kinIndex) file(g *group, leader int) {
	for _, name := range g.objectNames() {
		if known := x.byName[name]; len(known) == 0 || known[len(known)-1] != leader {
			x.byName[name] = append(known, leader)
		}
	}
}

// candidates returns the numbers of the leaders that g may be kin of, in order.
func (x *kinIndex) candidates(g *group) (numbers []int) {
	x.several = x.several || slices.ContainsFunc(g.verdicts, func(v Difference) bool { return v.Contract != x.contract })
	if x.several {
		for i := range x.leaders {
			numbers = append(numbers, i)
		}
		return numbers
	}
	for _, name := range g.objectNames() {
		numbers = append(numbers, x.byName[name]...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func (g *group) isKinOf(other Difference) bool {
	theirs, _ := objectAround(other)
	return slices.ContainsFunc(g.verdicts, func(v Difference) bool {
		own, _ := objectAround(v)
		return own.Node != nil && theirs.Node != nil && own.isKin(theirs)
	})
}

// foldCompanions joins several keys of one object that are missing from the very same answers,
// and all keys of an inner object that are null in them.
func foldCompanions(groups []*group) []*group {
	const severalKeys = 3
	type departure struct {
		rule     finding.RuleID
		severity finding.Severity
		parent   string
		from     schema.ID
		// The answers are told by their number and their ends.
		count       int
		first, last *schema.Context
	}
	together := map[departure][]*group{}
	for _, g := range groups {
		if v := g.lead(); g.canFold() && (g.isAbsence() || g.rule == rules.BecameNull) {
			key := departure{rule: g.rule, severity: g.severity(), parent: v.Path[:len(v.Path)-1].String(), from: v.Contract, count: v.Showing.Values()}
			if len(v.Showing) > 0 {
				key.first = v.Showing[0].At
				key.last = v.Showing[len(v.Showing)-1].At
			}
			together[key] = append(together[key], g)
		}
	}
	folded := map[*group]bool{}
	for _, keys := range together {
		parent, _ := objectAround(keys[0].lead())
		whole := len(keys) > 1 && len(parent.path) > 0 && len(keys) == len(parent.Fields)
		if keys[0].isAbsence() && len(keys) >= severalKeys || keys[0].rule == rules.BecameNull && whole {
			keys[0].companions = keys[1:]
			for _, companion := range keys[1:] {
				folded[companion] = true
			}
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return folded[g] })
}
