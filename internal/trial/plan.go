package trial

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// planned is one trial of Prove.
type planned struct {
	mutate.Mutation
	kind mutate.Kind
	base *baseline
	// target is nil for a mutation of the call, and value for one of a whole answer.
	target *target
	value  *edit.Value
	path   schema.Path
	// changesName is set if the resource's id or name is in what changes.
	changesName bool
	// isEcho is set if something that the resource is configured with is.
	isEcho bool

	// verdict is set once it has run, and together if that was in one replay with others.
	verdict  finding.Verdict
	together bool
}

// target is the answers to one request that have one status. They all get a trial's mutation.
type target struct {
	// rounds are divided by the call's writes, after each of which the answer may be another.
	rounds []round
}

// round is some answers with no write between them. A provider that polls goes by the last, so all become that one.
type round struct {
	repeats []*traffic.Exchange
	last    mutate.Answer
}

// targetsOf returns them in the order of their first answers.
func targetsOf(exchanges []*traffic.Exchange) []*target {
	type identity struct {
		request *traffic.Exchange
		status  int
	}
	tape := replay.NewTape(exchanges)
	var targets []*target
	byIdentity := map[identity]*target{}
	writesBefore := map[*target]int{}
	writes := 0
	for _, e := range exchanges {
		id := identity{request: tape.Answers(e.Request)[0], status: e.Status}
		t := byIdentity[id]
		if t == nil {
			t = &target{}
			byIdentity[id] = t
			targets = append(targets, t)
		}
		if len(t.rounds) == 0 || writesBefore[t] != writes {
			t.rounds = append(t.rounds, round{})
		}
		current := &t.rounds[len(t.rounds)-1]
		current.repeats = append(current.repeats, e)
		writesBefore[t] = writes
		if !e.OnlyReads() {
			writes++
		}
	}
	for _, t := range targets {
		for i, r := range t.rounds {
			t.rounds[i].last, _ = mutate.Parse(r.repeats[len(r.repeats)-1]) // only some kinds need it parsed
		}
	}
	return targets
}

func (t *target) first() *traffic.Exchange { return t.rounds[0].repeats[0] }

func (t *target) last() mutate.Answer { return t.rounds[len(t.rounds)-1].last }

// changedBy returns the answers with the mutations of some trials. others are all of the session.
// They are made only when they are needed, since a copy for each planned trial would not fit in memory.
func (t *target) changedBy(trials []*planned, others []*traffic.Exchange) replay.Changes {
	changes := replay.Changes{}
	for _, r := range t.rounds {
		var edits []mutate.Edit
		for _, p := range trials {
			if p.value == nil {
				edits = append(edits, p.kind.Answer(r.last.Exchange, others))
			} else if v := r.last.Counterpart(p.value); v != nil {
				edits = append(edits, p.kind.Edit(r.last, v))
			}
		}
		changed := r.last.With(edits...)
		for _, e := range r.repeats {
			changes[e] = changed
		}
	}
	return changes
}

// planner lists trials.
// Each operation of a type gets one for each mutation, on the first call that has a place for it.
type planner struct {
	contracts *contractIndex
	trials    []*planned
	planned   map[slot]bool
	// tops has the branch of each answer, and branches that of each place, under a slot with no event.
	tops     branch
	branches map[slot]*branch
}

// slot is what gets only one trial: a mutation in one of a call's requests to its contract.
//
// So of a list's elements, only the first is tried. But a read of machine 17 may pick its own element out of
// GET /vms, and skip the rest. The first element that holds the resource's id or name is thus a slot of its own.
type slot struct {
	mutate.Mutation
	request      int
	inOwnElement bool
}

// add plans the trials of one baseline's call, on the exchanges that it is answered with.
func (p *planner) add(base *baseline, of *provider.Type, exchanges []*traffic.Exchange) {
	call := base.entry.Call
	template := planned{base: base}
	template.Mutation = mutate.Mutation{Resource: call.Label(), Operation: call.Operation.Kind(), Contract: call.TypeID()}
	template.Path = schema.Path{}.String()
	p.addWhole(template, 0, func(kind mutate.Kind) bool { return kind.Call != nil && !of.IgnoresRawConfig })

	requests := map[schema.ID]int{}
	for _, t := range targetsOf(exchanges) {
		contract := p.contracts.of(t.first())
		if contract == nil {
			continue
		}
		requests[contract.ID]++
		template.target = t
		template.Contract = contract.ID
		isOwn := slices.Contains(base.entry.Exchanges, t.first())
		p.addWhole(template, requests[contract.ID], func(kind mutate.Kind) bool {
			return isOwn && kind.Answer != nil && !kind.Answer(t.first(), nil).ChangesNothing()
		})
		if contract.Root != nil && t.last().Parsed != nil {
			walk := answerWalk{planner: p, template: template, contract: contract, names: call.Names()}
			walk.configured = provider.ValuesIn(call.Config)
			walk.request = requests[contract.ID]
			walk.visit(t.last().Parsed.Root, &p.tops, false)
		}
	}
}

// addWhole plans the trials of some kinds that are about no single value.
func (p *planner) addWhole(template planned, request int, hasPlace func(mutate.Kind) bool) {
	own := &branch{}
	for _, kind := range mutate.Kinds {
		p.addOnce(template, kind, slot{request: request}, own, hasPlace)
	}
	p.tops.children = append(p.tops.children, own)
}

// addOnce plans a trial unless its slot has one.
func (p *planner) addOnce(trial planned, kind mutate.Kind, at slot, to *branch, hasPlace func(mutate.Kind) bool) {
	trial.kind = kind
	trial.Event = kind.Event
	at.Mutation = trial.Mutation
	if p.planned[at] || !kind.IsTriedIn(trial.Operation) || !hasPlace(kind) {
		return
	}
	p.planned[at] = true
	p.trials = append(p.trials, &trial)
	to.trials = append(to.trials, &trial)
}

// answerWalk plans the trials of one answer.
type answerWalk struct {
	*planner
	// template has what those trials have in common.
	template planned
	contract *schema.Contract
	// names are those of the resource, and request numbers the answer among those of its contract.
	names []string
	// configured are the values of its configuration.
	configured []string
	request    int
}

func (w answerWalk) visit(v *edit.Value, parent *branch, inOwnElement bool) {
	trial := w.template
	answer := trial.target.last()
	trial.value = v
	trial.path = answer.Parsed.PathOf(v, w.contract.Root)
	trial.Path = trial.path.String()
	trial.changesName = v.Holds(w.names)
	trial.isEcho = v.Holds(w.configured)
	isOneOfSeveral := len(trial.path) > 0 && trial.path[len(trial.path)-1].Kind != schema.FieldStep &&
		len(v.Parent.Children) > 1
	if isOneOfSeveral {
		inOwnElement = trial.changesName
	}
	own := w.branchAt(slot{Mutation: trial.Mutation, request: w.request}, parent)
	hasPlace := func(kind mutate.Kind) bool { return kind.Edit != nil && !kind.Edit(answer, v).ChangesNothing() }
	for _, kind := range mutate.Kinds {
		w.addOnce(trial, kind, slot{request: w.request, inOwnElement: inOwnElement}, own, hasPlace)
	}
	for _, child := range v.Children {
		w.visit(child, own, inOwnElement)
	}
}

func (p *planner) branchAt(place slot, parent *branch) *branch {
	if p.branches[place] == nil {
		p.branches[place] = &branch{}
		parent.children = append(parent.children, p.branches[place])
	}
	return p.branches[place]
}
