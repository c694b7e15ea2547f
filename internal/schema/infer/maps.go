package infer

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/ascii"
)

// An object is a record if the API chose its keys, and a map if they are data. A key that goes missing from a record
// is a change, and one that goes missing from a map is not. Keys that are plainly data, such as UUIDs, never become
// fields. This file judges the objects whose keys could be either.

var (
	// usersMapWords end the names of objects that hold a user's own keys.
	usersMapWords = naming.NewWordList(`labels tags annotations headers env vars variables selector dimensions`)
	// pairKeyWords and pairValueWords are the two keys of a pair, where such a map comes as a list.
	pairKeyWords   = naming.NewWordList(`key name`)
	pairValueWords = naming.NewWordList(`value values`)
	// placeWords end the names of objects that are keyed by the names of places.
	placeWords = naming.NewWordList(`regions zones locations datacenters`)
	// thingWords end the names of objects that are keyed by the names of things, if their members are records.
	thingWords = naming.NewWordList(`users members teams groups accounts tenants projects environments hosts nodes
		servers instances clusters pools databases buckets volumes networks domains repos repositories`)
)

const (
	// severalKeys is the fewest keys whose spelling or coming and going counts as evidence by itself.
	severalKeys = 3
	// manyRecords is the number of like records under one object that an API's author would not name one by one.
	manyRecords = 8
)

func decideMap(n *schema.Node, at place) {
	configured := at.options.keyingAt(at.path)
	if configured == schema.KeyedByData || configured == schema.Undecided && at.inStoredSecret {
		n.FoldFields()
		return
	}
	if configured == schema.KeyedByName || n.Keying() == schema.KeyedByName {
		return
	}
	switch {
	case n.Seen == nil:
		foldDataKeys(n)
	case len(n.Fields) > maxFields:
		n.FoldFields()
		n.Seen.Keys = schema.KeyedByData
	case !at.markup && looksLikeMap(n, at.path):
		unfolded := keepUnfolded(n, at)
		n.FoldFields()
		n.Seen.Keys = schema.KeyedByData
		n.Seen.Unfolded = unfolded
	}
}

// foldDataKeys is for a stored object. Samples lose such keys as they are read, but a snapshot has them
// if the configuration once listed the object under `objects`.
func foldDataKeys(n *schema.Node) {
	for key, field := range n.Fields {
		if naming.IsDataKey(key) {
			delete(n.Fields, key)
			n.Values = schema.Union(n.Values, field)
			n.Values.Optional = false
		}
	}
}

// keepUnfolded copies an object that is about to become a map, in case its baseline shows that it is a record.
func keepUnfolded(n *schema.Node, at place) *schema.Unfolded {
	raw := n.Clone()
	at.path = slices.Clone(at.path)
	asRecord := func() *schema.Node {
		record := raw.Clone()
		record.Seen.Keys = schema.KeyedByName
		finishNode(record, at)
		record.Seen.Keys = schema.Undecided
		return record
	}
	return &schema.Unfolded{Raw: raw, AsRecord: asRecord}
}

// looksLikeMap weighs the evidence of all samples, the strongest first.
func looksLikeMap(n *schema.Node, path schema.Path) bool {
	if len(n.Fields) == 0 {
		return false
	}
	kinds := memberKinds(n)
	if kinds.IsMixed() {
		return false
	}
	// Path.Key would give an element its array's name, which says nothing about the element's keys.
	key := ""
	if path.EndsInField() {
		key = path.Key()
	}
	switch {
	case hintsAtMap(key) && keysVary(n):
		return true
	case kinds == schema.Object && !membersAlike(n):
		return false
	case n.Values != nil && (kinds == schema.Object || n.Values.Seen.Total() >= countNamedValues(n)):
		return true // the other members are like those whose keys are plainly data
	case len(n.Fields) >= severalKeys && keysVary(n):
		return !hasLoneKeys(n)
	}
	return (suggestsMap(n, key, kinds) || mostKeysAreOdd(n)) && !keysAreFixed(n, key)
}

// hintsAtMap reports whether a name, such as role_map or usage_by_zone, makes a map of an object whose keys vary.
func hintsAtMap(key string) bool {
	words := naming.Words(key)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	isGroupedBy := slices.Contains(words, "by") && last != "by"
	return last == "map" || last == "metadata" || isGroupedBy || usersMapWords[last]
}

// suggestsMap goes by name and size, for want of better evidence.
func suggestsMap(n *schema.Node, key string, kinds schema.Types) bool {
	switch {
	case kinds == schema.String && usersMapWords.Ends(key):
		return true
	case len(n.Fields) > 1 && placeWords.Ends(key):
		return true
	case len(n.Fields) > 1 && kinds == schema.Object && thingWords.Ends(key):
		return true
	}
	return len(n.Fields) >= manyRecords && kinds == schema.Object && smallestMember(n) > 1
}

// keysAreFixed reports whether several independent objects all had the same keys.
func keysAreFixed(n *schema.Node, key string) bool {
	if n.Values != nil || len(n.Fields) < 2 {
		return false
	}
	objects := n.Seen.Of(schema.Object)
	for _, field := range n.Fields {
		if field.Seen.Present() < objects {
			return false
		}
	}
	least := 2
	if usersMapWords.Ends(key) {
		least = schema.SeveralObjects // one team gives the same labels to much that it owns
	}
	// Samples with no id may all be of one object.
	identified := n.Seen.Observations.Where(func(o schema.Observation) bool { return o.IsObject() && o.At.Subject != 0 })
	return identified.Objects() >= least
}

// keysVary reports whether no key turns up in most of the objects.
func keysVary(n *schema.Node) bool {
	objects := n.Seen.Of(schema.Object) - n.Seen.Empty(schema.Object)
	for _, field := range n.Fields {
		if field.Seen.Present()*2 > objects {
			return false
		}
	}
	return true
}

// mostKeysAreOdd reports whether there are several keys, and most are spelled unlike the names of fields.
func mostKeysAreOdd(n *schema.Node) bool {
	odd := 0
	for key, field := range n.Fields {
		if field.Types != schema.Null && isOddKey(key) {
			odd++
		}
	}
	return len(n.Fields) >= severalKeys && odd*2 > len(n.Fields)
}

// isOddKey holds for a product code such as DEV1-S, and for a host, a path or a phrase.
func isOddKey(key string) bool {
	isProductCode := strings.Contains(key, "-") && (key == strings.ToUpper(key) || ascii.IsDigit(key[len(key)-1]))
	isAnnotation := strings.HasPrefix(key, "@") // such as @odata.type
	return isProductCode || strings.ContainsAny(key, "./ ") && !isAnnotation
}

// memberKinds returns the kinds of value that an object's members have.
func memberKinds(n *schema.Node) schema.Types {
	var kinds schema.Types
	for _, field := range n.Fields {
		kinds |= field.Types.Kinds()
	}
	if n.Values != nil {
		kinds |= n.Values.Types.Kinds()
	}
	return kinds
}

func countNamedValues(n *schema.Node) int {
	total := 0
	for _, field := range n.Fields {
		total += field.Seen.Total()
	}
	return total
}

// smallestMember returns the fewest keys that any of the fields which are objects has.
func smallestMember(n *schema.Node) int {
	smallest := maxFields
	for _, field := range n.Fields {
		if field.Types.Has(schema.Object) {
			smallest = min(smallest, len(field.Fields))
		}
	}
	return smallest
}

// membersAlike reports whether the members that are objects all look like one type.
func membersAlike(n *schema.Node) bool {
	var first *schema.Node
	for _, member := range n.Children {
		if !member.Types.Has(schema.Object) {
			continue
		}
		if first == nil {
			first = member
		}
		if !shareMostKeys(first, member) {
			return false
		}
	}
	return true
}

// shareMostKeys reports whether two objects share at least two thirds of their keys.
func shareMostKeys(a, b *schema.Node) bool {
	shared := 0
	for key := range a.Fields {
		if b.Fields[key] != nil {
			shared++
		}
	}
	return shared*3 >= max(len(a.Fields), len(b.Fields))*2
}

// isInUsersMap reports whether path leads to a member of an object such as labels, be that a map or a record.
func isInUsersMap(path schema.Path) bool {
	last := len(path) - 1
	return last > 0 && path[last].Kind != schema.ElemStep && usersMapWords.Ends(path[last-1].Key)
}

// isUsersValue reports whether a string is the value of a label or the like, or one of a list of such values.
// Labels come as a map, as a list of maps, or as a list of pairs such as {"key": "tier", "value": "1"}.
func isUsersValue(at place) bool {
	path := at.path.WithoutElems()
	if len(path) == 0 {
		return false
	}
	holder := path[:len(path)-1]
	if path[len(path)-1] == schema.AnyValue {
		return usersMapWords.Ends(holder.Key())
	}
	inList := len(holder) > 0 && holder[len(holder)-1] == schema.AnyElem
	if inList && pairValueWords[strings.ToLower(path.Key())] {
		return slices.ContainsFunc(at.parent.FieldNames(), pairKeyWords.Covers)
	}
	return isInUsersMap(path)
}

// NamesUsersMap reports whether a key is named like one whose own keys people choose, such as tags.
func NamesUsersMap(key string) bool { return usersMapWords.Ends(key) }
