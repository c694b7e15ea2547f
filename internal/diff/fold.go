package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// leastCompanions is how many keys must leave together to be one finding. Two may well do so by chance.
const leastCompanions = 3

// fold joins the groups that have one cause, and returns those that lead.
func fold(byCause map[cause]*group) []*group {
	groups := slices.SortedFunc(maps.Values(byCause), byPrecedence)
	groups = foldSameResource(groups)
	groups = foldSiblings(groups)
	groups = foldCompanions(groups)
	groups = foldAcrossResources(groups)
	return foldSameType(groups)
}

// byPrecedence puts first the group that should lead a finding: the most severe, and then the one at the shortest path.
func byPrecedence(a, b *group) int {
	return cmp.Or(
		cmp.Compare(b.severity(), a.severity()),
		cmp.Compare(a.remoteness(), b.remoteness()),
		cmp.Compare(len(a.lead().Path), len(b.lead().Path)),
		cmp.Compare(a.path, b.path),
		cmp.Compare(a.rule, b.rule),
		cmp.Compare(a.detail, b.detail),
	)
}

// remoteness puts a request behind any response, whose paths are those that the provider's code has.
func (g *group) remoteness() int {
	if g.lead().Contract.Sort == schema.RequestSort {
		return 1
	}
	return 0
}

func (g *group) isAbsence() bool {
	return g.rule == rules.FieldRemoved || g.rule == rules.BecameOptional
}

// isHarmInResponse reports whether the group is about a value in a response, and not harmless.
func (g *group) isHarmInResponse() bool {
	d := g.lead()
	return d.Kind == schema.Responses && d.isHarmful() && len(d.Path) > 0
}

// changeTo is equal for the groups in which the same thing happened to the same field, of whatever object.
func (g *group) changeTo(field schema.Path) cause {
	if g.isAbsence() {
		return cause{rule: rules.FieldRemoved, path: field.String()}
	}
	return cause{rule: g.rule, path: field.String(), detail: causeOf(g.lead()).detail}
}

// foldSameResource joins the groups of one field of one resource, such as $.ip and $.vms[*].ip.
func foldSameResource(groups []*group) (leaders []*group) {
	byField := map[cause]*fieldLeaders{}
	for _, g := range groups {
		around, rest := objectAround(g.lead())
		if !g.isHarmInResponse() || around.Node == nil {
			leaders = append(leaders, g)
			continue
		}
		field := g.changeTo(rest)
		if byField[field] == nil {
			byField[field] = &fieldLeaders{contract: around.contract, byName: map[string][]int{}}
		}
		if leader := byField[field].add(g); leader == g {
			leaders = append(leaders, g)
		}
	}
	return leaders
}

// fieldLeaders holds the groups that lead for one field, each of another resource.
type fieldLeaders struct {
	leaders []*group
	// byName has the indexes of the leaders whose objects have each name. Within one contract only objects
	// of one name can be the same resource, so there a group need not be held against all leaders.
	byName map[string][]int
	// contract is that of the first group, and spansContracts is set once there is another.
	contract       schema.ID
	spansContracts bool
}

// add folds a group into the leader for its resource, or makes it that leader. It returns the leader.
func (f *fieldLeaders) add(g *group) *group {
	for _, i := range f.candidates(g) {
		leader := f.leaders[i]
		if slices.ContainsFunc(leader.everywhere(), g.hasResourceOf) {
			leader.elsewhere = append(leader.elsewhere, g)
			f.index(g, i)
			return leader
		}
	}
	f.index(g, len(f.leaders))
	f.leaders = append(f.leaders, g)
	return g
}

func (f *fieldLeaders) index(g *group, leader int) {
	for _, name := range g.objectNames() {
		if known := f.byName[name]; len(known) == 0 || known[len(known)-1] != leader {
			f.byName[name] = append(known, leader)
		}
	}
}

// candidates returns the indexes of the leaders that may be of the group's resource, in order.
func (f *fieldLeaders) candidates(g *group) (indexes []int) {
	inOtherContract := func(d Difference) bool { return d.Contract != f.contract }
	f.spansContracts = f.spansContracts || slices.ContainsFunc(g.differences, inOtherContract)
	if f.spansContracts {
		for i := range f.leaders {
			indexes = append(indexes, i)
		}
		return indexes
	}
	for _, name := range g.objectNames() {
		indexes = append(indexes, f.byName[name]...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

func (g *group) objectNames() (names []string) {
	for _, d := range g.differences {
		around, _ := objectAround(d)
		names = append(names, around.names()...)
	}
	return names
}

// hasResourceOf reports whether one of the group's differences is in the same resource as another.
func (g *group) hasResourceOf(other Difference) bool {
	theirs, _ := objectAround(other)
	return theirs.Node != nil && slices.ContainsFunc(g.differences, func(d Difference) bool {
		own, _ := objectAround(d)
		return own.Node != nil && own.isSameResource(theirs)
	})
}

// departure is equal for the keys of one object that changed alike in the very same answers.
type departure struct {
	rule     finding.RuleID
	detail   string
	severity finding.Severity
	contract schema.ID
	parent   string
	// The answers are told by their number, and by the first and the last.
	answers     int
	first, last *schema.Context
}

func departureOf(g *group) departure {
	d := g.lead()
	key := departure{
		rule:     g.rule,
		detail:   causeOf(d).detail,
		severity: g.severity(),
		contract: d.Contract,
		parent:   d.ParentPath().String(),
		answers:  d.showing.Values(),
	}
	if len(d.showing) > 0 {
		key.first = d.showing[0].At
		key.last = d.showing[len(d.showing)-1].At
	}
	return key
}

// foldCompanions joins the keys of one object that left, became null, changed type or broke a habit together.
func foldCompanions(groups []*group) []*group {
	together := map[departure][]*group{}
	for _, g := range groups {
		isOfKey := g.isAbsence() || g.rule == rules.BecameNull || g.rule == rules.TypeChanged || g.lead().Fact == Habit
		if g.isHarmInResponse() && isOfKey {
			key := departureOf(g)
			together[key] = append(together[key], g)
		}
	}
	folded := map[*group]bool{}
	for _, keys := range together {
		if !haveOneCause(keys) {
			continue
		}
		keys[0].companions = keys[1:]
		for _, companion := range keys[1:] {
			folded[companion] = true
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return folded[g] })
}

func haveOneCause(keys []*group) bool {
	lead := keys[0].lead()
	// Keys do not agree by chance on which of many answers change, and which do not.
	isInSomeAnswers := lead.showing.Values() < lead.chances && len(lead.showing.Tests()) >= schema.SeveralTests
	switch {
	case len(keys) == 1 || !lead.Path.EndsInField():
		return false
	case isInSomeAnswers:
		return true
	case keys[0].isAbsence(), lead.Fact == Habit:
		return len(keys) >= leastCompanions
	}
	parent, _ := objectAround(lead)
	return lead.Rule.Event == finding.Null && len(parent.path) > 0 && len(keys) == len(parent.Fields)
}
