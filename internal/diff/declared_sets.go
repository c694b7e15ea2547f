package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
)

// alwaysDumped are the optional sections that every current CLI prints, so
// that something new in one is an addition.
var alwaysDumped = []string{"ephemeral", "function"}

func (c *comparer) declaredSets() {
	w := &declaredWalker{c, map[typePair]*region{}}
	before, after := c.index(c.before, c.after), c.index(c.after, c.before)
	families := map[string]bool{}
	for _, contract := range after {
		families[c.familyKey(contract)] = true
	}
	skipped := map[string]int{}
	for _, p := range pairByName(before, after) {
		c.current = p
		switch sort, _ := schema.SplitName(p.name()); {
		case p.old != nil && p.new != nil:
			w.contract(p)
		case p.new == nil && !families[c.familyKey(p.old)] && (c.family(p.old) != p.old.Name || !slices.Contains(c.after.Omitted, sort)):
			c.report(Change{Aspect: withdrawn, Side: input, Family: c.family(p.old)})
		case p.new == nil && slices.Contains(c.after.Omitted, sort),
			p.old == nil && slices.Contains(c.before.Omitted, sort) && !slices.Contains(alwaysDumped, sort):
			skipped[sort]++
		case p.new == nil && c.after.Kind == schema.TerraformProvider:
			c.report(Change{Aspect: withdrawn, Side: input})
		case p.new == nil:
			c.report(Change{Aspect: partWithdrawn, Side: input})
		default:
			c.report(Change{Aspect: added, Side: input, New: c.after.Resolve(p.new.Root)})
		}
	}
	for _, sort := range slices.Sorted(maps.Keys(skipped)) {
		c.Notes = append(c.Notes, fmt.Sprintf("%s schemas (%d) were not compared, because one side has no such section; some CLIs leave it out", sort, skipped[sort]))
	}
	if c.after.Kind == schema.PulumiPackage {
		w.unusedTypes()
	}
}

func (w *declaredWalker) contract(p pair) {
	w.Compared++
	for _, aspect := range aspects(p.old.Traits, p.new.Traits) {
		w.report(Change{Aspect: aspect, Side: input, Family: w.family(p.new)})
	}
	switch {
	case p.old.Root != nil && p.new.Root != nil:
		w.tree(p.old.Root, p.new.Root)
	case p.old.Root != nil && statusOf(p.name())[0] == '2':
		w.report(Change{Aspect: brokenBody, Side: output, Bodies: cmp.Or(p.new.Opaque, schema.EmptyBody)})
	case p.new.Opaque != 0:
		w.report(Change{Aspect: opaqueBody, Side: output, Bodies: p.new.Opaque, Family: "opaque"})
	}
}

// unusedTypes compares the types that no resource or function led to.
func (w *declaredWalker) unusedTypes() {
	for _, name := range slices.Sorted(maps.Keys(w.before.Definitions)) {
		used := w.regions[typePair{name, name, input}] != nil || w.regions[typePair{name, name, output}] != nil
		if strings.HasPrefix(name, "type ") && w.after.Definitions[name] != nil && !used {
			w.current = pair{old: &schema.Contract{Name: name}, new: &schema.Contract{Name: name}}
			w.tree(reference(name), reference(name))
		}
	}
}

// statusOf returns the last word of an operation's contract: 200, 2XX or default.
func statusOf(name string) string { return name[strings.LastIndexByte(name, ' ')+1:] }

func callOf(name string) string { return strings.TrimSuffix(name, " "+statusOf(name)) }

// family names the whole that a contract is part of: its operation, its CRD,
// or in a dump of several, its provider.
func (c *comparer) family(contract *schema.Contract) string {
	switch {
	case c.before.Kind == schema.OpenAPI:
		return callOf(contract.Name)
	case c.before.Kind == schema.CRD:
		whole, _, _ := strings.Cut(contract.Name, "/")
		return whole
	case contract.Provider != "" && !hasProvider(c.after, contract.Provider):
		return schema.ProviderSort + " " + contract.Provider
	}
	return contract.Name
}

func (c *comparer) familyKey(contract *schema.Contract) string {
	if c.before.Kind == schema.OpenAPI {
		return route.Key(c.family(contract))
	}
	return c.family(contract)
}

func hasProvider(set *schema.Set, provider string) bool {
	return path.Base(set.Provider) == path.Base(provider) || set.Contracts[schema.ProviderSort+" ("+provider+")"] != nil
}

// index keys the contracts of set by what must be equal for two to be the
// same: not the names of URL parameters, nor a provider's namespace.
func (c *comparer) index(set, other *schema.Set) map[string]*schema.Contract {
	index := map[string]*schema.Contract{}
	for _, contract := range set.Sorted() {
		key := contract.Name
		switch provider := path.Base(cmp.Or(contract.Provider, set.Provider)); {
		case set.Kind == schema.OpenAPI:
			key = route.Key(key)
		case set.Kind != schema.TerraformProvider || set.Provider != "" && other.Provider != "":
		case other.Chosen && provider != path.Base(other.Provider):
			continue
		default:
			sort, subject := schema.SplitName(key)
			key = provider + " " + sort + " " + subject
		}
		if index[key] != nil {
			key = contract.Name
		}
		index[key] = contract
	}
	return index
}
