package diff

import (
	"slices"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

var (
	// wordsAfterNext tell next_page and nextLink from next_run_at and nextHop.
	wordsAfterNext = naming.NewWordList(`token page link marker cursor url uri href offset continuation continue key id`)
	// cursorWords name the way to another page without "next", alone or before "token".
	cursorWords = naming.NewWordList(`continuation continue cursor marker pagination`)
)

// deepestToken is how many keys down a next-page token is looked for. It lies in the envelope, not in the data.
const deepestToken = 4

// LeadsToNextPage reports whether a key is named like one that holds a cursor, or the URL of the next page.
func LeadsToNextPage(key string) bool {
	words := naming.Words(key)
	if i := slices.Index(words, "next"); i >= 0 {
		rest := words[i+1:] // it need not come first, as in @odata.nextLink
		return len(rest) == 0 || wordsAfterNext[rest[0]]
	}
	return len(words) > 0 && cursorWords[words[0]] && (len(words) == 1 || words[1] == "token")
}

// nextPage returns the path of a filled next-page token, outside any list, or nil. path is that of n.
func nextPage(n *schema.Node, path schema.Path) schema.Path {
	for _, key := range n.FieldNames() {
		field := n.Fields[key]
		below := path.With(schema.Field(key))
		isFilled := field.Format != "" || field.Types.Has(schema.Integer|schema.Object)
		if isFilled && LeadsToNextPage(key) {
			return below
		}
		if len(below) >= deepestToken {
			continue
		}
		if found := nextPage(field, below); found != nil {
			return found
		}
	}
	return nil
}

func holdsList(root *schema.Node) (found bool) {
	root.Walk(func(_ schema.Path, n *schema.Node) { found = found || n.Elem != nil || n.Values != nil })
	return found
}

// paging reports a list that came whole, and now has a next page.
func (c *comparer) paging(p pairing.Pair) {
	if c.before.Kind != schema.Responses || p.Old.ID.Failed() {
		return
	}
	if p.Old.Paged || nextPage(p.Old.Root, nil) != nil {
		return
	}
	switch token := nextPage(p.New.Root, nil); {
	case token != nil && holdsList(p.New.Root):
		d := at(Paging, token, p.Old.Root.At(token), p.New.Root.At(token))
		c.report(d.outOf(p.New.Responses().Values()))
	case p.New.Paged && !p.Old.Gaps.Has(schema.UnknownLinks):
		c.report(Difference{Fact: Paging})
	}
}
