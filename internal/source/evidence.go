package source

import (
	"context"
	"go/types"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
)

// observation is a contract's node for the top of a response or for a resource's struct.
type observation struct {
	contract schema.ID
	path     schema.Path
	node     *schema.Node
	// model is set if the node is only what a published model allows.
	model *schema.Set
}

// evidence is what recordings, snapshots and published models have shown of the code's types.
type evidence struct {
	binder    *bind.Binder
	origins   map[*flow.Origin][]observation
	resources map[types.Type][]observation
}

// gather binds each contract of the sets. It leaves out XML, where a Go value's paths are not those of the body.
func (a *analysis) gather(ctx context.Context, sets []*schema.Set) evidence {
	e := evidence{binder: a.binder, origins: map[*flow.Origin][]observation{}, resources: map[types.Type][]observation{}}
	for _, set := range sets {
		for _, contract := range set.Sorted() {
			isRequest := set.Kind.IsModel() && contract.ID.Sort == schema.RequestSort
			if contract.Root != nil && !contract.XML && !isRequest && ctx.Err() == nil {
				e.add(set, contract)
			}
		}
	}
	return e
}

func (e evidence) add(set *schema.Set, contract *schema.Contract) {
	subject := bind.Subject{ID: contract.ID, Root: contract.Root}
	if contract.Name != "" {
		subject.Operations = []string{contract.Name}
	}
	least := bind.Likely
	var published *schema.Set
	if set.Kind.IsModel() {
		published = set
		subject.Root = set.Unfold(contract.Root)
		// A model has many answers that the provider never reads, and some look alike by chance.
		// Those of a GraphQL schema are the answers to the provider's own queries.
		if set.Kind != schema.GraphQL {
			least = bind.Certain
		}
	}
	for _, b := range e.binder.Bind(subject) {
		if b.Strength >= least && b.Root.Mapper.Traits().Scattered == "" {
			top := observation{contract: contract.ID, path: b.Anchor, node: subject.Root.At(b.Anchor), model: published}
			e.origins[b.Origin] = append(e.origins[b.Origin], top)
			e.addResources(wire.Step{Mapper: b.Root.Mapper, Type: b.Root.Type}, top)
		}
	}
}

// addResources notes the nodes, at and below o, that are decoded into a resource's struct.
func (e evidence) addResources(at wire.Step, o observation) {
	if t := wire.Deref(at.Type); e.binder.Resources.Has(at.Mapper, t) {
		if !slices.ContainsFunc(e.resources[t], func(known observation) bool { return known.node == o.node }) {
			e.resources[t] = append(e.resources[t], o)
		}
		return
	}
	for step, child := range o.node.Children {
		if below, _, ok := at.Down(step); ok && !types.IsInterface(below.Type) {
			e.addResources(below, observation{contract: o.contract, path: o.path.With(step), node: child, model: o.model})
		}
	}
}

// assess gives a hazard the risk that follows from what has been seen of its field.
func (e evidence) assess(h *Hazard, uses []flow.Use) {
	first := uses[0].Place()
	isElement := len(first.Path) > 0 && first.Path[len(first.Path)-1] == schema.AnyElem
	if first.Origin.Host != "" {
		h.risk = rawValue
	} else if isElement && uses[0].Kind == flow.Deref {
		h.risk = nullElement
	}
	for _, u := range uses {
		h.byCode = max(h.byCode, likelihoodByCode(u))
		top := u.Place().Origin.Root
		observations := e.origins[top.Origin]
		if resource := e.binder.Resources.Above(u.Place()); resource != nil {
			top = resource
			observations = e.resources[wire.Deref(resource.Type)]
		}
		for _, o := range observations {
			h.observe(u, o, len(top.Path))
		}
	}
}

// observe takes in what an observation, at some depth on the way down to a use, shows of the use's value.
func (h *Hazard) observe(u flow.Use, o observation, depth int) {
	below := u.Place().Path[depth:]
	seen, observed := stateOf(u, o.node, below, depth)
	isHarmful := seen != harmless && len(below) > 0 && !u.Place().IsGuessed()
	switch {
	case o.model != nil:
		if isHarmful && declares(o.node, below) {
			h.allow(o, below, seen)
		}
	case isHarmful:
		h.risk = seenMissing
		h.path = slices.Concat(o.path, below)
		h.seenAs = append(h.seenAs, seen)
		h.contracts = append(h.contracts, o.contract)
	case observed && h.risk == unobserved:
		h.risk = alwaysThere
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
func (h *Hazard) allow(s observation, below schema.Path, seen state) {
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
		h.allowedAs = append(h.allowedAs, seen)
	}
}
