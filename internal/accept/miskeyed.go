package accept

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Outputs that are keyed by value are accepted for each resource. Recording does not accept them, and forgets that
// they were accepted only once they are mended.

func miskeyedMark(address string) string { return string(finding.MarkOf(address)) }

// SplitMiskeyed divides resources by whether a snapshot has accepted their outputs.
func SplitMiskeyed(snapshot *schema.Set, miskeyed []schema.Miskeyed) (open, waived []schema.Miskeyed) {
	isWaived := map[string]bool{}
	for _, w := range snapshot.Waived {
		for _, mark := range w.Miskeyed {
			isWaived[mark] = true
		}
	}
	for _, resource := range miskeyed {
		if isWaived[miskeyedMark(resource.Address)] {
			waived = append(waived, resource)
		} else {
			open = append(open, resource)
		}
	}
	return open, waived
}

// WaiveMiskeyed has a snapshot accept those of the findings that are about outputs keyed by value.
func WaiveMiskeyed(snapshot *schema.Set, findings []*finding.Finding) {
	for _, f := range findings {
		if !f.Miskeyed {
			continue
		}
		w := schema.Waiver{Rule: string(f.Rule), Contract: f.Contracts[0], Path: f.Path}
		for _, address := range f.Addresses {
			w.Miskeyed = append(w.Miskeyed, miskeyedMark(address))
		}
		slices.Sort(w.Miskeyed)
		snapshot.Waived = append(slices.Clip(snapshot.Waived), w)
	}
}

// lastingMiskeyed returns the waivers of known, for the resources that observed still shows so.
func lastingMiskeyed(known, observed *schema.Set) (lasting []schema.Waiver) {
	var marks []string
	for _, resource := range observed.Miskeyed {
		marks = append(marks, miskeyedMark(resource.Address))
	}
	for _, w := range known.Waived {
		mended := collect.Without(w.Miskeyed, marks)
		w.Miskeyed = collect.Without(w.Miskeyed, mended)
		if len(w.Miskeyed) > 0 {
			lasting = append(lasting, w)
		}
	}
	return lasting
}
