package monitor

import (
	"context"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/edit"
)

var eventOfChange = map[edit.Change]finding.Event{edit.Null: finding.Null, edit.Absent: finding.Absent, edit.NullElement: finding.Null, edit.Retyped: finding.Retyped}

// questionOf puts a trial to the source as if the API had made its change. ok is false for one that is no change of shape.
func questionOf(t report.Trial, contracts *schema.Set) (q source.Question, ok bool) {
	contract := contracts.Contracts[t.Contract]
	change := edit.Change(t.Change)
	old := contract.Root.At(t.Path)
	if old == nil || contract.XML && change != edit.Absent {
		return q, false
	}
	changed := &schema.Node{Facts: schema.Facts{Types: schema.Null}}
	path := t.Path
	q.Event = eventOfChange[change]
	switch change {
	case edit.NullElement:
		old = old.Elem
		path = path.With(schema.AnyElem)
	case edit.Retyped:
		changed.Types = edit.OtherType(old.Types)
	case edit.Empty:
		changed = old
		q.Event = map[schema.Types]finding.Event{schema.Object: finding.EmptyObject, schema.Array: finding.EmptyArray, schema.String: finding.EmptyString}[old.Types&^schema.Null]
	default:
	}
	q.Changes = []finding.Change{{Contract: t.Contract, Path: path, Old: old, New: changed, OldContract: contract}}
	return q, q.Event != 0
}

// predict gives each trial in r the impact that the source alone would.
func (m *Monitor) predict(ctx context.Context, r *report.Report, contracts *schema.Set) {
	var questions []source.Question
	var asked []*report.Trial
	for i := range r.Trials {
		if q, ok := questionOf(r.Trials[i], contracts); ok {
			questions = append(questions, q)
			asked = append(asked, &r.Trials[i])
		}
	}
	verdicts, err := m.source(m.Config.Source).Judge(ctx, questions)
	r.Fail("", err)
	for i, t := range asked {
		t.Predicted = &verdicts[i]
	}
}
