package infer

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// Align makes two finished contracts read each place in the same way, so that what still differs is a difference
// in the API. A map, a union or an XML list on either side becomes one on both, and a box around a dynamic value
// is taken off.
func Align(before, after *schema.Contract) {
	if before.Root == nil || after.Root == nil {
		return
	}
	unbox(before, after)
	align(before.Root, after.Root, alignment{markup: before.XML && after.XML})
	before.Root.SplitVariants()
	after.Root.SplitVariants()
}

// alignment is where two nodes lie in their trees.
type alignment struct {
	markup bool
	key    string
	// depth counts the objects around them.
	depth int
}

func (a alignment) below(step schema.Step) alignment {
	return alignment{markup: a.markup && step != schema.Embedded, key: step.Key, depth: schema.DepthBelow(a.depth, step)}
}

func align(before, after *schema.Node, at alignment) {
	if at.markup {
		readMarkupAs(before, after, at.depth)
		readMarkupAs(after, before, at.depth)
		findLoneItems(before, after, at.key, at.depth)
	}
	alignMaps(before, after, at.key)
	alignUnions(before, after, at.depth)
	for step, was := range before.UnsortedChildren {
		if is := after.Child(step); is != nil {
			align(was, is, at.below(step))
		}
	}
}

// alignMaps makes an object a map on both sides if it is one on either, or
// if the two sides together show that its keys come and go.
func alignMaps(before, after *schema.Node, key string) {
	if before.Keying() == schema.KeyedByName || after.Keying() == schema.KeyedByName {
		return
	}
	if after.Seen != nil && after.Seen.Unfolded != nil && fitsRecord(after.Seen.Unfolded.Raw, before) {
		*after = *after.Seen.Unfolded.AsRecord()
		return
	}
	if before.IsMap() || after.IsMap() && fitsMap(before, after) || keysTurnOver(before, after, key) {
		before.FoldFields()
		after.FoldFields()
	}
}

// fitsRecord reports whether a raw object has only keys that a known record has, and always those that it requires.
// The samples then hold no new evidence of a map, and only tipped a close call.
func fitsRecord(raw, known *schema.Node) bool {
	if len(known.Fields) == 0 || raw.Values != nil && known.Values == nil {
		return false
	}
	for key := range raw.Fields {
		if known.Fields[key] == nil {
			return false
		}
	}
	objects := raw.Seen.Of(schema.Object)
	for key, field := range known.Fields {
		if field.Optional {
			continue
		}
		seen := raw.Fields[key]
		if seen == nil || seen.Seen.Present() < objects {
			return false
		}
	}
	return true
}

// fitsMap reports whether an object may be read as the same kind of thing as a map.
// A record of mixed members that gives way to ids is a real change.
func fitsMap(object, other *schema.Node) bool {
	kinds := memberKinds(object)
	return !kinds.IsMixed() || other.Values.Types.Kinds().Covers(kinds) || other.Keying() == schema.KeyedByData
}

// keysTurnOver reports whether two objects hold like values under keys that both came and went, as with
// {"ann": {…}, "bo": {…}} and {"cy": {…}, "di": {…}}. A mere change of spelling does not count.
func keysTurnOver(before, after *schema.Node, key string) bool {
	if len(before.Fields) == 0 || len(after.Fields) == 0 {
		return false
	}
	kinds := memberKinds(before)
	if kinds != memberKinds(after) || kinds.IsMixed() {
		return false
	}
	isNamedLikeMap := hintsAtMap(key)
	holdRecords := kinds == schema.Object && len(before.Fields) > 1 && len(after.Fields) > 1
	if !isNamedLikeMap && !holdRecords {
		return false
	}
	both := &schema.Node{}
	for _, side := range []*schema.Node{before, after} {
		for key, field := range side.Fields {
			bareKey := strings.Join(naming.Words(key), "")
			both.SetChild(schema.Field(bareKey), field)
		}
	}
	came := len(both.Fields) - len(before.Fields)
	went := len(both.Fields) - len(after.Fields)
	if came <= 0 || went <= 0 {
		return false
	}
	// One of two keys that gives way to another is more likely a renamed field,
	// and records with only one key are too easily alike.
	isMoreThanRename := came+went > 2 || len(before.Fields) > 2
	likenessCounts := smallestMember(both) > 1 || came > 1 && went > 1
	return (isNamedLikeMap || isMoreThanRename && likenessCounts) && membersAlike(both)
}

// alignUnions makes two objects unions over one key, if either is one. The older side's key stands.
func alignUnions(before, after *schema.Node, depth int) {
	was := before.Support().Union
	is := after.Support().Union
	if was == is || was == schema.LoneKey || is == schema.LoneKey {
		return
	}
	if was != "" {
		if after.Seen != nil {
			after.SetDiscriminator(was)
		}
		return
	}
	discriminator := before.Fields[is]
	if discriminator == nil {
		return
	}
	if discriminator.Seen == nil && discriminator.Enum == nil {
		// The snapshot does not hold its words, but its shape shows which they were.
		discriminator.Enum = variantsLike(after, before, depth+1)
	}
	before.SetDiscriminator(is)
}

// variantsLike lists the variants of a union at depth that have all the keys which a stored object requires.
func variantsLike(union, stored *schema.Node, depth int) []string {
	key := union.Support().Union
	like := slices.Clone(union.Fields[key].Enum)
	var narrow func(seen, stored *schema.Node)
	narrow = func(seen, stored *schema.Node) {
		objects := seen.Observations().CountByWord(depth, key, schema.Observation.IsObject)
		for name, required := range stored.Fields {
			if required.Optional {
				continue
			}
			field := seen.Fields[name]
			present := field.Observations().CountByWord(depth, key, func(schema.Observation) bool { return true })
			like = slices.DeleteFunc(like, func(word string) bool { return present[word] == 0 && objects[word] > 0 })
			if field != nil {
				narrow(field, required)
			}
		}
	}
	narrow(union, stored)
	if len(like) == 0 {
		return nil
	}
	return like
}
