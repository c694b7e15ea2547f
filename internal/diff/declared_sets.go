package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
)

// alwaysDumped are the optional sections that every current CLI prints, so that something new in one is an addition.
var alwaysDumped = []schema.Sort{schema.EphemeralSort, schema.FunctionSort}

// declaredSets compares two schemas of one kind.
func (c *comparer) declaredSets() {
	w := &declaredWalker{comparer: c, regions: map[typePair]*region{}}
	if c.after.Kind.IsModel() {
		w.operations()
		w.modelParts()
	} else {
		w.namedContracts()
	}
	if c.after.Kind == schema.PulumiPackage {
		w.unusedTypes()
	}
	if w.skippedUnread {
		c.Notes = append(c.Notes, unreadNote)
	}
}

// reportWithdrawn reports a contract that only the old side has. Those of one family make one finding.
func (w *declaredWalker) reportWithdrawn(old *schema.Contract, fact Fact, family string) {
	w.current = pairing.Pair{Old: old}
	w.report(Difference{Fact: fact, Side: Input, family: family})
}

func (w *declaredWalker) reportAdded(current *schema.Contract) {
	w.current = pairing.Pair{New: current}
	d := at(Presence, nil, nil, w.after.Resolve(current.Root))
	d.Side = Input
	w.report(d)
}

// modelParts compares those contracts of a model that are no response. Only a resource is reported as added or
// removed: a request comes and goes with its operation, and a GraphQL type with the fields that have it.
func (w *declaredWalker) modelParts() {
	for _, p := range pairing.ByID(w.before.Contracts, w.after.Contracts) {
		switch {
		case p.ID().IsEndpoint():
		case p.Old != nil && p.New != nil:
			w.contract(p)
		case p.ID().Sort != schema.ResourceSort:
		case p.New == nil:
			w.reportWithdrawn(p.Old, Offer, "")
		default:
			w.reportAdded(p.New)
		}
	}
}

// namedContracts compares the resources, functions and so on of a provider, a Pulumi package or a CRD.
func (w *declaredWalker) namedContracts() {
	before := comparableContracts(w.before, w.after)
	after := comparableContracts(w.after, w.before)
	families := map[schema.ID]bool{}
	for _, contract := range after {
		families[w.familyOf(contract)] = true
	}
	skipped := map[schema.Sort]int{}
	for _, p := range pairing.ByID(before, after) {
		switch {
		case p.Old != nil && p.New != nil:
			w.contract(p)
		case p.New == nil && w.isFamilyGone(p.Old, families):
			w.reportWithdrawn(p.Old, Offer, w.familyName(p.Old))
		case w.isInOmittedSection(p):
			skipped[p.ID().Sort]++
		case p.Old == nil:
			w.reportAdded(p.New)
		case w.after.Kind == schema.TerraformProvider:
			w.reportWithdrawn(p.Old, Offer, "")
		default:
			w.reportWithdrawn(p.Old, PartOffer, "")
		}
	}
	for _, sort := range slices.Sorted(maps.Keys(skipped)) {
		w.Notes = append(w.Notes, fmt.Sprintf("%s schemas (%d) were not compared, because one side has no such "+
			"section; some CLIs leave it out", sort, skipped[sort]))
	}
}

// isFamilyGone reports whether the new side has nothing of the whole that an old contract was part of.
func (w *declaredWalker) isFamilyGone(old *schema.Contract, families map[schema.ID]bool) bool {
	family := w.familyOf(old)
	mayBeOmitted := family == old.ID && slices.Contains(w.after.Omitted, old.ID.Sort)
	return !families[family] && !mayBeOmitted
}

// isInOmittedSection reports whether the side that lacks a contract has no section for its sort at all.
func (w *declaredWalker) isInOmittedSection(p pairing.Pair) bool {
	sort := p.ID().Sort
	if p.New == nil {
		return slices.Contains(w.after.Omitted, sort)
	}
	return slices.Contains(w.before.Omitted, sort) && !slices.Contains(alwaysDumped, sort)
}

// contract compares a contract that both sides declare.
func (w *declaredWalker) contract(p pairing.Pair) {
	w.current = p
	w.Compared++
	for _, fact := range differingTraits(p.Old.Traits, p.New.Traits) {
		w.report(Difference{Fact: fact, Side: Input, family: w.familyName(p.New)})
	}
	switch {
	case p.Old.Root != nil && p.New.Root != nil:
		if w.after.Kind == schema.CloudFormation {
			w.tree(p.Old.Root, p.New.Root, Output) // the same properties are read and written
		}
		w.tree(underNewRoot(p), p.New.Root, Input) // a tree says itself where its outputs start
	case p.Old.Root != nil && p.ID().Status.Succeeded():
		w.report(Difference{Fact: Body, Side: Output, Bodies: cmp.Or(p.New.Opaque, schema.EmptyBody)})
	case p.New.Opaque != 0:
		w.report(Difference{Fact: OpaqueBody, Side: Output, Bodies: p.New.Opaque, family: "opaque"})
	}
}

// underNewRoot returns the old tree. In XML it gets the new name of its root element, which no client reads.
func underNewRoot(p pairing.Pair) *schema.Node {
	hasRootElement := func(c *schema.Contract) bool { return c.XML && len(c.Root.Fields) == 1 }
	if !hasRootElement(p.Old) || !hasRootElement(p.New) {
		return p.Old.Root
	}
	root := *p.Old.Root
	oldName := root.FieldNames()[0]
	newName := p.New.Root.FieldNames()[0]
	root.Fields = map[string]*schema.Node{newName: root.Fields[oldName]}
	return &root
}

// unusedTypes compares the types that no resource or function led to.
func (w *declaredWalker) unusedTypes() {
	for _, name := range slices.Sorted(maps.Keys(w.before.Definitions)) {
		token, isType := strings.CutPrefix(name, "type ")
		if !isType || w.after.Definitions[name] == nil || w.wasCompared(name) {
			continue
		}
		unused := &schema.Contract{ID: schema.TypeSort.Of(token)}
		w.current = pairing.Pair{Old: unused, New: unused}
		w.tree(schema.Reference(name), schema.Reference(name), Input)
	}
}

func (w *declaredWalker) wasCompared(name string) bool {
	asInput := typePair{old: name, new: name, side: Input}
	asOutput := typePair{old: name, new: name, side: Output}
	return w.regions[asInput] != nil || w.regions[asOutput] != nil
}

// familyOf returns the whole that a contract is part of: its CRD, or in a dump of several, a provider that is gone.
func (s sets) familyOf(contract *schema.Contract) schema.ID {
	switch {
	case s.before.Kind == schema.CRD:
		return schema.CRDSort.Of(contract.ID.Subject)
	case contract.Provider != "" && !hasProvider(s.after, contract.Provider):
		return schema.ProviderSort.Of(contract.Provider)
	}
	return contract.ID
}

func (s sets) familyName(contract *schema.Contract) string {
	if contract.ID.IsEndpoint() {
		return callOf(s.after, contract).String()
	}
	return s.familyOf(contract).String()
}

func hasProvider(set *schema.Set, provider string) bool {
	isOnlyProvider := path.Base(set.Provider) == path.Base(provider)
	return isOnlyProvider || set.Contracts[schema.ID{Sort: schema.ProviderSort, Provider: provider}] != nil
}

// comparableContracts keys a set's contracts by what must be equal for two to be the same. Where a side
// has several Terraform providers, that includes the provider's type, but not its namespace.
func comparableContracts(set, other *schema.Set) map[schema.ID]*schema.Contract {
	hasSeveral := set.Kind == schema.TerraformProvider && (set.Provider == "" || other.Provider == "")
	byKey := map[schema.ID]*schema.Contract{}
	for _, contract := range set.Sorted() {
		key := contract.ID
		if hasSeveral {
			key.Provider = path.Base(cmp.Or(contract.Provider, set.Provider))
			if other.Chosen && key.Provider != path.Base(other.Provider) {
				continue
			}
		}
		if byKey[key] != nil {
			key = contract.ID // two providers of one type, in different namespaces
		}
		byKey[key] = contract
	}
	return byKey
}
