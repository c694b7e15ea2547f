package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

type cause struct {
	rule        finding.RuleID
	path, event string
}

func causeOf(v Difference) cause {
	key := cause{v.Rule.ID, v.Path.String(), conditionOf[v.Rule.ID].describe(v).cause}
	if !v.Kind.Declared() {
		return key
	}
	// Resources are declared one by one, so a like change to two is two events.
	if len(v.Path) == 0 || v.Rule.Severity > finding.Info && !v.Kind.IsModel() {
		key.event += "\x00" + cmp.Or(v.Family, v.Contract.String())
	}
	// Two types may change alike at one path. For OpenAPI that has always been one finding, whose id must last.
	if len(v.Path) > 0 && v.Kind.IsModel() && v.Kind != schema.OpenAPI {
		key.event += "\x00" + cmp.Or(v.Home.definiteOwner(), v.Contract.String())
	}
	// A Pulumi property is declared as an input and again as an output.
	if v.Kind == schema.PulumiPackage && len(v.Path) > 1 && (v.Path[0].Key == schema.Inputs || v.Path[0].Key == schema.Outputs) {
		key.path = v.Path[1:].String()
	}
	return key
}

// gainedWords spells the values that an enum of a model gained, and is empty for any other change.
func gainedWords(v Difference) string {
	if !v.Kind.IsModel() || v.Rule.ID != rules.EnumValueAdded {
		return ""
	}
	return fmt.Sprintf("%q", newWords(v))
}

// Group makes one finding of the verdicts that share a cause.
func Group(probe string, verdicts []Difference) []*finding.Finding {
	groups := map[cause]*group{}
	for _, verdict := range verdicts {
		key := causeOf(verdict)
		// Two types may have an enum at one path. The first keeps the id that the path alone gives.
		if first := groups[key]; first != nil && gainedWords(first.lead()) != gainedWords(verdict) {
			key.event += "\x00" + gainedWords(verdict)
		}
		if groups[key] == nil {
			groups[key] = &group{cause: key}
		}
		groups[key].verdicts = append(groups[key].verdicts, verdict)
	}
	// A key that is gone from one endpoint and only sometimes missing from
	// another has one cause.
	for key, g := range groups {
		if partly := groups[cause{rules.BecameOptional, key.path, ""}]; key.rule == rules.FieldRemoved && partly != nil {
			partly.verdicts = append(partly.verdicts, g.verdicts...)
			delete(groups, key)
		}
	}
	findings := make([]*finding.Finding, 0, len(groups))
	for _, g := range foldHomes(fold(groups)) {
		findings = append(findings, g.finding(probe))
	}
	finding.Sort(findings)
	return findings
}

// foldHomes joins the groups of a model that are one change to
// one named type, under the first. A change that alternatives share joins a like one of any type.
func foldHomes(groups []*group) []*group {
	type origin struct {
		home
		rule  finding.RuleID
		event string
	}
	leaders := map[origin]*group{}
	folded := map[*group]bool{}
	join := func(g *group, sought, offered []home) {
		leader := g
		event := cmp.Or(gainedWords(g.lead()), g.event)
		for _, h := range sought {
			if known := leaders[origin{h, g.rule, event}]; known != nil {
				leader = known
				folded[g] = true
				leader.kin = append(leader.kin, g)
				break
			}
		}
		for _, h := range slices.Concat(sought, offered) {
			key := origin{h, g.rule, event}
			leaders[key] = cmp.Or(leaders[key], leader)
		}
	}
	var shared []*group
	for _, g := range groups {
		definite, inAlternatives := g.homes()
		if len(definite) > 0 {
			join(g, definite, []home{g.anyHome()})
		} else if inAlternatives {
			shared = append(shared, g)
		}
	}
	for _, g := range shared {
		join(g, []home{g.anyHome()}, nil)
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return folded[g] })
}

func (g *group) homes() (definite []home, inAlternatives bool) {
	if !g.lead().Kind.IsModel() {
		return nil, false
	}
	for _, v := range g.verdicts {
		if v.Home.isDefinite() {
			definite = append(definite, v.Home)
		}
		inAlternatives = inAlternatives || v.Home.Owner == schema.SeveralOrigins
	}
	return slices.Compact(definite), inAlternatives
}

func (g *group) anyHome() home { return home{schema.SeveralOrigins, g.lead().Path.Key()} }

func (g *group) finding(probe string) *finding.Finding {
	lead := g.lead()
	verdicts := g.withKin()
	f := lead.Rule.NewFinding(probe, g.path, g.event)
	f.Kind = lead.Kind
	f.Severity = g.severity()
	f.Evidence = evidenceOf(verdicts)
	f.Path = lead.Path.Outside()
	if len(f.Path) < len(lead.Path) {
		f.Inside = lead.Path[len(f.Path)+1:]
	}
	if strongest := slices.MinFunc(verdicts, func(a, b Difference) int { return cmp.Compare(a.Classification, b.Classification) }); f.Kind == schema.Responses && lead.Rule.Severity > finding.Info {
		f.Classification = strongest.Classification
		f.Because = strongest.Because
	}
	g.addParts(f)
	f.Contracts = schema.SortedIDs(f.Contracts)
	f.Also = f.Also[1:]
	if f.Kind.IsModel() {
		// Reports show the path under the first contract, and the others may have the type elsewhere.
		i := slices.IndexFunc(f.Contracts, func(id schema.ID) bool {
			return slices.ContainsFunc(g.verdicts, func(v Difference) bool { return v.Contract == id })
		})
		f.Contracts = slices.Concat(f.Contracts[i:i+1], f.Contracts[:i], f.Contracts[i+1:])
	}

	whole, rate := sum(verdicts)
	words := conditionOf[lead.Rule.ID].describe(whole)
	f.Before = words.before
	f.After = words.after
	if whole.AgainstSpec && whole.Aspect != unmatched && lead.Rule.Severity > finding.Info {
		words.predicate = fmt.Sprintf("breaks the spec: responses have %s, where it promises %s", words.after, words.before)
		f.Advice = "Do not rely on the spec here, and tell the API's owner"
	}
	f.Variants = variantsOf(verdicts)
	if f.Variants != nil {
		words.predicate += " where " + list(f.Variants)
	}
	if paths := g.paths(); f.Kind.IsModel() && paths > 1 {
		words.predicate += fmt.Sprintf(", in a type that shows at %d paths", paths)
	}
	if !slices.ContainsFunc(verdicts, func(v Difference) bool { return v.Unasked == "" }) {
		f.Because = lead.Unasked
		f.Event = 0
	}
	if len(g.companions) > 0 {
		var keys []string
		for _, companion := range g.companions {
			keys = append(keys, companion.lead().Path.Key())
		}
		words.predicate += ", together with " + list(keys)
	}
	f.Describe(subject(whole)+" "+words.predicate, rate)
	return f
}

// paths counts the distinct paths of the group and its kin.
func (g *group) paths() int {
	paths := map[string]bool{g.path: true}
	for _, other := range g.kin {
		paths[other.path] = true
	}
	return len(paths)
}

// addParts adds the group's own path to the finding, and then those folded into it.
func (g *group) addParts(f *finding.Finding) {
	f.Also = append(f.Also, finding.Part{ID: g.lead().Rule.NewFinding(f.Probe, g.path, g.event).ID, Path: g.lead().Path})
	for _, verdict := range g.verdicts {
		f.Contracts, f.Changes = append(f.Contracts, verdict.Contract), append(f.Changes, verdict.Change)
	}
	for _, part := range slices.Concat(g.kin, g.companions) {
		part.addParts(f)
	}
}

// variantsOf names the variants that the verdicts are confined to, or is nil if they are not.
func variantsOf(verdicts []Difference) []string {
	var names []string
	for _, v := range verdicts {
		if v.Variant.Key == "" {
			return nil
		}
		names = append(names, variantName(v.Variant))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// sum adds up the same change in several contracts.
func sum(verdicts []Difference) (Difference, finding.Rate) {
	whole := verdicts[0]
	rate := finding.Rate{Unit: unit(whole)}
	for _, v := range verdicts {
		rate.Count = rate.Count + v.Showing.Values()
		rate.Total = rate.Total + v.Chances
	}
	if rate.Total == 0 {
		rate = finding.Rate{}
	}
	if len(verdicts) == 1 || whole.Side != sampled {
		return whole, rate
	}
	whole.Old = nil
	whole.New = nil
	for _, v := range verdicts {
		whole.Old, whole.New = schema.Union(whole.Old, leaf(v.Old)), schema.Union(whole.New, leaf(v.New))
	}
	for _, v := range verdicts {
		if v.Rule.Event == finding.NewWord && v.Old != nil {
			// A value is new if it is new to any one contract.
			whole.Old.Enum = Without(whole.Old.AllWords(), Without(v.New.AllWords(), v.Old.AllWords()))
		}
	}
	return whole, rate
}

func leaf(n *schema.Node) *schema.Node {
	if n == nil {
		return nil
	}
	return (&schema.Node{Facts: n.Facts, Enum: n.Enum, Seen: n.Seen}).Clone()
}

func subject(c Difference) string {
	switch {
	case c.Kind == schema.GraphQL && c.Contract.IsEndpoint() && c.Home.isDefinite():
		return c.Path.String() + " (" + c.Home.Owner + ")"
	case c.Kind == schema.GraphQL && c.Contract.Sort == schema.TypeSort && len(c.Path) > 0:
		return c.Contract.Subject + "." + c.Path[0].Key + strings.TrimPrefix(c.Path[1:].String(), "$")
	case len(c.Path) > 0:
		return c.Path.String()
	case c.Aspect == moved:
		return "The base path"
	case c.Aspect == unmatched:
		return "Most endpoints"
	case c.Questions != nil:
		return "The request"
	case c.Kind == schema.Responses:
		return "The body"
	case c.Aspect == withdrawn && c.Family != "":
		return c.Family
	}
	return c.Contract.String()
}

func unit(c Difference) string {
	switch {
	case c.Path.HasWildcard():
		return "values"
	case c.Kind == schema.State:
		return "resources"
	}
	return "responses"
}
