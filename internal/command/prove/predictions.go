package prove

import (
	"context"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
)

// predict gives each of the report's trials the impact that the source alone would, to show where the two disagree.
func (p *proof) predict(ctx context.Context, all *results, contracts *schema.Set) {
	var questions []source.Question
	var asked []*report.Trial
	for i, m := range all.mutations {
		tried := &p.report.Trials[i]
		if question, ok := questionOf(m.Event, contracts.Contracts[m.Contract], tried.Path); ok {
			questions = append(questions, question)
			asked = append(asked, tried)
		}
	}
	verdicts, err := p.Judge.Source(p.Observer.Config.Source).Judge(ctx, questions)
	p.report.Fail("", err)
	for i, tried := range asked {
		tried.Predicted = &verdicts[i]
	}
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
