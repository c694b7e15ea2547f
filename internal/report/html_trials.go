package report

import (
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/schema"
)

// responseMap is one response of one resource, with the outcome of each change to each field.
type responseMap struct {
	Resource string
	Contract schema.ID
	Rows     []*mapRow
	// IsOpen is set if some trial panics, hangs or replaces the resource.
	IsOpen bool
}

// mapRow is one field, with its trials by the name of their change.
type mapRow struct {
	Path     schema.Path
	Outcomes map[string]Trial
}

// mapColumns has the name of each kind of mutation.
var mapColumns = mutate.Names()

func responseMaps(trials []Trial) (all []*responseMap) {
	type response struct {
		probe, resource string
		contract        schema.ID
	}
	responseOf := func(t Trial) response { return response{probe: t.Probe, resource: t.Resource, contract: t.Contract} }
	for _, ofResponse := range partition(trials, responseOf) {
		all = append(all, newResponseMap(ofResponse))
	}
	return all
}

func newResponseMap(trials []Trial) *responseMap {
	m := &responseMap{Resource: trials[0].Resource, Contract: trials[0].Contract}
	for _, ofField := range partition(trials, func(t Trial) string { return t.Path.String() }) {
		row := &mapRow{Path: ofField[0].Path, Outcomes: map[string]Trial{}}
		for _, trial := range ofField {
			row.Outcomes[trial.Change] = trial
			if trial.Impact == finding.Panic || trial.Impact == finding.Hang || trial.Impact == finding.Replace {
				m.IsOpen = true
			}
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}
