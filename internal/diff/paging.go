package diff

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// tokenWords say, alone or after "next", that a key leads to another page.
var tokenWords = naming.NewWordList(`token page link marker cursor url uri href offset continuation continue key id`)

// LeadsToNextPage reports whether a key is named like one that holds a cursor, or the URL of the next page.
func LeadsToNextPage(key string) bool {
	words := naming.Words(key)
	for len(words) > 1 && words[0] != "next" && slices.Contains(words, "next") {
		words = words[1:] // as in @odata.nextLink
	}
	switch {
	case len(words) == 0:
		return false
	case words[0] == "next":
		return len(words) == 1 || tokenWords[words[1]]
	}
	return slices.Contains([]string{"continuation", "continue", "cursor", "marker", "pagination"}, words[0]) && (len(words) == 1 || words[1] == "token")
}

// NextPage returns the path of a filled next-page token, outside any list, or nil.
func NextPage(n *schema.Node, path schema.Path) schema.Path {
	const deepest = 4
	for _, key := range n.FieldNames() {
		field := n.Fields[key]
		at := path.With(schema.Field(key))
		if LeadsToNextPage(key) && (field.Format != "" || field.Types.Has(schema.Integer|schema.Object)) {
			return at
		}
		if len(at) < deepest {
			if found := NextPage(field, at); found != nil {
				return found
			}
		}
	}
	return nil
}

func holdsList(root *schema.Node) (found bool) {
	root.Walk(func(_ schema.Path, n *schema.Node) { found = found || n.Elem != nil || n.Values != nil })
	return found
}

// paging reports a list that came whole, and now has a next page.
func (c *comparer) paging(p pair) {
	if c.before.Kind != schema.Responses || p.old.Paged || p.old.ID.Failed() || NextPage(p.old.Root, nil) != nil {
		return
	}
	switch token := NextPage(p.new.Root, nil); {
	case token != nil && holdsList(p.new.Root):
		c.report(Difference{Aspect: nextToken, Chances: p.new.Responses().Values(), Change: finding.Change{Path: token, Old: p.old.Root.At(token), New: p.new.Root.At(token)}})
	case p.new.Paged && !p.old.Gaps.Has(schema.UnknownLinks):
		c.report(Difference{Aspect: nextLink})
	}
}
