package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/program"
)

// Judges reports whether the source has any bearing on a finding.
func Judges(f *finding.Finding) bool {
	switch {
	case f.Kind.IsModel() && f.Severity > finding.Info && !slices.ContainsFunc(f.Changes, func(c finding.Change) bool { return !mayBeUncalled(c) }):
		return true // whatever it is, the operation may never be called
	case f.Kind.IsModel() && !slices.ContainsFunc(f.Changes, isOfResponse):
		return false
	}
	return f.Event != 0 && (f.Kind == schema.Responses || f.Kind.IsModel()) && (f.Event != finding.Appeared || len(f.Path) > 0)
}

// Question is what a change did, and where.
type Question struct {
	Event   finding.Event
	Changes []finding.Change
}

type answer struct {
	question int
	verdict  finding.Verdict
}

// Judge returns a verdict for each question. After an error, those that it did not get to are unknown.
// One without an event has no impact, unless its operation is never called.
func (s Source) Judge(ctx context.Context, questions []Question) ([]finding.Verdict, error) {
	verdicts := slices.Repeat([]finding.Verdict{{Impact: finding.Unknown, Doubt: "the source was not analysed"}}, len(questions))
	return verdicts, within(ctx, s, func(ctx context.Context, w *program.Workspace, give func(answer)) (broken error) {
		var open []Question
		var numbers []int
		for i, q := range withoutUncalled(ctx, w, questions) {
			if verdict, ok := withoutCode(q); ok {
				give(answer{i, verdict})
			} else {
				open = append(open, q)
				numbers = append(numbers, i)
			}
		}
		known := subjects{}
		foci := locate(ctx, w, open, known)
		for _, batch := range batches(ctx, w, open, foci) {
			s.Progress("following responses through the provider")
			a, err := s.analyse(ctx, w, batch.roots)
			if err != nil {
				return err
			}
			for _, i := range batch.questions {
				if ctx.Err() == nil {
					give(answer{numbers[i], a.judge(open[i], foci, known)})
				}
				broken = cmp.Or(broken, a.checkOverrides(s.Overrides, open[i]))
			}
			broken = cmp.Or(a.program.Broken, broken)
		}
		return broken
	}, func(a answer) { verdicts[a.question] = a.verdict })
}

func (a *analysis) checkOverrides(overrides []bind.Override, q Question) error {
	for _, override := range overrides {
		applies := slices.ContainsFunc(q.Changes, func(c finding.Change) bool { return override.Contract.MatchesContract(c.Contract) })
		if applies && !a.binder.Decodes(override.Type) {
			return fmt.Errorf("no response is decoded into %s; under `types`, write the package's name and the type's, such as godo.dropletRoot", override.Type)
		}
	}
	return nil
}

// subjects keeps the tree of each contract of a model, once it has been written out.
type subjects map[*schema.Contract]*schema.Node

// of returns a change's contract as it was when the code was written for it.
func (s subjects) of(change finding.Change) bind.Subject {
	if old := change.OldContract; change.Model != nil && old != nil && old.Root != nil {
		if s[old] == nil {
			s[old] = change.Model.Unfold(old.Root)
		}
		return bind.Subject{ID: change.Contract, Root: s[old], XML: old.XML}
	}
	for _, contract := range []*schema.Contract{change.OldContract, change.NewContract} {
		if contract != nil && contract.Root != nil {
			return bind.Subject{ID: change.Contract, Root: contract.Root, XML: contract.XML}
		}
	}
	return bind.Subject{ID: change.Contract, Root: &schema.Node{}}
}

// locate finds the code that makes each contract's call, in one pass over the source.
func locate(ctx context.Context, w *program.Workspace, questions []Question, known subjects) map[schema.ID]*program.Focus {
	foci := map[schema.ID]*program.Focus{}
	var calls []program.Call
	var owners []schema.ID
	for _, q := range questions {
		for _, change := range q.Changes {
			if foci[change.Contract] != nil {
				continue
			}
			foci[change.Contract] = &program.Focus{}
			if !isOfResponse(change) {
				continue
			}
			own := bind.Calls(change.Contract, known.of(change).Root)
			if name := operationName(change); name != "" && change.Contract.Operation == "" {
				own = append(own, bind.Operation(name))
			}
			for _, call := range own {
				calls = append(calls, call)
				owners = append(owners, change.Contract)
			}
		}
	}
	for i, focus := range w.Locate(ctx, calls) {
		foci[owners[i]].Join(focus)
	}
	return foci
}

// batch is the questions that one load answers.
type batch struct {
	roots     *program.Roots
	questions []int
	keys      []string
}

func batches(ctx context.Context, w *program.Workspace, questions []Question, foci map[schema.ID]*program.Focus) (all []*batch) {
	for i, q := range questions {
		focus := &program.Focus{}
		for _, change := range q.Changes {
			focus.Join(foci[change.Contract])
		}
		n := slices.IndexFunc(all, func(b *batch) bool { return b.roots.Include(focus) })
		if n < 0 {
			n = len(all)
			all = append(all, &batch{roots: &program.Roots{}})
			all[n].roots.Include(focus)
		}
		all[n].questions = append(all[n].questions, i)
		for _, change := range q.Changes {
			if key := lastKey(change.Path); key != "" && !slices.Contains(all[n].keys, key) {
				all[n].keys = append(all[n].keys, key)
			}
		}
	}
	for _, b := range all {
		w.Widen(ctx, b.roots, b.keys)
	}
	return all
}

func lastKey(path schema.Path) string {
	for _, step := range slices.Backward(path) {
		if step.Kind == schema.FieldStep {
			return step.Key
		}
	}
	return ""
}
