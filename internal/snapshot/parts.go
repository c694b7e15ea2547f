package snapshot

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic/route"
)

// entry is a contract or a definition, which is never cut in two.
type entry struct {
	// words lead from the general to the particular, as a route's segments do.
	words []string
	lines int
	addTo func(*schema.Set)
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

func newEntry(words []string, root *schema.Node, addTo func(*schema.Set)) entry {
	const longestWord = 40
	e := entry{lines: 2, addTo: addTo}
	root.Walk(func(schema.Path, *schema.Node) { e.lines++ })
	for _, word := range words {
		word = strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(word), "_"), "_")
		if word != "" {
			e.words = append(e.words, word[:min(len(word), longestWord)])
		}
	}
	return e
}

func entriesOf(set *schema.Set) (entries []entry) {
	for id, c := range set.Contracts {
		words := slices.Concat([]string{id.Service}, route.Literals(id.Route), naming.Words(id.Operation), naming.Words(id.Subject))
		entries = append(entries, newEntry(words, c.Root, func(part *schema.Set) { part.Contracts[id] = c }))
	}
	for name, definition := range set.Definitions {
		words := append([]string{"types"}, naming.Words(name[strings.LastIndexAny(name, "/# ")+1:])...)
		entries = append(entries, newEntry(words, definition, func(part *schema.Set) { part.Definitions[name] = definition }))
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
	const mostWords = 5
	parts := map[string]*schema.Set{}
	keep := func(prefix []string, entries []entry) {
		name := cmp.Or(strings.Join(prefix, "-"), "rest") + extension
		for _, e := range entries {
			if parts[name] == nil {
				parts[name] = schema.NewSet(set.Kind)
				parts[name].About = set.About
				parts[name].Tests = set.Tests
			}
			e.addTo(parts[name])
		}
	}
	var divide func(prefix []string, entries []entry)
	divide = func(prefix []string, entries []entry) {
		if linesOf(entries) <= mostLines || len(entries) == 1 || len(prefix) == mostWords {
			keep(prefix, entries)
			return
		}
		var rest []entry
		for word, group := range groupBy(entries, func(e entry) string { return e.word(len(prefix)) }) {
			if word == "" || linesOf(group) < mostLines/4 {
				rest = append(rest, group...)
			} else {
				divide(append(slices.Clip(prefix), word), group)
			}
		}
		tooLong := linesOf(rest) > mostLines
		for initial, group := range groupBy(rest, func(e entry) string { return e.word(len(prefix))[:min(1, len(e.word(len(prefix))))] }) {
			if tooLong && initial != "" {
				keep(append(slices.Clip(prefix), initial), group)
			} else {
				keep(prefix, group)
			}
		}
	}
	divide(nil, entriesOf(set))
	shareOut(set, parts)
	return parts
}

// shareOut leaves what often changes in one part each, so that no other part changes for that alone. The
// release goes in the first, and a waiver with its contract.
func shareOut(set *schema.Set, parts map[string]*schema.Set) {
	for i, name := range slices.Sorted(maps.Keys(parts)) {
		part := parts[name]
		isFirst := i == 0
		if !isFirst {
			part.Release = ""
			part.Commit = ""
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
