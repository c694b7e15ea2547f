package trial

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// planned is one trial of Prove.
type planned struct {
	mutate.Mutation
	base *baseline
	path schema.Path
	// repeats are the answers to one request, which all get the edit of the last.
	repeats []*traffic.Exchange
	answer  mutate.Answer
	edit    mutate.Edit
	// changesName is set if the resource's id or name is in what changes.
	changesName bool

	// verdict is set once it has run, and together if that was in one replay with others.
	verdict  finding.Verdict
	together bool
}

// planner lists trials.
// Each type of resource gets one for each mutation, on the first resource that has a place for it.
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
func (p *planner) add(base *baseline, exchanges []*traffic.Exchange) {
	tape := replay.NewTape(exchanges)
	names := base.entry.Call.Names()
	requests := map[schema.ID]int{}
	for _, exchange := range exchanges {
		repeats := tape.Answers(exchange.Request)
		contract := p.contracts.of(exchange)
		if repeats[0] != exchange || contract == nil || contract.Root == nil {
			continue
		}
		// A provider that polls goes by the last answer.
		answer, ok := mutate.Parse(repeats[len(repeats)-1])
		if !ok || answer.Status != exchange.Status {
			continue
		}
		requests[contract.ID]++
		walk := answerWalk{planner: p, contract: contract, names: names, request: requests[contract.ID]}
		walk.template = planned{base: base, repeats: repeats, answer: answer}
		walk.visit(answer.Parsed.Root, &p.tops, false)
	}
}

// answerWalk plans the trials of one answer.
type answerWalk struct {
	*planner
	// template has what those trials have in common.
	template planned
	contract *schema.Contract
	// names are those of the resource, and request numbers the answer among those of its contract.
	names   []string
	request int
}

func (w answerWalk) visit(v *edit.Value, parent *branch, inOwnElement bool) {
	trial := w.template
	trial.path = trial.answer.Parsed.PathOf(v, w.contract.Root)
	isOneOfSeveral := len(trial.path) > 0 && trial.path[len(trial.path)-1].Kind != schema.FieldStep &&
		len(v.Parent.Children) > 1
	if isOneOfSeveral {
		inOwnElement = v.Holds(w.names)
	}
	trial.Mutation = mutate.Mutation{Resource: trial.base.entry.Call.Label(), Contract: w.contract.ID}
	trial.Path = trial.path.String()
	own := w.branchAt(slot{Mutation: trial.Mutation, request: w.request}, parent)
	for _, kind := range mutate.Kinds {
		trial.Event = kind.Event
		at := slot{Mutation: trial.Mutation, request: w.request, inOwnElement: inOwnElement}
		if w.planned[at] {
			continue
		}
		trial.edit = kind.Edit(trial.answer, v)
		if !trial.edit.ChangesNothing() {
			trial.changesName = v.Holds(w.names)
			w.planned[at] = true
			kept := new(trial)
			w.trials = append(w.trials, kept)
			own.trials = append(own.trials, kept)
		}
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

// answersTo lists the exchanges on which a baseline's call gets trials: its own, and some that it borrows.
//
// A provider may remember an answer. If reads A and B both need /zones, only A has that exchange in the recording,
// and B borrows it when it is replayed on a new provider. An exchange that every read needs, such as a sign-in, is
// not borrowed: it would be tried again for each type, and always fail in the same place.
func answersTo(base *baseline, cold []*baseline, session []*recording.Entry) []*traffic.Exchange {
	exchanges := base.entry.All()
	for _, other := range session {
		if other == base.entry {
			continue
		}
		for _, e := range other.Exchanges {
			if base.cold.Served[e] && !isNeededByAll(e, cold) {
				exchanges = append(exchanges, e)
			}
		}
	}
	return exchanges
}

func isNeededByAll(e *traffic.Exchange, cold []*baseline) bool {
	for _, b := range cold {
		if !b.cold.Served[e] {
			return false
		}
	}
	return true
}

// needingColdReplays picks the baselines that a new provider could ask more for: those whose warm replay did without
// an exchange, such as Configure's, and, if the provider remembers some other answer, the first of each type too.
func needingColdReplays(baselines []*baseline) []*baseline {
	remembers := slices.ContainsFunc(baselines, func(b *baseline) bool { return b.lacks(b.entry.Exchanges) })
	var picked []*baseline
	types := map[schema.ID]bool{}
	for _, b := range baselines {
		isFirstOfType := b.isSound() && !types[b.entry.Call.TypeID()]
		if b.lacks(b.entry.All()) || remembers && isFirstOfType {
			picked = append(picked, b)
		}
		types[b.entry.Call.TypeID()] = types[b.entry.Call.TypeID()] || b.isSound()
	}
	return picked
}
