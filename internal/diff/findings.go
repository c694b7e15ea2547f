package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// finding makes one of a group and all that was folded into it.
func (g *group) finding(probe string) *finding.Finding {
	lead := g.lead()
	differences := g.everywhere()
	f := g.newFinding(probe)
	f.Kind = lead.Kind
	f.Severity = g.severity()
	f.Evidence = evidenceOf(differences)
	f.Variants = variantsOf(differences)
	f.Path = lead.Path.Outside()
	if len(f.Path) < len(lead.Path) {
		f.Inside = lead.Path[len(f.Path)+1:]
	}
	if f.Kind == schema.Responses && lead.isHarmful() {
		strongest := slices.MinFunc(differences, byStrength)
		f.Classification = strongest.Classification
		f.Because = strongest.Because
	}
	if !slices.ContainsFunc(differences, func(d Difference) bool { return d.Unasked == "" }) {
		f.Because = lead.Unasked
		f.Event = 0 // which leaves nothing to look for in the provider
	}
	g.addChanges(f)
	f.Contracts = g.inReportOrder(f.Contracts)
	g.describe(f, differences)
	return f
}

// byStrength puts first the difference that speaks most for a change.
func byStrength(a, b Difference) int {
	return cmp.Or(cmp.Compare(b.Severity(), a.Severity()), cmp.Compare(a.Classification, b.Classification))
}

func (g *group) newFinding(probe string) *finding.Finding {
	return g.lead().Rule.NewFinding(probe, g.path, g.detail)
}

// addChanges adds the group's own changes to a finding, and then each folded group as a part.
func (g *group) addChanges(f *finding.Finding) {
	for _, d := range g.differences {
		f.Contracts = append(f.Contracts, d.Contract)
		f.Changes = append(f.Changes, d.Change)
		if d.NewContract != nil && len(d.NewContract.Addresses) > 0 {
			f.Addresses = collect.SortedUnion(f.Addresses, d.NewContract.Addresses)
		}
	}
	for _, part := range slices.Concat(g.elsewhere, g.companions) {
		f.Also = append(f.Also, finding.Part{ID: part.newFinding(f.Probe).ID, Path: part.lead().Path})
		part.addChanges(f)
	}
}

// inReportOrder sorts a finding's contracts. Reports show the path under the first, and in a model or
// a provider the others may have it elsewhere. So one that has the group's own path comes first.
func (g *group) inReportOrder(contracts []schema.ID) []schema.ID {
	contracts = schema.SortedIDs(contracts)
	if kind := g.lead().Kind; !kind.IsModel() && kind != schema.TerraformProvider {
		return contracts
	}
	i := slices.IndexFunc(contracts, func(id schema.ID) bool {
		return slices.ContainsFunc(g.differences, func(d Difference) bool { return d.Contract == id })
	})
	return slices.Concat(contracts[i:i+1], contracts[:i], contracts[i+1:])
}

// describe gives a finding its words.
func (g *group) describe(f *finding.Finding, differences []Difference) {
	whole := sum(differences)
	text := whole.condition().describe(whole)
	f.Before = text.before
	f.After = text.after
	subject := subjectOf(whole)
	predicate := text.predicate
	if whole.isAgainstSpec() && whole.isHarmful() && whole.Fact != SpecMatch {
		predicate = fmt.Sprintf("breaks the spec: responses have %s, where it promises %s", text.after, text.before)
		f.Advice = "Do not rely on the spec here, and tell the API's owner"
	}
	if whole.Fact == Status && f.IsNowNotFound() && whole.OldContract.Announced.Deprecated {
		f.Advice = rules.Removed(whole.OldContract.Announced)
	}
	if whole.OldContract != nil && whole.OldContract.OtherVersion {
		predicate += ", in another version of the API"
	}
	if f.Variants != nil {
		predicate += " where " + list(f.Variants)
	}
	if paths := g.countPaths(); f.Kind.IsModel() && paths > 1 {
		predicate += fmt.Sprintf(", in a type that shows at %d paths", paths)
	}
	if f.Kind == schema.TerraformProvider && len(g.elsewhere) > 0 {
		predicate += fmt.Sprintf(", in %d types", len(f.Contracts))
		if paths := g.countPaths(); paths > 1 {
			subject = cmp.Or(f.Path.Key(), subject)
			predicate += fmt.Sprintf(" and at %d paths", paths)
		}
	}
	if len(g.companions) > 0 {
		var keys []string
		for _, companion := range g.companions {
			keys = append(keys, companion.lead().Path.Key())
		}
		predicate += ", together with " + list(keys)
	}
	f.Describe(subject+" "+predicate, rateOf(differences))
}

func (g *group) countPaths() int {
	paths := map[string]bool{g.path: true}
	for _, other := range g.elsewhere {
		paths[other.path] = true
	}
	return len(paths)
}

// variantsOf names the variants that the differences are confined to, or is nil if they are not.
func variantsOf(differences []Difference) []string {
	var names []string
	for _, d := range differences {
		if d.Variant.Key == "" {
			return nil
		}
		names = append(names, variantName(d.Variant))
	}
	return collect.SortedUnion(names)
}

// sum returns the first difference, with the nodes that all of them have together.
func sum(differences []Difference) Difference {
	whole := differences[0]
	if len(differences) == 1 || whole.Side != Sampled {
		return whole
	}
	whole.Old = nil
	whole.New = nil
	for _, d := range differences {
		whole.Old = schema.Union(whole.Old, withoutChildren(d.Old))
		whole.New = schema.Union(whole.New, withoutChildren(d.New))
	}
	for _, d := range differences {
		if d.Rule.Event == finding.NewWord && d.Old != nil {
			// A value is new if it is new to any one contract.
			fresh := collect.Without(d.New.AllWords(), d.Old.AllWords())
			whole.Old.Enum = collect.Without(whole.Old.AllWords(), fresh)
		}
	}
	return whole
}

func withoutChildren(n *schema.Node) *schema.Node {
	if n == nil {
		return nil
	}
	return (&schema.Node{Facts: n.Facts, Enum: n.Enum, Seen: n.Seen}).Clone()
}

// rateOf is zero where nothing was counted, as in a schema.
func rateOf(differences []Difference) finding.Rate {
	rate := finding.Rate{Unit: unitOf(differences[0])}
	for _, d := range differences {
		rate.Count += d.showing.Values()
		rate.Total += d.chances
	}
	if rate.Total == 0 {
		return finding.Rate{}
	}
	return rate
}

func unitOf(d Difference) string {
	switch {
	case d.Path.HasWildcard():
		return "values"
	case d.Kind == schema.State:
		return "resources"
	}
	return "responses"
}

// subjectOf returns what a headline starts with.
func subjectOf(d Difference) string {
	isGraphQL := d.Kind == schema.GraphQL
	switch {
	case isGraphQL && d.Contract.IsEndpoint() && d.Home.isDefinite():
		return d.Path.String() + " (" + d.Home.Type + ")"
	case isGraphQL && d.Contract.Sort == schema.TypeSort && len(d.Path) > 0:
		return d.Contract.Subject + "." + d.Path[0].Key + strings.TrimPrefix(d.Path[1:].String(), "$")
	case len(d.Path) > 0:
		return d.Path.String()
	case d.Fact == BasePath:
		return "The base path"
	case d.Fact == SpecMatch:
		return "Most endpoints"
	case d.Fact == Status:
		return "The request"
	case d.Kind == schema.Responses:
		return "The body"
	case d.Fact == Offer && d.family != "":
		return d.family
	}
	return d.Contract.String()
}
