package diff

import (
	"maps"
	"slices"
	"strconv"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/urn"
)

// MiskeyedFindings makes one finding for each type whose outputs are keyed by value. It needs no old side.
func MiskeyedFindings(probe string, miskeyed []schema.Miskeyed) (findings []*finding.Finding) {
	byType := map[string][]schema.Miskeyed{}
	for _, resource := range miskeyed {
		byType[resource.Type] = append(byType[resource.Type], resource)
	}
	for _, token := range slices.Sorted(maps.Keys(byType)) {
		findings = append(findings, miskeyedFinding(probe, token, byType[token]))
	}
	return findings
}

func miskeyedFinding(probe, token string, resources []schema.Miskeyed) *finding.Finding {
	var addresses, lacks []string
	for _, resource := range resources {
		addresses = append(addresses, resource.Address)
		for _, name := range resource.Lacks {
			lacks = append(lacks, strconv.Quote(name))
		}
	}
	keys := "its keys"
	if len(lacks) > 0 {
		keys = list(collect.SortedUnion(lacks))
	}
	// Any other provider may find its object by the id alone.
	rule := rules.KeyEqualsValue
	consequence := "whatever reads them will not find "
	if urn.IsDynamic(token) {
		rule = rules.KeyedByValue
		consequence = "drift predicts that delete and update will fail: the provider is handed them, and will not find "
	}
	f := rules.LookUp(rule).NewFinding(probe, token)
	f.Kind = schema.State
	f.Contracts = []schema.ID{schema.ResourceSort.Of(token)}
	f.Path = schema.Path{schema.Field(schema.Outputs)}
	f.Addresses = collect.SortedUnion(addresses)
	f.Before = "keyed by name"
	f.After = "keyed by value"
	f.Miskeyed = true
	f.Describe(f.Path.String()+" are keyed by value instead of by name, so "+consequence+keys, finding.Rate{})
	return f
}

// isMiskeyed reports whether a difference is in the outputs of a type that MiskeyedFindings speaks of.
func (d Difference) isMiskeyed() bool {
	isOfType := func(resource schema.Miskeyed) bool { return resource.Type == d.Contract.Subject }
	return len(d.Path) == 1 && d.Path.Key() == schema.Outputs && slices.ContainsFunc(d.sets.after.Miskeyed, isOfType)
}
