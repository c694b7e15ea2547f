package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic/route"
)

// object is an object at one place of one contract.
type object struct {
	*schema.Node
	contract schema.ID
	path     schema.Path
}

// objectAround returns the old side's nearest object around a change, and the path from there.
func objectAround(c Difference) (_ object, rest schema.Path) {
	for i, step := range slices.Backward(c.Path) {
		if step.Kind == schema.FieldStep && c.OldContract != nil {
			return object{c.OldContract.Root.At(c.Path[:i]), c.Contract, c.Path[:i]}, c.Path[i:]
		}
	}
	return object{}, nil
}

// names lists what the object is called: by its key, and near the top of a response, by its route.
func (o object) names() []string {
	var names []string
	for _, step := range slices.Backward(o.path) {
		if step.Kind == schema.FieldStep {
			names = append(names, singular(step.Key))
			break
		}
	}
	if o.path.Depth() <= 1 {
		if segments := route.Literals(o.contract.Route); len(segments) > 0 {
			names = append(names, singular(segments[len(segments)-1]))
		}
	}
	return names
}

func singular(name string) string {
	name = strings.Join(naming.Words(name), "")
	for _, ending := range []string{"ies", "es", "s", "y", "e"} {
		if stem, found := strings.CutSuffix(name, ending); found {
			return stem
		}
	}
	return name
}

// isKin reports whether two objects are one type of resource: they have most of
// their keys in common and a name, or in two contracts, many keys and nearly all in common.
func (o object) isKin(other object) bool {
	const manyKeys = 6
	shared := 0
	for key := range o.Fields {
		if other.Fields[key] != nil {
			shared++
		}
	}
	most := max(len(o.Fields), len(other.Fields))
	if shared*3 < most*2 || o.contract.Failed() != other.contract.Failed() {
		return false
	}
	names := other.names()
	twins := shared >= manyKeys && shared*10 >= most*9 && o.contract != other.contract
	return twins || slices.ContainsFunc(o.names(), func(name string) bool { return slices.Contains(names, name) })
}

// kinship finds, in one set, the other places where a resource appears.
type kinship struct {
	set *schema.Set
	// byKey lists the objects that have each key. It is made when first needed.
	byKey map[string][]object
}

func (k *kinship) having(key string) []object {
	if k.byKey == nil {
		k.byKey = map[string][]object{}
		for _, c := range k.set.Sorted() {
			c.Root.Walk(func(path schema.Path, n *schema.Node) {
				if len(n.Fields) == 0 || !c.ID.IsEndpoint() {
					return
				}
				o := object{n, c.ID, slices.Clone(path)}
				for name := range n.Fields {
					k.byKey[name] = append(k.byKey[name], o)
				}
			})
		}
	}
	return k.byKey[key]
}

// alreadyShows finds another endpoint under which the same resource has looked as it now does.
// A key that some endpoint never has proves nothing, since lists often give summaries.
func (k *kinship) alreadyShows(v Difference) (schema.Call, bool) {
	own, rest := objectAround(v)
	if own.Node == nil || v.Variant.Word != "" {
		return schema.Call{}, false
	}
	for _, other := range k.having(rest[0].Key) {
		if n := other.At(rest); n != nil && other.contract.Call != own.contract.Call && looksSo(n, v) && own.isKin(other) {
			return other.contract.Call, true
		}
	}
	return schema.Call{}, false
}

func looksSo(n *schema.Node, v Difference) bool {
	switch v.Rule.Event {
	case finding.Null:
		return n.Types.Has(schema.Null)
	case finding.Absent:
		return n.Optional
	case finding.Retyped, finding.Fraction:
		return n.Types.Covers(v.New.Types &^ schema.Null &^ v.Old.Types)
	case finding.EmptyArray:
		return n.EmptyArray
	case finding.EmptyString:
		return n.EmptyString
	case finding.NewWord:
		return v.New.Words() != nil && len(Without(newWords(v), n.Enum)) == 0
	case finding.PastInt32, finding.PastInt64:
		return n.Width >= v.New.Width
	case finding.Reformatted:
		return n.Format != "" && n.Format == v.New.Format
	}
	return false
}
