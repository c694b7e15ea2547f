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
	if f.Kind.IsModel() {
		isSurelyCalled := func(c finding.Change) bool { return !mayBeUncalled(c) }
		if f.Severity > finding.Info && !slices.ContainsFunc(f.Changes, isSurelyCalled) {
			return true // whatever the change is, the operation may never be called
		}
		if !slices.ContainsFunc(f.Changes, isOfResponse) {
			return false
		}
	} else if f.Kind != schema.Responses {
		return false
	}
	isNewContract := f.Event == finding.Appeared && len(f.Path) == 0
	return f.Event != 0 && !isNewContract
}

// QuestionOf returns what to ask the source about a finding.
func QuestionOf(f *finding.Finding) Question {
	return Question{Event: f.Event, Changes: f.Changes, IsVariation: f.Classification.IsVariation()}
}

// Question is what a change did, and where.
type Question struct {
	Event   finding.Event
	Changes []finding.Change
	// IsVariation means that it is only newly seen or explained, and no change in the API.
	IsVariation bool
}

type answer struct {
	question int
	verdict  finding.Verdict
}

// Judge returns a verdict for each question. After an error, those that it did not get to are unknown.
// One without an event has no impact, unless its operation is never called.
func (s Source) Judge(ctx context.Context, questions []Question) ([]finding.Verdict, error) {
	unanswered := finding.Verdict{Impact: finding.Unknown, Doubt: "the source was not analysed"}
	verdicts := slices.Repeat([]finding.Verdict{unanswered}, len(questions))
	work := func(ctx context.Context, w *program.Workspace, give func(answer)) error {
		return s.answerAll(ctx, w, questions, give)
	}
	err := within(ctx, s, work, func(a answer) { verdicts[a.question] = a.verdict })
	return verdicts, err
}

// answerAll goes on past code that does not compile, and returns the first such fault at the end.
func (s Source) answerAll(ctx context.Context, w *program.Workspace, questions []Question, give func(answer)) error {
	var open []numbered
	for i, q := range withoutUncalled(ctx, w, questions) {
		if verdict, ok := withoutCode(q); ok {
			give(answer{question: i, verdict: verdict})
		} else {
			open = append(open, numbered{Question: q, number: i})
		}
	}
	known := locate(ctx, w, open)
	var fault error
	for _, b := range batches(ctx, w, open, known) {
		s.Progress("following responses through the provider")
		a, err := s.analyse(ctx, w, b.roots)
		if err != nil {
			return err
		}
		for _, q := range b.questions {
			if ctx.Err() == nil {
				give(answer{question: q.number, verdict: a.judge(q.Question, known)})
			}
			fault = cmp.Or(fault, a.checkOverrides(s.Overrides, q.Question))
		}
		fault = cmp.Or(a.program.Broken, fault)
	}
	return fault
}

// numbered is a question with its index among all that were asked.
type numbered struct {
	Question
	number int
}

func (a *analysis) checkOverrides(overrides []bind.Override, q Question) error {
	for _, override := range overrides {
		applies := func(c finding.Change) bool { return override.Contract.MatchesContract(c.Contract) }
		if slices.ContainsFunc(q.Changes, applies) && !a.binder.Decodes(override.Type) {
			return fmt.Errorf("no response is decoded into %s; "+
				"under `types`, write the package's name and the type's, such as godo.dropletRoot", override.Type)
		}
	}
	return nil
}
