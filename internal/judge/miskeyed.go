package judge

import (
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Miskeyed reports the observed resources whose outputs are keyed by value. That is no change, so it does not matter
// whether the snapshot has them so, but only whether it has accepted them. changes are the findings of a comparison,
// if there was one. A resource is left out if one of them already names the key that it has lost.
func (j *Judge) Miskeyed(probe string, snapshot, observed *schema.Set, changes []*finding.Finding) *report.Report {
	isLeftOut := func(resource schema.Miskeyed) bool {
		isAbout := func(f *finding.Finding) bool { return namesLostKey(f, resource) }
		return !j.Focus.includes(schema.ResourceSort.Of(resource.Type)) || slices.ContainsFunc(changes, isAbout)
	}
	open, waived := accept.SplitMiskeyed(snapshot, slices.DeleteFunc(slices.Clone(observed.Miskeyed), isLeftOut))
	r := j.Ignores.Apply(diff.MiskeyedFindings(probe, open))
	for _, f := range diff.MiskeyedFindings(probe, waived) {
		r.Ignored = append(r.Ignored, acceptedFinding(f))
	}
	return r
}

func namesLostKey(f *finding.Finding, resource schema.Miskeyed) bool {
	isOfType := slices.Contains(f.Contracts, schema.ResourceSort.Of(resource.Type))
	return f.Rule == rules.KeyedByValue && (isOfType || slices.Contains(f.Addresses, resource.Address))
}
