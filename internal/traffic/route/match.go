package route

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Key strips the names from a template's parameters, for comparing templates.
func Key(template string) string {
	return "/" + strings.Join(Split(parameter.ReplaceAllString(template, "{}")), "/")
}

// Fits reports whether a template describes a path, segment by segment. The path may be a
// template too, whose parameter then fits a word that could be a name.
func Fits(template, path []string) bool {
	return slices.EqualFunc(template, path, func(wanted, got string) bool {
		if verb := Verb(wanted); verb != "" && verb != Verb(got) {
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

// outline is a call with some positions blanked out.
type outline struct {
	schema.Call
	blanked mask
}

func outlineOf(call schema.Call, blanked mask) outline {
	segments := Split(call.Route)
	for i := range segments {
		if blanked&(1<<i) != 0 {
			_, segments[i] = cutSuffix(segments[i])
			segments[i] = "{}" + segments[i]
		}
	}
	call.Route = strings.Join(segments, "/")
	return outline{call, blanked}
}

func parametersOf(call schema.Call) (parameters mask) {
	for i, segment := range Split(call.Route) {
		if schema.IsParameter(segment) {
			parameters |= 1 << i
		}
	}
	return parameters
}

// Overlapping lists the calls of which one has a word wherever the other differs by a parameter.
// Its time grows with the calls times the layouts of their parameters, which are few.
func Overlapping(before, after []schema.Call) []Match {
	layouts := func(calls []schema.Call) (all []mask) {
		for _, call := range calls {
			all = append(all, parametersOf(call))
		}
		return collect.SortedUnion(all)
	}
	widen := func(others []mask) func(schema.Call) []mask {
		return func(call schema.Call) (masks []mask) {
			own := parametersOf(call)
			length := len(Split(call.Route))
			for _, other := range others {
				if other>>length == 0 {
					masks = append(masks, own|other)
				}
			}
			return collect.SortedUnion(masks)
		}
	}
	return join(before, after, widen(layouts(after)), widen(layouts(before)), func(a, b, blanked mask) bool { return a != b && a|b == blanked })
}

// Siblings lists the calls that differ in one word, which follows another.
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
	return join(before, after, eachWord, eachWord, func(a, b, _ mask) bool { return a == b })
}

// join pairs the calls that have an outline in common.
func join(before, after []schema.Call, oldMasks, newMasks func(schema.Call) []mask, accept func(a, b, blanked mask) bool) []Match {
	const mostPerOutline = 64
	index := map[outline][]int{}
	for i, call := range before {
		for _, blanked := range oldMasks(call) {
			key := outlineOf(call, blanked)
			index[key] = append(index[key], i)
		}
	}
	var matches []Match
	for j, call := range after {
		own := parametersOf(call)
		for _, blanked := range newMasks(call) {
			candidates := index[outlineOf(call, blanked)]
			if own != blanked {
				candidates = candidates[:min(len(candidates), mostPerOutline)]
			}
			for _, i := range candidates {
				if !accept(parametersOf(before[i]), own, blanked) {
					continue
				}
				if words := differingWords(before[i].Route, call.Route); len(words) > 0 {
					matches = append(matches, Match{i, j, words})
				}
			}
		}
	}
	return matches
}

func differingWords(a, b string) (words []string) {
	other := Split(b)
	for i, segment := range Split(a) {
		for _, word := range []string{segment, other[i]} {
			if base, _ := cutSuffix(word); segment != other[i] && !schema.IsParameter(word) {
				words = append(words, base)
			}
		}
	}
	return words
}

// Generalise returns the template that covers two of one length. Where both have a parameter, it is named as in a.
func Generalise(a, b string) string {
	segments := Split(a)
	other := Split(b)
	for i, segment := range segments {
		switch {
		case segment == other[i] || schema.IsParameter(segment):
		case schema.IsParameter(other[i]):
			segments[i] = other[i]
		default:
			_, ending := cutSuffix(segment)
			segments[i] = parameterAfter(segments[:i]) + ending
		}
	}
	return "/" + strings.Join(segments, "/")
}
