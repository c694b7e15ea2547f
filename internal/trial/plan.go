package trial

import (
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// planned is one trial of Prove, not yet run.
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
}

// changes makes the changed answer only now, since a copy for each planned trial would not fit in memory.
func (p planned) changes() replay.Changes {
	changed := p.answer.With(p.edit)
	changes := replay.Changes{}
	for _, exchange := range p.repeats {
		changes[exchange] = changed
	}
	return changes
}

// planner lists trials.
// Each type of resource gets one for each mutation, on the first resource that has a place for it.
type planner struct {
	contracts *contractIndex
	trials    []planned
	planned   map[slot]bool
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
		walk.visit(answer.Parsed.Root, false)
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

func (w answerWalk) visit(v *edit.Value, inOwnElement bool) {
	trial := w.template
	trial.path = trial.answer.Parsed.PathOf(v, w.contract.Root)
	isOneOfSeveral := len(trial.path) > 0 && trial.path[len(trial.path)-1].Kind != schema.FieldStep &&
		len(v.Parent.Children) > 1
	if isOneOfSeveral {
		inOwnElement = v.Holds(w.names)
	}
	trial.Mutation = mutate.Mutation{Resource: trial.base.entry.Call.Label(), Contract: w.contract.ID}
	trial.Path = trial.path.String()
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
			w.trials = append(w.trials, trial)
		}
	}
	for _, child := range v.Children {
		w.visit(child, inOwnElement)
	}
}

// answersTo lists the exchanges on which a baseline's call gets trials: its own, and some that it borrows.
//
// A provider may remember an answer. If reads A and B both need /zones, only A has that exchange in the recording,
// and B borrows it when it is replayed alone. An exchange that every read needs, such as a sign-in, is not borrowed:
// it would be tried again for each type, and always fail in the same place.
func answersTo(base *baseline, all []*baseline, r *recording.Recording) []*traffic.Exchange {
	exchanges := base.entry.All()
	for _, other := range r.Entries {
		if other == base.entry {
			continue
		}
		for _, e := range other.All() {
			if base.first.Served[e] && !isNeededByAll(e, all) {
				exchanges = append(exchanges, e)
			}
		}
	}
	return exchanges
}

func isNeededByAll(e *traffic.Exchange, all []*baseline) bool {
	for _, b := range all {
		if !b.first.Served[e] {
			return false
		}
	}
	return true
}
