package infer

import (
	"iter"
	"slices"

	"github.com/drift/drift/internal/schema"
)

// This file sums up how a field has followed the requests. A comparison needs that to tell
// whether a request has changed, since a snapshot keeps no requests.

// echoOf fills in the part of a member's support that is about the writes before its answers.
func echoOf(n *schema.Node, at place) schema.Support {
	key := schema.SentKeyOfValues(at.path)
	var support schema.Support
	var filled, present []schema.Echo
	for o := range afterWrites(n.Seen.Observations) {
		level, sent := o.At.Sent.Of(key)
		present = append(present, o.At.Sent.Has(key))
		if !o.Filled() {
			continue
		}
		filled = append(filled, level)
		isEcho := func(value schema.Observation) bool { return looksEchoed(value, o, at.path) }
		if len(sent) > 0 && !slices.ContainsFunc(sent, isEcho) {
			support.Replaced |= sent[0].Type
		}
	}
	// A blank that did not come back may have left no key, so this goes by the parent's answers.
	for o := range afterWrites(at.parent.Observations()) {
		if _, sent := o.At.Sent.Of(key); len(sent) > 0 && isUnseenBlank(sent[0], n) {
			support.Replaced |= sent[0].Type
		}
	}
	support.Replaced = support.Replaced.Normal()
	support.Echo = lowest(filled)
	return support.WithEchoOfKey(lowest(present))
}

// afterWrites yields the observations that followed a write, and skips those that only repeat the one before.
func afterWrites(all schema.Observations) iter.Seq[schema.Observation] {
	return func(yield func(schema.Observation) bool) {
		var previous schema.Observation
		for _, o := range all {
			repeats := previous.At != nil && previous.At.Sent == o.At.Sent && previous.Shape == o.Shape
			if o.At.Sent == nil || repeats {
				continue
			}
			if !yield(o) {
				return
			}
			previous = o
		}
	}
}

func lowest(levels []schema.Echo) schema.Echo {
	if len(levels) == 0 {
		return schema.Unsent
	}
	return slices.Min(levels)
}

// looksEchoed reports whether a value that was sent could be the one that came back.
// A list also holds what others have written, so there only the kind of value counts.
func looksEchoed(sent, got schema.Observation, path schema.Path) bool {
	if sent.Type.Kinds() != got.Type.Kinds() {
		return false
	}
	wordsAreKnown := sent.Word != "" && got.Word != "" && got.Word != Withheld
	isOtherWord := wordsAreKnown && sent.Word != got.Word
	return path.HasWildcard() || sent.Format() == got.Format() && !isOtherWord
}

// isUnseenBlank reports whether a value is null, "" or [], and the node has never been that.
func isUnseenBlank(value schema.Observation, n *schema.Node) bool {
	switch {
	case value.Filled():
		return false
	case value.Type == schema.String:
		return !n.EmptyString
	case value.Type == schema.Array:
		return !n.EmptyArray
	}
	return !n.Types.Has(schema.Null)
}

// selectors lists the tests that asked for an optional key, if every answer that has it is to a GraphQL query.
func selectors(field *schema.Node) schema.Tests {
	isUnasked := func(o schema.Observation) bool { return o.At.Sent == nil || !o.At.Sent.IsSelection }
	if !field.Optional || slices.ContainsFunc(field.Seen.Observations, isUnasked) {
		return nil
	}
	return field.Seen.Observations.Tests()
}
