package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// alwaysDumped are the optional sections that every current CLI prints, so
// that something new in one is an addition.
var alwaysDumped = []schema.Sort{schema.EphemeralSort, schema.FunctionSort}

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
	if w.unequal {
		c.Notes = append(c.Notes, "an earlier drift recorded one side and read less of it, so the rest was not compared; `drift record` brings the snapshot up to date")
	}
}

// modelParts compares those contracts of a model that are no response. A request comes and
// goes with its operation, and a GraphQL type with the fields that have it, so those say it.
func (w *declaredWalker) modelParts() {
	for _, p := range pairByID(w.before.Contracts, w.after.Contracts) {
		w.current = p
		switch {
		case p.id().IsEndpoint():
		case p.old != nil && p.new != nil:
			w.contract(p)
		case p.id().Sort != schema.ResourceSort:
		case p.new == nil:
			w.report(Difference{Aspect: withdrawn, Side: input})
		default:
			w.report(Difference{Aspect: added, Side: input, Change: finding.Change{New: w.after.Resolve(p.new.Root)}})
		}
	}
}

func (w *declaredWalker) namedContracts() {
	c := w.comparer
	before, after := c.index(c.before, c.after), c.index(c.after, c.before)
	families := map[schema.ID]bool{}
	for _, contract := range after {
		families[c.family(contract)] = true
	}
	skipped := map[schema.Sort]int{}
	for _, p := range pairByID(before, after) {
		c.current = p
		switch sort := p.id().Sort; {
		case p.old != nil && p.new != nil:
			w.contract(p)
		case p.new == nil && !families[c.family(p.old)] && (c.family(p.old) != p.old.ID || !slices.Contains(c.after.Omitted, sort)):
			c.report(Difference{Aspect: withdrawn, Side: input, Family: c.familyName(p.old)})
		case p.new == nil && slices.Contains(c.after.Omitted, sort),
			p.old == nil && slices.Contains(c.before.Omitted, sort) && !slices.Contains(alwaysDumped, sort):
			skipped[sort]++
		case p.new == nil && c.after.Kind == schema.TerraformProvider:
			c.report(Difference{Aspect: withdrawn, Side: input})
		case p.new == nil:
			c.report(Difference{Aspect: partWithdrawn, Side: input})
		default:
			c.report(Difference{Aspect: added, Side: input, Change: finding.Change{New: c.after.Resolve(p.new.Root)}})
		}
	}
	for _, sort := range slices.Sorted(maps.Keys(skipped)) {
		c.Notes = append(c.Notes, fmt.Sprintf("%s schemas (%d) were not compared, because one side has no such section; some CLIs leave it out", sort, skipped[sort]))
	}
}

func (w *declaredWalker) contract(p pair) {
	w.Compared++
	for _, aspect := range aspects(p.old.Traits, p.new.Traits) {
		w.report(Difference{Aspect: aspect, Side: input, Family: w.familyName(p.new)})
	}
	switch {
	case p.old.Root != nil && p.new.Root != nil:
		if w.after.Kind == schema.CloudFormation {
			w.tree(p.old.Root, p.new.Root, output) // the same properties are read and written
		}
		w.tree(underNewRoot(p), p.new.Root, input)
	case p.old.Root != nil && p.id().Status.Succeeded():
		w.report(Difference{Aspect: brokenBody, Side: output, Bodies: cmp.Or(p.new.Opaque, schema.EmptyBody)})
	case p.new.Opaque != 0:
		w.report(Difference{Aspect: opaqueBody, Side: output, Bodies: p.new.Opaque, Family: "opaque"})
	}
}

// underNewRoot returns the old tree, in XML under the new name of its root element, which no client reads.
func underNewRoot(p pair) *schema.Node {
	if !p.old.XML || !p.new.XML || len(p.old.Root.Fields) != 1 || len(p.new.Root.Fields) != 1 {
		return p.old.Root
	}
	root := *p.old.Root
	root.Fields = map[string]*schema.Node{p.new.Root.FieldNames()[0]: root.Fields[root.FieldNames()[0]]}
	return &root
}

// unusedTypes compares the types that no resource or function led to.
func (w *declaredWalker) unusedTypes() {
	for _, name := range slices.Sorted(maps.Keys(w.before.Definitions)) {
		used := w.regions[typePair{name, name, input}] != nil || w.regions[typePair{name, name, output}] != nil
		if token, isType := strings.CutPrefix(name, "type "); isType && w.after.Definitions[name] != nil && !used {
			unused := &schema.Contract{ID: schema.TypeSort.Of(token)}
			w.current = pair{old: unused, new: unused}
			w.tree(Reference(name), Reference(name), input)
		}
	}
}

// family returns the whole that a contract is part of: its CRD,
// or in a dump of several, its provider.
func (c *comparer) family(contract *schema.Contract) schema.ID {
	switch {
	case c.before.Kind == schema.CRD:
		return schema.CRDSort.Of(contract.ID.Subject)
	case contract.Provider != "" && !hasProvider(c.after, contract.Provider):
		return schema.ProviderSort.Of(contract.Provider)
	}
	return contract.ID
}

func (c *comparer) familyName(contract *schema.Contract) string {
	if contract.ID.IsEndpoint() {
		return callOf(c.after, contract).String()
	}
	return c.family(contract).String()
}

func hasProvider(set *schema.Set, provider string) bool {
	return path.Base(set.Provider) == path.Base(provider) || set.Contracts[schema.ID{Sort: schema.ProviderSort, Provider: provider}] != nil
}

// index keys the contracts of set by what must be equal for two to be the
// same: not a provider's namespace.
func (c *comparer) index(set, other *schema.Set) map[schema.ID]*schema.Contract {
	index := map[schema.ID]*schema.Contract{}
	for _, contract := range set.Sorted() {
		key := contract.ID
		switch provider := path.Base(cmp.Or(contract.Provider, set.Provider)); {
		case set.Kind != schema.TerraformProvider || set.Provider != "" && other.Provider != "":
		case other.Chosen && provider != path.Base(other.Provider):
			continue
		default:
			key.Provider = provider
		}
		if index[key] != nil {
			key = contract.ID
		}
		index[key] = contract
	}
	return index
}
