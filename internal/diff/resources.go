package diff

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic/route"
)

// One resource shows in many places: as $ in GET /vms/{id}, as $.vms[*] in GET /vms, and as $.vm in a disk.
// Responses do not name their types, so this file tells that two objects are the same resource by keys, names and ids.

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
	// isSubject is set if it is what its answer is about: the top, or a member of an envelope.
	isSubject bool
	// seen are its observations on the new side, which tell its ids.
	seen schema.Observations
}

// envelopes remembers which answers' tops have no id of their own, since one may have thousands of keys.
type envelopes map[*schema.Node]bool

// isSubject reports whether the object at a path is what its answer is about.
func (known envelopes) isSubject(root *schema.Node, path schema.Path) bool {
	if depth := path.Depth(); depth != 1 || root == nil {
		return depth == 0
	}
	if _, isKnown := known[root]; !isKnown {
		known[root] = !infer.IsIdentified(root)
	}
	return known[root]
}

// objectAround returns the old side's nearest object around a difference, and the path from there.
// The object has no node if there is none.
func objectAround(d Difference) (_ object, rest schema.Path) {
	for i, step := range slices.Backward(d.Path) {
		if step.Kind == schema.FieldStep && d.OldContract != nil {
			path := d.Path[:i]
			o := object{Node: d.OldContract.Root.At(path), contract: d.Contract, path: path}
			o.isSubject = d.sets.envelopes.isSubject(d.OldContract.Root, path)
			if d.NewContract != nil {
				o.seen = d.NewContract.Root.At(path).Observations()
			}
			return o, d.Path[i:]
		}
	}
	return object{}, nil
}

// names lists what the object is called: by its key, and by its route if it is what the answer is about.
func (o object) names() []string {
	var names []string
	if key := o.keyName(); key != "" {
		names = append(names, key)
	}
	if name := collectionOf(o.contract); o.isSubject && name != "" {
		names = append(names, name)
	}
	return names
}

// keyName is the stem of the nearest key above the object, or is empty.
func (o object) keyName() string {
	for _, step := range slices.Backward(o.path) {
		if step.Kind == schema.FieldStep {
			return stem(step.Key)
		}
	}
	return ""
}

// collectionOf names what a route is about, by its last word. It is empty if there is none.
func collectionOf(contract schema.ID) string {
	segments := route.Literals(contract.Route)
	if len(segments) == 0 {
		return ""
	}
	return stem(segments[len(segments)-1])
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
	shared, most := o.sharedKeys(other)
	if !sharedWithName.isReached(shared, most) || o.contract.Failed() != other.contract.Failed() {
		return false
	}
	if o.contract == other.contract && o.keyName() != "" && other.keyName() != "" {
		return o.keyName() == other.keyName()
	}
	names := other.names()
	if slices.ContainsFunc(o.names(), func(name string) bool { return slices.Contains(names, name) }) {
		return true
	}
	if o.contract == other.contract || shared < leastSharedKeys {
		return false
	}
	if len(o.seen) == 0 || len(other.seen) == 0 {
		return sharedWithoutName.isReached(shared, most)
	}
	return o.sharesID(other)
}

// sharedKeys counts the keys that both have, and those of the one that has more.
func (o object) sharedKeys(other object) (shared, most int) {
	for key := range o.Fields {
		if other.Fields[key] != nil {
			shared++
		}
	}
	return shared, max(len(o.Fields), len(other.Fields))
}

// sharesID reports whether one and the same thing was seen in both places.
func (o object) sharesID(other object) bool {
	ids := map[schema.Digest]bool{}
	for _, own := range o.seen {
		ids[own.At.Subject] = true
	}
	return slices.ContainsFunc(other.seen, func(theirs schema.Observation) bool { return ids[theirs.At.Subject] })
}

// readIndex finds a resource in the reads of the old set. A read is a GET of one thing by its id.
type readIndex struct {
	sets
	// byKey lists the objects that have each key. It is made when first needed.
	byKey map[string][]object
}

func isGet(id schema.ID) bool { return id.IsEndpoint() && id.Method == "GET" }

func isRead(id schema.ID) bool {
	if !isGet(id) {
		return false
	}
	segments := id.Segments()
	return schema.IsParameter(segments[len(segments)-1])
}

func (x *readIndex) having(key string) []object {
	if x.byKey == nil {
		x.byKey = map[string][]object{}
		for _, c := range x.before.Sorted() {
			if isRead(c.ID) {
				x.add(c)
			}
		}
	}
	return x.byKey[key]
}

func (x *readIndex) add(c *schema.Contract) {
	c.Root.Walk(func(path schema.Path, n *schema.Node) {
		if len(n.Fields) == 0 {
			return
		}
		o := object{Node: n, contract: c.ID, path: slices.Clone(path), isSubject: x.envelopes.isSubject(c.Root, path)}
		for key := range n.Fields {
			x.byKey[key] = append(x.byKey[key], o)
		}
	})
}

// alreadyShows finds a read in which the resource has looked as it now does elsewhere, as in a list.
// The provider has then met that shape in its refreshes. Nothing speaks for its own read, if that changes.
func (x *readIndex) alreadyShows(d Difference) (_ schema.Call, found bool) {
	own, rest := objectAround(d)
	if own.Node == nil || d.Old == nil || d.Variant.Word != "" {
		return schema.Call{}, false
	}
	for _, other := range x.having(rest[0].Key) {
		value := other.At(rest)
		// A read of something else may hold the resource too, further down.
		isNearer := !isRead(d.Contract) || other.contract.Call != d.Contract.Call && len(other.path) < len(own.path)
		if value != nil && isNearer && allows(value, d) && own.isSameResource(other) {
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
		return n.Optional && !d.Old.Optional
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
