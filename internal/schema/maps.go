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
	mapWords = NewVocabulary(`labels tags annotations headers env vars variables map selector dimensions`)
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
	for _, field := range n.Fields {
		n.Values = Union(n.Values, field)
	}
	n.Fields = nil
	if n.Values != nil {
		n.Values.Optional = false
	}
}

// looksLikeMap judges, over all samples, an inferred object whose keys were
// not each plainly data.
func (n *Node) looksLikeMap(key string) bool {
	const (
		manyRecords = 8
		severalKeys = 3
	)
	if len(n.Fields) == 0 {
		return false
	}
	kinds := n.memberKinds()
	if kinds&(kinds-1) != 0 {
		return false
	}
	if kinds == String && (mapWords.Ends(key) || strings.EqualFold(key, "metadata") && n.keysVary()) || slices.Contains(Words(key), "by") && n.keysVary() {
		return true
	}
	if kinds == Object && !n.membersAlike() {
		return false
	}
	if len(n.Fields) > 1 && (placeWords.Ends(key) || kinds == Object && thingWords.Ends(key)) {
		return true
	}
	if n.Values != nil && (kinds == Object || n.Values.Seen.Total() >= n.namedValues()) {
		return true
	}
	if len(n.Fields) >= manyRecords && kinds == Object && n.smallestMember() > 1 {
		return true
	}
	return len(n.Fields) >= severalKeys && (n.mostKeysOdd() || n.keysVary())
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
	objects := n.Seen.Of(Object) - n.Seen.EmptyObjects
	for _, field := range n.Fields {
		if field.Seen.Present*2 > objects {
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

// AlignMaps makes an object a map on both sides if it is one on either, or
// if the two sides together show that its keys come and go.
func AlignMaps(before, after *Node) {
	if before == nil || after == nil {
		return
	}
	pinned := before.keying() == keyedByName || after.keying() == keyedByName
	if !pinned && (before.IsMap() || after.IsMap() && before.fitsMap(after) || keysTurnOver(before, after)) {
		before.foldFields()
		after.foldFields()
	}
	for name, field := range before.Fields {
		AlignMaps(field, after.Fields[name])
	}
	AlignMaps(before.Values, after.Values)
	AlignMaps(before.Elem, after.Elem)
}

// fitsMap reports whether n may be read as the same kind of thing as the map
// other. A record of mixed members that gives way to ids is a real change.
func (n *Node) fitsMap(other *Node) bool {
	kinds := n.memberKinds()
	return kinds&(kinds-1) == 0 || kinds&^other.Values.Types.Kinds() == 0 || other.keying() == keyedByData
}

// keysTurnOver reports whether a and b hold records of one type under keys
// that both came and went, and not by a mere change of spelling.
func keysTurnOver(a, b *Node) bool {
	if len(a.Fields) < 2 || len(b.Fields) < 2 || a.memberKinds() != Object || b.memberKinds() != Object {
		return false
	}
	both := &Node{}
	for _, side := range []*Node{a, b} {
		for key, field := range side.Fields {
			both.SetChild(Field(strings.Join(Words(key), "")), field)
		}
	}
	came, went := len(both.Fields)-len(a.Fields), len(both.Fields)-len(b.Fields)
	enough := came+went > 2 || len(a.Fields) > 2
	return came > 0 && went > 0 && enough && (both.smallestMember() > 1 || came > 1 && went > 1) && both.membersAlike()
}
