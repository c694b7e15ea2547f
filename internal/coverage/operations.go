package coverage

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

var allOperations = []finding.Operation{finding.Create, finding.Read, finding.Update, finding.Delete}

// tried has the operations that some probe has run, by the name of their type. A command's snapshot lists those with a
// sound baseline. Any other probe that runs a provider has it read.
func (w watchers) tried() map[string][]finding.Operation {
	tried := map[string][]finding.Operation{}
	add := func(label string, operation finding.Operation) {
		name := schema.ReaderOf(label).String()
		tried[name] = append(tried[name], operation)
	}
	for _, set := range w.answers {
		for label, operations := range set.Operations {
			for _, operation := range operations {
				add(label, finding.Operation(operation))
			}
		}
		if len(set.Operations) > 0 {
			continue
		}
		for _, c := range set.Contracts {
			for _, label := range c.Resources {
				add(label, finding.Read)
			}
		}
	}
	return tried
}

// addOperations gives each type in a tally its operations, and counts them.
func (w watchers) addOperations(tally *report.Tally, types finding.Readers) (counts []report.OperationTally) {
	isData := map[string]bool{}
	for _, id := range types {
		isData[id.String()] = id.Sort == schema.DataSort
	}
	tried := w.tried()
	for _, operation := range allOperations {
		count := report.OperationTally{Operation: operation}
		for i := range tally.Items {
			item := &tally.Items[i]
			if isData[item.Name] && operation != finding.Read {
				continue
			}
			count.Total++
			if slices.Contains(tried[item.Name], operation) {
				count.Tried++
				item.Tried = append(item.Tried, operation)
			} else {
				item.Untried = append(item.Untried, operation)
			}
		}
		counts = append(counts, count)
	}
	return counts
}
