package report

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/schema"
)

// responseMap is one response in one operation of a type, with the outcome of each change to each field.
// The changes of the call itself have a map too.
type responseMap struct {
	Name string
	// Columns are the changes that were tried in it.
	Columns []string
	Rows    []*mapRow
	// Worst is the impact of its worst trial that was not expected.
	Worst finding.Impact
}

// mapRow is one field, with its trials by the name of their change.
type mapRow struct {
	Name     string
	Outcomes map[string]Trial
}

// responseMaps keeps those of one type together, in the order of its life.
func responseMaps(trials []Trial) (all []*responseMap) {
	type owner struct{ probe, resource string }
	type response struct {
		operation finding.Operation
		contract  schema.ID
	}
	ownerOf := func(t Trial) owner { return owner{probe: t.Probe, resource: t.Resource} }
	responseOf := func(t Trial) response { return response{operation: t.Operation, contract: t.Contract} }
	for _, ofType := range partition(trials, ownerOf) {
		slices.SortStableFunc(ofType, func(a, b Trial) int {
			return slices.Index(finding.Operations, a.Operation) - slices.Index(finding.Operations, b.Operation)
		})
		for _, ofResponse := range partition(ofType, responseOf) {
			all = append(all, newResponseMap(ofResponse))
		}
	}
	return all
}

func newResponseMap(trials []Trial) *responseMap {
	first := trials[0]
	isOfCall := kindOf(first.Change).Call != nil
	m := &responseMap{Name: first.Resource + " " + string(first.Operation)}
	if !isOfCall {
		m.Name += ": " + first.Contract.String()
	}
	m.Columns = slices.DeleteFunc(mutate.Names(), func(change string) bool {
		return !slices.ContainsFunc(trials, func(t Trial) bool { return t.Change == change })
	})
	for _, ofField := range partition(trials, func(t Trial) string { return t.Path.String() }) {
		row := &mapRow{Name: ofField[0].Path.String(), Outcomes: map[string]Trial{}}
		if isOfCall {
			row.Name = "the call"
		}
		for _, trial := range ofField {
			row.Outcomes[trial.Change] = trial
			if !trial.Expected && trial.Impact.Compare(m.Worst) > 0 {
				m.Worst = trial.Impact
			}
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}
