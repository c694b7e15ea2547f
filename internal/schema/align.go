package schema

import "strings"

// Align makes two settled contracts read each place in the same way, so that
// what still differs is a difference in the API: a map, a union or an XML list
// on either side becomes one on both, and a box around a dynamic value is taken off.
func Align(before, after *Contract) {
	if before.Root == nil || after.Root == nil {
		return
	}
	unbox(before, after)
	align(before.Root, after.Root, alignment{markup: before.XML && after.XML})
	before.Root.SplitVariants()
	after.Root.SplitVariants()
}

type alignment struct {
	markup bool
	// key is that of the two nodes, and depth counts the objects around them.
	key   string
	depth int
}

func align(before, after *Node, at alignment) {
	if at.markup {
		alignMarkup(before, after, at.depth)
	}
	alignMaps(before, after, at.key)
	alignUnions(before, after, at.depth)
	for step, was := range before.unsortedChildren {
		if is := after.Child(step); is != nil {
			align(was, is, alignment{at.markup && step != Embedded, step.Key, DepthBelow(at.depth, step)})
		}
	}
}

// alignMaps makes an object a map on both sides if it is one on either, or
// if the two sides together show that its keys come and go.
func alignMaps(before, after *Node, key string) {
	if before.keying() == keyedByName || after.keying() == keyedByName {
		return
	}
	if after.Seen != nil && after.Seen.folded.keysFit(before) {
		*after = *after.Seen.folded.settled()
		return
	}
	if before.IsMap() || after.IsMap() && before.fitsMap(after) || keysTurnOver(before, after, key) {
		before.foldFields()
		after.foldFields()
	}
}

// foldedRecord is an object that looked like a map, kept in case the other side knows better.
type foldedRecord struct {
	unsettled *Node
	at        place
}

// keysFit reports whether the keys came and went just as those of known do.
// The samples then hold no new evidence of a map, and only tipped a close call.
func (f *foldedRecord) keysFit(known *Node) bool {
	if f == nil || len(known.Fields) == 0 || f.unsettled.Values != nil && known.Values == nil {
		return false
	}
	for key := range f.unsettled.Fields {
		if known.Fields[key] == nil {
			return false
		}
	}
	objects := f.unsettled.Seen.Of(Object)
	for key, field := range known.Fields {
		if is := f.unsettled.Fields[key]; !field.Optional && (is == nil || is.Seen.Present() < objects) {
			return false
		}
	}
	return true
}

func (f *foldedRecord) settled() *Node {
	record := f.unsettled.Clone()
	record.Seen.keys = keyedByName
	record.settle(f.at)
	record.Seen.keys = undecided
	return record
}

// fitsMap reports whether n may be read as the same kind of thing as the map
// other. A record of mixed members that gives way to ids is a real change.
func (n *Node) fitsMap(other *Node) bool {
	kinds := n.memberKinds()
	return kinds&(kinds-1) == 0 || kinds&^other.Values.Types.Kinds() == 0 || other.keying() == keyedByData
}

// keysTurnOver reports whether a and b hold values of one type under keys
// that both came and went, and not by a mere change of spelling.
func keysTurnOver(a, b *Node, key string) bool {
	kinds := a.memberKinds()
	if len(a.Fields) == 0 || len(b.Fields) == 0 || kinds != b.memberKinds() || kinds&(kinds-1) != 0 {
		return false
	}
	named := hintsAtMap(key)
	if !named && (kinds != Object || len(a.Fields) < 2 || len(b.Fields) < 2) {
		return false
	}
	both := &Node{}
	for _, side := range []*Node{a, b} {
		for key, field := range side.Fields {
			both.SetChild(Field(strings.Join(Words(key), "")), field)
		}
	}
	came := len(both.Fields) - len(a.Fields)
	went := len(both.Fields) - len(b.Fields)
	enough := (came+went > 2 || len(a.Fields) > 2) && (both.smallestMember() > 1 || came > 1 && went > 1)
	return came > 0 && went > 0 && (named || enough) && both.membersAlike()
}
