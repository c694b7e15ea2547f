package source

import (
	"context"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/program"
)

// locate finds the code that makes each contract's call, in one pass over the source.
func locate(ctx context.Context, w *program.Workspace, questions []numbered) located {
	known := located{focuses: map[schema.ID]*program.Focus{}, unfolded: map[*schema.Contract]*schema.Node{}}
	var calls []program.Call
	var owners []*program.Focus
	for _, q := range questions {
		for _, change := range q.Changes {
			if known.focuses[change.Contract] != nil {
				continue
			}
			focus := &program.Focus{}
			known.focuses[change.Contract] = focus
			for _, call := range known.callsOf(change) {
				calls = append(calls, call)
				owners = append(owners, focus)
			}
		}
	}
	for i, focus := range w.Locate(ctx, calls) {
		owners[i].Join(focus)
	}
	return known
}

// located is what is known of the changed contracts before any code is loaded.
type located struct {
	// focuses holds the code that makes each one's call.
	focuses map[schema.ID]*program.Focus
	// unfolded keeps the tree of each contract of a model, once its references have been written out.
	unfolded map[*schema.Contract]*schema.Node
}

// callsOf describes how the source may name the call that a change is in.
func (l located) callsOf(change finding.Change) []program.Call {
	if !isOfResponse(change) {
		return nil
	}
	calls := bind.Calls(change.Contract, l.subjectOf(change).Root)
	if name := operationName(change); name != "" && change.Contract.Operation == "" {
		calls = append(calls, bind.Operation(name))
	}
	return calls
}

// subjectOf returns a change's contract as it was when the code was written for it.
func (l located) subjectOf(change finding.Change) bind.Subject {
	if old := change.OldContract; change.Model != nil && old != nil && old.Root != nil {
		if l.unfolded[old] == nil {
			l.unfolded[old] = change.Model.Unfold(old.Root)
		}
		return bind.Subject{ID: change.Contract, Root: l.unfolded[old], XML: old.XML}
	}
	for _, contract := range []*schema.Contract{change.OldContract, change.NewContract} {
		if contract != nil && contract.Root != nil {
			return bind.Subject{ID: change.Contract, Root: contract.Root, XML: contract.XML}
		}
	}
	return bind.Subject{ID: change.Contract, Root: &schema.Node{}}
}

// batch is the questions that one load answers.
type batch struct {
	roots     *program.Roots
	questions []numbered
	// keys are those that changed.
	keys []string
}

// batches puts each question in the first load that has room for its code.
func batches(ctx context.Context, w *program.Workspace, questions []numbered, known located) (all []*batch) {
	for _, q := range questions {
		focus := &program.Focus{}
		for _, change := range q.Changes {
			focus.Join(known.focuses[change.Contract])
		}
		n := slices.IndexFunc(all, func(b *batch) bool { return b.roots.Include(focus) })
		if n < 0 {
			n = len(all)
			all = append(all, &batch{roots: &program.Roots{}})
			all[n].roots.Include(focus)
		}
		all[n].add(q)
	}
	for _, b := range all {
		w.Widen(ctx, b.roots, b.keys)
	}
	return all
}

func (b *batch) add(q numbered) {
	b.questions = append(b.questions, q)
	for _, change := range q.Changes {
		if key := lastKey(change.Path); key != "" && !slices.Contains(b.keys, key) {
			b.keys = append(b.keys, key)
		}
	}
}

func lastKey(path schema.Path) string {
	for _, step := range slices.Backward(path) {
		if step.Kind == schema.FieldStep {
			return step.Key
		}
	}
	return ""
}
