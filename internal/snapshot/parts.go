package snapshot

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic/route"
)

// These keep the names of parts short enough for any file system.
const (
	longestWord = 40
	mostWords   = 5
)

// smallestShare keeps tiny files away: a word gets a part of its own only if it fills a quarter of one.
const smallestShare = 4

// entry is a contract or a definition, which is never cut in two.
type entry struct {
	// words lead from the general to the particular, as a route's segments do.
	words []string
	lines int
	addTo func(*schema.Set)
}

var notInFileName = lazy.Regexp(`[^a-z0-9]+`)

func newEntry(words []string, root *schema.Node, addTo func(*schema.Set)) entry {
	const openingAndClosing = 2
	e := entry{lines: openingAndClosing, addTo: addTo}
	root.Walk(func(schema.Path, *schema.Node) { e.lines++ })
	for _, word := range words {
		word = notInFileName().ReplaceAllString(strings.ToLower(word), "_")
		word = strings.Trim(word, "_")
		if word != "" {
			e.words = append(e.words, word[:min(len(word), longestWord)])
		}
	}
	return e
}

func entriesOf(set *schema.Set) (entries []entry) {
	for id, c := range set.Contracts {
		words := slices.Concat(
			[]string{id.Service}, route.Literals(id.Route), naming.Words(id.Operation), naming.Words(id.Subject))
		entries = append(entries, newEntry(words, c.Root, func(part *schema.Set) { part.Contracts[id] = c }))
	}
	for name, definition := range set.Definitions {
		shortName := name[strings.LastIndexAny(name, "/# ")+1:]
		words := append([]string{"types"}, naming.Words(shortName)...)
		addTo := func(part *schema.Set) { part.Definitions[name] = definition }
		entries = append(entries, newEntry(words, definition, addTo))
	}
	return entries
}

func linesOf(entries []entry) (lines int) {
	for _, e := range entries {
		lines += e.lines
	}
	return lines
}

// split divides a set into parts of about mostLines, by file name. A part is named after the words that
// its entries start with, so that an entry moves to another only when its neighbours pass a limit.
func split(set *schema.Set, mostLines int) map[string]*schema.Set {
	s := splitter{whole: set, mostLines: mostLines, parts: map[string]*schema.Set{}}
	s.divide(nil, entriesOf(set))
	shareOut(set, s.parts)
	return s.parts
}

type splitter struct {
	whole     *schema.Set
	mostLines int
	parts     map[string]*schema.Set
}

// divide shares out entries that start with the same words. It goes by
// their next word, and for those of rare words by its first letter.
func (s splitter) divide(prefix []string, entries []entry) {
	if linesOf(entries) <= s.mostLines || len(entries) == 1 || len(prefix) == mostWords {
		s.keep(prefix, entries)
		return
	}
	nextWord := func(e entry) string { return e.word(len(prefix)) }
	var rest []entry
	for word, group := range groupBy(entries, nextWord) {
		if word == "" || linesOf(group) < s.mostLines/smallestShare {
			rest = append(rest, group...)
		} else {
			s.divide(append(slices.Clip(prefix), word), group)
		}
	}
	nextLetter := func(e entry) string { return nextWord(e)[:min(1, len(nextWord(e)))] }
	isTooLong := linesOf(rest) > s.mostLines
	for letter, group := range groupBy(rest, nextLetter) {
		if isTooLong && letter != "" {
			s.keep(append(slices.Clip(prefix), letter), group)
		} else {
			s.keep(prefix, group)
		}
	}
}

// keep puts entries in the part that is named after some words.
func (s splitter) keep(words []string, entries []entry) {
	name := cmp.Or(strings.Join(words, "-"), "rest") + extension
	for _, e := range entries {
		if s.parts[name] == nil {
			s.parts[name] = schema.NewSet(s.whole.Kind)
			s.parts[name].About = s.whole.About
			s.parts[name].Tests = s.whole.Tests
		}
		e.addTo(s.parts[name])
	}
}

// shareOut leaves what often changes in one part each, so that no other part changes for that alone. The
// release and digests go in the first, and a waiver with its contract.
func shareOut(set *schema.Set, parts map[string]*schema.Set) {
	for i, name := range slices.Sorted(maps.Keys(parts)) {
		part := parts[name]
		isFirst := i == 0
		if !isFirst {
			part.Release = ""
			part.Commit = ""
			part.Digests = nil
		}
		part.Waived = slices.DeleteFunc(slices.Clone(set.Waived), func(w schema.Waiver) bool {
			if set.Contracts[w.Contract] == nil {
				return !isFirst
			}
			return part.Contracts[w.Contract] == nil
		})
	}
}

func (e entry) word(i int) string {
	if i < len(e.words) {
		return e.words[i]
	}
	return ""
}

func groupBy(entries []entry, key func(entry) string) map[string][]entry {
	groups := map[string][]entry{}
	for _, e := range entries {
		groups[key(e)] = append(groups[key(e)], e)
	}
	return groups
}

// join adds a later part to whole. Parts without a list each repeat all the waivers.
func join(whole, part *schema.Set) {
	maps.Copy(whole.Contracts, part.Contracts)
	maps.Copy(whole.Definitions, part.Definitions)
	maps.Copy(whole.Tests, part.Tests)
	for _, waiver := range part.Waived {
		if !slices.ContainsFunc(whole.Waived, func(w schema.Waiver) bool { return reflect.DeepEqual(w, waiver) }) {
			whole.Waived = append(whole.Waived, waiver)
		}
	}
}
