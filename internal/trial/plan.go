package trial

import (
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// Spot is what one trial changes, in terms that hold from one release to the next.
type Spot struct {
	// Resource is a type, such as acme_vm or data.acme_vm.
	Resource string      `json:"resource"`
	Contract schema.ID   `json:"contract"`
	Path     string      `json:"path"`
	Change   edit.Change `json:"change"`
}

// planned is one trial, not yet run.
type planned struct {
	Spot
	path schema.Path
	// exchanges are the answers to one request, which all get the changed body.
	exchanges []*traffic.Exchange
	body      *edit.Body
	value     *edit.Value
	// identifies means that the subject's id or name is in what changes.
	identifies bool
}

func (p planned) bodies() bodies {
	changed := bodies{}
	body := p.body.With(p.body.Apply(p.Change, p.value)...)
	for _, exchange := range p.exchanges {
		changed[exchange] = body
	}
	return changed
}

// planner lists trials. Each type of resource gets one for each spot, on the first resource that has it.
type planner struct {
	contractOf func(*traffic.Exchange) *schema.Contract
	tried      map[occasion]bool
}

// occasion is a spot in one of a read's requests. Of a list's elements, the first
// is tried, and also the first that mentions the subject, which may be the only one that is read.
type occasion struct {
	Spot
	request    int
	ownElement bool
}

func (p *planner) plan(read *estate.Read, exchanges []*traffic.Exchange) (trials []planned) {
	own := newTape(&estate.Read{Exchanges: exchanges})
	names := read.Names()
	requests := map[schema.ID]int{}
	for _, exchange := range exchanges {
		answers := own.byKey[keyOf(exchange.Request)]
		contract := p.contractOf(exchange)
		if answers[0] != exchange || contract == nil || contract.Root == nil {
			continue
		}
		// A provider that polls goes by the last answer.
		last := answers[len(answers)-1]
		body := edit.Parse(last.Body)
		if body == nil || last.Status != exchange.Status {
			continue
		}
		requests[contract.ID]++
		var visit func(v *edit.Value, ownElement bool)
		visit = func(v *edit.Value, ownElement bool) {
			path := body.PathOf(v, contract.Root)
			if len(path) > 0 && path[len(path)-1].Kind != schema.FieldStep && len(v.Parent.Children) > 1 {
				ownElement = v.Holds(names)
			}
			for _, change := range edit.Changes {
				at := occasion{Spot{read.Label(), contract.ID, path.String(), change}, requests[contract.ID], ownElement}
				if !p.tried[at] && isTried(change, v) && body.Apply(change, v) != nil {
					p.tried[at] = true
					trials = append(trials, planned{at.Spot, path, answers, body, v, v.Holds(names)})
				}
			}
			for _, child := range v.Children {
				visit(child, ownElement)
			}
		}
		visit(body.Root, false)
	}
	return trials
}

// isTried leaves out a null for an element, which a list gets as a change of its own.
func isTried(change edit.Change, v *edit.Value) bool {
	return change != edit.Null || v.Parent == nil || v.Parent.Type != schema.Array
}
