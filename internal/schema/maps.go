package schema

import (
	"slices"
	"strings"
)

// keying says whether an object's keys are names or data.
type keying uint8

const (
	undecided keying = iota
	keyedByData
	keyedByName
)

var (
	// mapWords end the names of objects that hold a user's own keys.
	mapWords = NewVocabulary(`labels tags annotations headers env vars variables selector dimensions`)
	// placeWords and thingWords end the names of objects keyed by the names of places, or of like records.
	placeWords = NewVocabulary(`regions zones locations datacenters`)
	thingWords = NewVocabulary(`users members teams groups accounts tenants projects environments hosts nodes servers
		instances clusters pools databases buckets volumes networks domains repos repositories`)
)

func (o *Options) keyingAt(path Path) keying {
	matches := func(pattern Path) bool { return pattern.Matches(path) }
	switch {
	case slices.ContainsFunc(o.Objects, matches):
		return keyedByName
	case slices.ContainsFunc(o.Maps, matches):
		return keyedByData
	}
	return undecided
}

func (n *Node) keying() keying {
	if n.Seen == nil {
		return undecided
	}
	return n.Seen.keys
}

// foldFields makes n a map, by merging its fields into its values.
func (n *Node) foldFields() {
	for _, name := range n.FieldNames() {
		n.Values = Union(n.Values, n.Fields[name])
	}
	n.Fields = nil
	if n.Support().Union != "" || n.Support().Gone != nil {
		n.editSupport(func(s *Support) { s.Union, s.Gone = "", nil })
		n.forgetVariants()
	}
	if n.Values != nil {
		n.Values.Optional = false
	}
}

// looksLikeMap judges, over all samples, an inferred object whose keys were
// not each plainly data.
func (n *Node) looksLikeMap(path Path) bool {
	const severalKeys = 3
	if len(n.Fields) == 0 {
		return false
	}
	kinds := n.memberKinds()
	if kinds&(kinds-1) != 0 {
		return false
	}
	// An array's name says what its elements are, not what their keys are.
	key := ""
	if len(path) > 0 {
		key = path[len(path)-1].Key
	}
	if hintsAtMap(key) && n.keysVary() {
		return true
	}
	if kinds == Object && !n.membersAlike() {
		return false
	}
	if n.Values != nil && (kinds == Object || n.Values.Seen.Total() >= n.namedValues()) {
		return true
	}
	if len(n.Fields) >= severalKeys && n.keysVary() {
		return !n.hasLoneKeys()
	}
	return (n.suggestsMap(key, kinds) || len(n.Fields) >= severalKeys && n.mostKeysOdd()) && !n.keysAreFixed(key)
}

// hintsAtMap reports whether a name makes a map of an object whose keys come and go.
func hintsAtMap(key string) bool {
	words := Words(key)
	return len(words) > 0 && (words[len(words)-1] == "map" || words[len(words)-1] == "metadata" || slices.Contains(words, "by") && words[len(words)-1] != "by" || mapWords.Ends(key))
}

// suggestsMap goes by name and size, for want of better evidence.
func (n *Node) suggestsMap(key string, kinds Types) bool {
	const manyRecords = 8
	return kinds == String && mapWords.Ends(key) ||
		len(n.Fields) > 1 && (placeWords.Ends(key) || kinds == Object && thingWords.Ends(key)) ||
		len(n.Fields) >= manyRecords && kinds == Object && n.smallestMember() > 1
}

// keysAreFixed reports whether several independent objects all had the same keys.
// One team gives the same labels to much that it owns, so those take more objects.
func (n *Node) keysAreFixed(key string) bool {
	objects := n.Seen.Of(Object)
	for _, field := range n.Fields {
		if field.Seen.Present() < objects {
			return false
		}
	}
	least := 2
	if mapWords.Ends(key) {
		least = SeveralObjects
	}
	// Samples with no id may all be of one object.
	identified := n.Seen.Observations.Where(func(s Observation) bool { return s.Type == Object && s.At.Subject != 0 })
	return n.Values == nil && len(n.Fields) > 1 && identified.Objects() >= least
}

func (n *Node) memberKinds() Types {
	var kinds Types
	for _, field := range n.Fields {
		kinds |= field.Types.Kinds()
	}
	if n.Values != nil {
		kinds |= n.Values.Types.Kinds()
	}
	return kinds
}

func (n *Node) namedValues() int {
	total := 0
	for _, field := range n.Fields {
		total += field.Seen.Total()
	}
	return total
}

func (n *Node) smallestMember() int {
	smallest := maxFields
	for _, field := range n.Fields {
		if field.Types.Has(Object) {
			smallest = min(smallest, len(field.Fields))
		}
	}
	return smallest
}

// keysVary reports whether no key turns up in most of the objects.
func (n *Node) keysVary() bool {
	objects := n.Seen.Of(Object) - n.Seen.Empty(Object)
	for _, field := range n.Fields {
		if field.Seen.Present()*2 > objects {
			return false
		}
	}
	return true
}

// mostKeysOdd reports whether most keys are spelled unlike field names: as
// hosts, paths, phrases or product codes.
func (n *Node) mostKeysOdd() bool {
	odd := 0
	for key, field := range n.Fields {
		numbered := strings.Contains(key, "-") && (key == strings.ToUpper(key) || isDigit(key[len(key)-1]))
		if field.Types != Null && (numbered || strings.ContainsAny(key, "./ ") && key[0] != '@') {
			odd++
		}
	}
	return odd*2 > len(n.Fields)
}

// membersAlike reports whether the object members all look like one type.
func (n *Node) membersAlike() bool {
	var first *Node
	for _, member := range n.Children {
		if !member.Types.Has(Object) {
			continue
		}
		if first == nil {
			first = member
		}
		if !sameKeys(first, member) {
			return false
		}
	}
	return true
}

// sameKeys reports whether two objects share at least two thirds of their keys.
func sameKeys(a, b *Node) bool {
	shared := 0
	for key := range a.Fields {
		if b.Fields[key] != nil {
			shared++
		}
	}
	return shared*3 >= max(len(a.Fields), len(b.Fields))*2
}
