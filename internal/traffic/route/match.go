package route

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Key strips the names from a template's parameters, for comparing templates.
func Key(template string) string {
	return "/" + strings.Join(Split(parameter().ReplaceAllString(template, "{}")), "/")
}

// Fits reports whether a template describes a path, segment by segment. The path may be a
// template too, whose parameter then fits a word that could be a name.
func Fits(template, path []string) bool {
	return slices.EqualFunc(template, path, func(wanted, got string) bool {
		verb := Verb(wanted)
		if verb != "" && verb != Verb(got) {
			return false
		}
		return wanted == got || schema.IsParameter(wanted) || schema.IsParameter(got) && CouldBeName(wanted)
	})
}

// Literals returns the segments of a template that are no parameters.
func Literals(template string) []string {
	return slices.DeleteFunc(Split(template), schema.IsParameter)
}

// Match is two calls, by their index on each side, that may be the same though their routes differ.
type Match struct {
	Old, New int
	// Words are the segments that would have to be names.
	Words []string
}

// mask has a bit for each position of a route.
type mask uint64

// outline is a call with some positions blanked out. Calls are paired by looking their outlines up in a map,
// which saves comparing each with each.
type outline struct {
	schema.Call
	blanked mask
}

func outlineOf(call schema.Call, blanked mask) outline {
	segments := Split(call.Route)
	for i := range segments {
		if blanked&(1<<i) != 0 {
			_, ending := cutSuffix(segments[i])
			segments[i] = "{}" + ending
		}
	}
	call.Route = strings.Join(segments, "/")
	return outline{Call: call, blanked: blanked}
}

func parametersOf(call schema.Call) (parameters mask) {
	for i, segment := range Split(call.Route) {
		if schema.IsParameter(segment) {
			parameters |= 1 << i
		}
	}
	return parameters
}

// Overlapping lists the calls that differ only where one has a word and the other a parameter, as /users/ann and
// /users/{id} do. Its time grows with the calls times the layouts of their parameters, which are few.
func Overlapping(before, after []schema.Call) []Match {
	return pairing{
		oldMasks: widenedBy(layoutsOf(after)),
		newMasks: widenedBy(layoutsOf(before)),
		accepts:  func(was, is, blanked mask) bool { return was != is && was|is == blanked },
	}.matches(before, after)
}

// layoutsOf lists the distinct ways in which the calls have their parameters.
func layoutsOf(calls []schema.Call) []mask {
	var layouts []mask
	for _, call := range calls {
		layouts = append(layouts, parametersOf(call))
	}
	return collect.SortedUnion(layouts)
}

// widenedBy returns a function that adds each layout that fits to a call's own parameters.
func widenedBy(layouts []mask) func(schema.Call) []mask {
	return func(call schema.Call) []mask {
		own := parametersOf(call)
		length := len(Split(call.Route))
		var masks []mask
		for _, layout := range layouts {
			if layout>>length == 0 {
				masks = append(masks, own|layout)
			}
		}
		return collect.SortedUnion(masks)
	}
}

// Siblings lists the calls that differ in one word which follows another, as /user/ann and /user/bo do.
func Siblings(before, after []schema.Call) []Match {
	eachWord := func(call schema.Call) (masks []mask) {
		own := parametersOf(call)
		segments := Split(call.Route)
		for i := range segments {
			if own&(1<<i) == 0 && FollowsWord(segments, i) {
				masks = append(masks, own|1<<i)
			}
		}
		return masks
	}
	return pairing{
		oldMasks: eachWord,
		newMasks: eachWord,
		accepts:  func(was, is, _ mask) bool { return was == is },
	}.matches(before, after)
}

// pairing is one way to pair calls that have an outline in common.
type pairing struct {
	// oldMasks and newMasks list the sets of positions to blank out in a call of each side.
	oldMasks, newMasks func(schema.Call) []mask
	// accepts judges a pair by the parameters of the old and of the new call, and the positions that were blanked.
	accepts func(was, is, blanked mask) bool
}

func (p pairing) matches(before, after []schema.Call) []Match {
	const mostPerOutline = 64 // so that many names on each side do not give each with each
	index := map[outline][]int{}
	for i, call := range before {
		for _, blanked := range p.oldMasks(call) {
			key := outlineOf(call, blanked)
			index[key] = append(index[key], i)
		}
	}
	var matches []Match
	for j, call := range after {
		own := parametersOf(call)
		for _, blanked := range p.newMasks(call) {
			candidates := index[outlineOf(call, blanked)]
			if own != blanked {
				candidates = candidates[:min(len(candidates), mostPerOutline)]
			}
			for _, i := range candidates {
				if !p.accepts(parametersOf(before[i]), own, blanked) {
					continue
				}
				if words := differingWords(before[i].Route, call.Route); len(words) > 0 {
					matches = append(matches, Match{Old: i, New: j, Words: words})
				}
			}
		}
	}
	return matches
}

// differingWords returns the words of two routes of one length, at the positions where they differ.
func differingWords(a, b string) (words []string) {
	other := Split(b)
	for i, segment := range Split(a) {
		if segment == other[i] {
			continue
		}
		for _, word := range []string{segment, other[i]} {
			if !schema.IsParameter(word) {
				base, _ := cutSuffix(word)
				words = append(words, base)
			}
		}
	}
	return words
}

// Generalise returns the template that covers two of one length. Parameters and versions are as in a.
func Generalise(a, b string) string {
	segments := Split(a)
	other := Split(b)
	for i, segment := range segments {
		switch {
		case segment == other[i] || schema.IsParameter(segment):
		case isVersion(segment) && isVersion(other[i]):
		case schema.IsParameter(other[i]):
			segments[i] = other[i]
		default:
			_, ending := cutSuffix(segment)
			segments[i] = parameterAfter(segments[:i]) + ending
		}
	}
	return "/" + strings.Join(segments, "/")
}
