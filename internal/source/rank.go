package source

import (
	"cmp"
	"context"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/collect"
)

// sighting is a contract's node for the top of a response or for a resource's struct.
type sighting struct {
	contract schema.ID
	path     schema.Path
	node     *schema.Node
	// model is set if the node is only what a published model allows.
	model *schema.Set
}

// evidence is what recordings and snapshots have seen of the code's types.
type evidence struct {
	origins map[*flow.Origin][]sighting
	models  map[types.Type][]sighting
}

// gather takes only the codecs whose Go paths are those of the body.
func (a *analysis) gather(ctx context.Context, sets []*schema.Set) evidence {
	e := evidence{map[*flow.Origin][]sighting{}, map[types.Type][]sighting{}}
	for _, set := range sets {
		for _, contract := range set.Sorted() {
			if contract.Root == nil || contract.XML || ctx.Err() != nil {
				continue
			}
			subject := bind.Subject{ID: contract.ID, Root: contract.Root}
			least := bind.Likely
			model := (*schema.Set)(nil)
			if set.Kind.IsModel() {
				if contract.ID.Sort == schema.RequestSort {
					continue
				}
				subject.Root = set.Unfold(contract.Root)
				model = set
			}
			if model != nil && set.Kind != schema.GraphQL {
				// But for the answers to its own queries, a model has many that the provider never reads, and some are bound to look alike.
				least = bind.Certain
			}
			if contract.Name != "" {
				subject.Operations = []string{contract.Name}
			}
			for _, t := range a.binder.Tie(subject) {
				if t.Strength >= least && t.Root.Mapper.Traits().Scattered == "" {
					top := sighting{contract.ID, t.Anchor, subject.Root.At(t.Anchor), model}
					e.origins[t.Origin] = append(e.origins[t.Origin], top)
					a.findModels(e, wire.Step{Mapper: t.Root.Mapper, Type: t.Root.Type}, top)
				}
			}
		}
	}
	return e
}

func (a *analysis) findModels(e evidence, at wire.Step, s sighting) {
	if model := wire.Deref(at.Type); a.binder.IsModel(at.Mapper, model) {
		if !slices.ContainsFunc(e.models[model], func(known sighting) bool { return known.node == s.node }) {
			e.models[model] = append(e.models[model], s)
		}
		return
	}
	for step, child := range s.node.Children {
		if below, _, ok := at.Down(step); ok && !types.IsInterface(below.Type) {
			a.findModels(e, below, sighting{s.contract, s.path.With(step), child, s.model})
		}
	}
}

// assess gives a hazard the risk that follows from what has been seen of its field.
func (a *analysis) assess(h *Hazard, uses []flow.Use, e evidence) {
	if first := uses[0].Place(); first.Origin.Host != "" {
		h.risk = rawValue
	} else if len(first.Path) > 0 && first.Path[len(first.Path)-1] == schema.AnyElem && uses[0].Kind == flow.Deref {
		h.risk = nullElement
	}
	for _, u := range uses {
		place := u.Place()
		top := place.Origin.Root
		sightings := e.origins[place.Origin]
		if model := a.binder.ModelAbove(place); model != nil {
			top = model
			sightings = e.models[wire.Deref(model.Type)]
		}
		for _, s := range sightings {
			below := place.Path[len(top.Path):]
			state, observed := stateOf(u, s.node, below, len(top.Path))
			switch harmful := state != "" && len(below) > 0 && !isGuessed(place); {
			case s.model != nil:
				if harmful && declares(s.node, below) {
					h.allow(s, below, state)
				}
			case harmful:
				h.risk = seenMissing
				h.path = slices.Concat(s.path, below)
				h.seenAs = append(h.seenAs, state)
				h.contracts = append(h.contracts, s.contract)
			case observed && h.risk == unobserved:
				h.risk = alwaysThere
			}
		}
	}
}

// declares is false for a field that a model's body lacks, such as one that an SDK fills from a header.
func declares(n *schema.Node, path schema.Path) bool {
	for _, step := range path {
		n = childFor(n, step)
		if n == nil {
			return false
		}
	}
	return true
}

// allow records what a model allows of the field, unless worse is known.
func (h *Hazard) allow(s sighting, below schema.Path, state string) {
	level := allowed
	if s.model.Kind.Leniency() != "" {
		level = unpromised
	}
	if h.risk < level {
		h.risk = level
		h.path = slices.Concat(s.path, below)
		h.model = s.model
		h.allowedAs = nil
	}
	if h.model == s.model {
		h.allowedAs = append(h.allowedAs, state)
	}
}

var riskRules = map[risk]struct {
	rule      finding.RuleID
	predicate string
}{
	unobserved:  {rules.TrustedUnobserved, "is trusted without a guard, and no probe has observed it"},
	nullElement: {rules.Trusted, "is trusted to hold no null"},
	alwaysThere: {rules.Trusted, "is trusted without a guard, and has always been there"},
	unpromised:  {rules.TrustedAllowed, "is trusted without a guard, but is allowed to be "},
	allowed:     {rules.TrustedAllowed, "is trusted without a guard, but is allowed to be "},
	seenMissing: {rules.TrustedSeenMissing, "is trusted without a guard, but has been seen "},
	rawValue:    {rules.RawConfigTrusted, "goes into GetAttr unchecked, which panics where the host leaves it null"},
}

// Findings returns a finding for each hazard.
func (s Survey) Findings() (findings []*finding.Finding) {
	for _, h := range s.Hazards {
		rule := riskRules[h.risk].rule
		predicate := riskRules[h.risk].predicate
		var f *finding.Finding
		if rule == rules.TrustedAllowed {
			by := " by " + h.model.File + h.model.Kind.Leniency()
			f = h.finding(rule, scanProbe, predicate+either(h.allowedAs)+by)
			f.After = either(h.allowedAs)
			f.Because = "allowed" + by
		} else if f = h.finding(rule, scanProbe, predicate+either(h.seenAs)); len(h.seenAs) > 0 {
			f.Contracts = schema.SortedIDs(h.contracts)
			f.After = either(h.seenAs)
		}
		findings = append(findings, f)
	}
	finding.Sort(findings)
	return findings
}

func either(states []string) string {
	return strings.Join(collect.SortedUnion(states), " or ")
}

func (h *Hazard) finding(rule finding.RuleID, probe, predicate string) *finding.Finding {
	f := rules.LookUp(rule).NewFinding(probe, h.Field)
	f.Kind = schema.Responses
	f.Path = h.path
	f.Contracts = []schema.ID{{Subject: h.Field}}
	f.Before = "trusted"
	f.After = "trusted"
	f.Impact = finding.Panic
	f.Sites = h.Sites
	f.Describe(h.Field+" "+predicate, finding.Rate{})
	return f
}

// Rank folds a scan's findings and puts the riskiest first. Fields that are trusted on the same lines
// become one finding, as do all raw values. Within a severity, what was seen comes before what is only
// allowed, and then a field that more resources read.
func Rank(findings []*finding.Finding) (ranked []*finding.Finding) {
	byLines := map[string]*finding.Finding{}
	for _, f := range findings {
		lines := string(f.Rule)
		for i := 0; i < len(f.Sites) && f.Rule != rules.RawConfigTrusted; i++ {
			lines += fmt.Sprint(f.Sites[i].File, f.Sites[i].Line)
		}
		first := byLines[lines]
		if first == nil {
			byLines[lines] = f
			ranked = append(ranked, f)
			continue
		}
		first.Also, first.Verdict = append(first.Also, finding.Part{ID: f.ID, Path: f.Path}), first.Worst(f.Verdict)
		if f.Rule == rules.RawConfigTrusted {
			first.Describe(fmt.Sprintf("%d raw values go into GetAttr unchecked, which panics where the host leaves them null", len(first.Also)+1), finding.Rate{})
		}
	}
	reach := map[*finding.Finding]int{}
	for _, f := range ranked {
		resources := map[schema.ID]bool{}
		for _, site := range f.Sites {
			for _, resource := range site.Readers {
				resources[resource] = true
			}
		}
		if f.Rule == rules.RawConfigTrusted {
			reach[f] = -1 // no API can cause it
		} else {
			reach[f] = len(resources)
		}
	}
	slices.SortStableFunc(ranked, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), hearsay(a)-hearsay(b), reach[b]-reach[a])
	})
	return ranked
}

func hearsay(f *finding.Finding) int {
	if f.Rule == rules.TrustedAllowed {
		return 1
	}
	return 0
}
