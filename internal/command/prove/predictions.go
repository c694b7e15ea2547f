package prove

import (
	"cmp"
	"context"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/trial"
)

// predictions are what the source alone says of some mutations.
type predictions map[mutate.Mutation]*finding.Verdict

// predict asks the source about each mutation that is a change of shape.
func (p *proof) predict(ctx context.Context, all *results, contracts *schema.Set) predictions {
	var questions []source.Question
	var asked []mutate.Mutation
	for _, m := range all.mutations {
		if question, ok := questionOf(m.Event, contracts.Contracts[m.Contract], all.worst(m).At); ok {
			questions = append(questions, question)
			asked = append(asked, m)
		}
	}
	verdicts, err := p.Judge.Source(p.Observer.Config.Source).Judge(ctx, questions)
	p.report.Fail("", err)
	predicted := predictions{}
	for i, m := range asked {
		predicted[m] = &verdicts[i]
	}
	return predicted
}

// sitesOf returns the lines of a trial, each with its guard where the source has predicted that line too.
func (p predictions) sitesOf(result trial.Result) []finding.Site {
	sites := slices.Clone(result.Sites)
	for _, predicted := range cmp.Or(p[result.Mutation], &finding.Verdict{}).Sites {
		if i := slices.IndexFunc(sites, predicted.IsSameLine); i >= 0 {
			sites[i].Guard = predicted.Guard
			sites[i].Code = predicted.Code
			sites[i].Excerpt = predicted.Excerpt
			sites[i].ExcerptLine = predicted.ExcerptLine
		}
	}
	return sites
}

// emptyEvents has what it is for a value of each type to be empty.
var emptyEvents = map[schema.Types]finding.Event{
	schema.Object: finding.EmptyObject, schema.Array: finding.EmptyArray, schema.String: finding.EmptyString,
}

// questionOf puts a mutation to the source as if the API had made it. ok is false for one that is no change of shape.
func questionOf(event finding.Event, contract *schema.Contract, path schema.Path) (question source.Question, ok bool) {
	if contract == nil || contract.Root == nil {
		return source.Question{}, false
	}
	old := contract.Root.At(path)
	if old == nil || contract.XML && event != finding.Absent {
		return source.Question{}, false
	}
	change := finding.Change{Contract: contract.ID, Path: path, Old: old, OldContract: contract}
	change.New = &schema.Node{Facts: schema.Facts{Types: schema.Null}}
	switch event {
	case finding.Null, finding.Absent:
	case finding.NullElement:
		event = finding.Null
		change.Old = old.Elem
		change.Path = path.With(schema.AnyElem)
	case finding.Retyped:
		change.New.Types = mutate.OtherType(old.Types)
	case finding.Empty:
		change.New = old
		event, ok = emptyEvents[old.Types&^schema.Null]
		if !ok {
			return source.Question{}, false
		}
	default:
		return source.Question{}, false
	}
	return source.Question{Event: event, Changes: []finding.Change{change}}, true
}
