package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic/route"
)

// One resource shows in many places: as $ in GET /vms/{id}, as $.vms[*] in GET /vms, and as $.vm in a disk.
// Responses do not name their types, so this file tells that two objects are the same resource by keys and names.

// How much of their keys two objects must share to be the same resource. A list's summary often lacks a few.
var (
	sharedWithName    = fraction{part: 2, of: 3}
	sharedWithoutName = fraction{part: 9, of: 10}
)

// leastSharedKeys keeps small objects without a common name apart, since many are just an id and a name.
const leastSharedKeys = 6

type fraction struct{ part, of int }

func (f fraction) isReached(count, total int) bool { return count*f.of >= total*f.part }

// pluralEndings come off a name so that its singular and plural are equal: policy and policies both give "polic".
var pluralEndings = []string{"ies", "es", "s", "y", "e"}

// object is an object at one place of one contract.
type object struct {
	*schema.Node
	contract schema.ID
	path     schema.Path
}

// objectAround returns the old side's nearest object around a difference, and the path from there.
// The object has no node if there is none.
func objectAround(d Difference) (_ object, rest schema.Path) {
	for i, step := range slices.Backward(d.Path) {
		if step.Kind == schema.FieldStep && d.OldContract != nil {
			return object{Node: d.OldContract.Root.At(d.Path[:i]), contract: d.Contract, path: d.Path[:i]}, d.Path[i:]
		}
	}
	return object{}, nil
}

// names lists what the object is called: by its key, and near the top of a response, by its route.
func (o object) names() []string {
	var names []string
	for _, step := range slices.Backward(o.path) {
		if step.Kind == schema.FieldStep {
			names = append(names, stem(step.Key))
			break
		}
	}
	if o.path.Depth() > 1 {
		return names
	}
	if segments := route.Literals(o.contract.Route); len(segments) > 0 {
		names = append(names, stem(segments[len(segments)-1]))
	}
	return names
}

func stem(name string) string {
	name = strings.Join(naming.Words(name), "")
	for _, ending := range pluralEndings {
		if rest, found := strings.CutSuffix(name, ending); found {
			return rest
		}
	}
	return name
}

// isSameResource reports whether two objects are one type of resource. Within one contract they need
// a name in common, since a billing address and a shipping address have the very same keys.
func (o object) isSameResource(other object) bool {
	shared := 0
	for key := range o.Fields {
		if other.Fields[key] != nil {
			shared++
		}
	}
	most := max(len(o.Fields), len(other.Fields))
	if !sharedWithName.isReached(shared, most) || o.contract.Failed() != other.contract.Failed() {
		return false
	}
	if o.contract != other.contract && shared >= leastSharedKeys && sharedWithoutName.isReached(shared, most) {
		return true
	}
	names := other.names()
	return slices.ContainsFunc(o.names(), func(name string) bool { return slices.Contains(names, name) })
}

// resourceIndex finds, in one set, the other places where a resource appears.
type resourceIndex struct {
	set *schema.Set
	// byKey lists the objects that have each key. It is made when first needed.
	byKey map[string][]object
}

func (x *resourceIndex) having(key string) []object {
	if x.byKey == nil {
		x.byKey = map[string][]object{}
		for _, c := range x.set.Sorted() {
			if c.ID.IsEndpoint() {
				x.add(c)
			}
		}
	}
	return x.byKey[key]
}

func (x *resourceIndex) add(c *schema.Contract) {
	c.Root.Walk(func(path schema.Path, n *schema.Node) {
		if len(n.Fields) == 0 {
			return
		}
		o := object{Node: n, contract: c.ID, path: slices.Clone(path)}
		for key := range n.Fields {
			x.byKey[key] = append(x.byKey[key], o)
		}
	})
}

// alreadyShows finds another endpoint under which the same resource has looked as it now does.
// A key that some endpoint never has proves nothing, since lists often give summaries.
func (x *resourceIndex) alreadyShows(d Difference) (_ schema.Call, found bool) {
	own, rest := objectAround(d)
	if own.Node == nil || d.Variant.Word != "" {
		return schema.Call{}, false
	}
	for _, other := range x.having(rest[0].Key) {
		value := other.At(rest)
		if value == nil || other.contract.Call == own.contract.Call {
			continue
		}
		if allows(value, d) && own.isSameResource(other) {
			return other.contract.Call, true
		}
	}
	return schema.Call{}, false
}

// allows reports whether a node has already had what a difference is about.
func allows(n *schema.Node, d Difference) bool {
	switch d.Rule.Event {
	case finding.Null:
		return n.Types.Has(schema.Null)
	case finding.Absent:
		return n.Optional
	case finding.Retyped, finding.Fraction:
		return n.Types.Covers(d.New.Types &^ schema.Null &^ d.Old.Types)
	case finding.EmptyArray:
		return n.EmptyArray
	case finding.EmptyString:
		return n.EmptyString
	case finding.NewWord:
		return d.New.Words() != nil && len(collect.Without(d.newWords(), n.Enum)) == 0
	case finding.PastInt32, finding.PastInt64:
		return n.Width >= d.New.Width
	case finding.Reformatted:
		return n.Format != "" && n.Format == d.New.Format
	}
	return false
}
