package diff

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// noteUncompared says where a model changed though no rule could show it.
func (c *comparer) noteUncompared() {
	const mostNamed = 40
	was := c.before.Digests
	is := c.after.Digests
	if was == nil || is == nil {
		return
	}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(was.Plus(is))), func(keyword string) bool {
		return keyword == schema.Compared || was[keyword] == is[keyword]
	})
	switch {
	case len(changed) > 0:
		c.Notes = append(c.Notes, "the model changed in what drift does not compare, or not fully: "+
			phrase.Few(changed, mostNamed)+"; read its own diff for these")
	case len(c.Differences) == 0 && was[schema.Compared] != is[schema.Compared]:
		c.Notes = append(c.Notes, "the model changed in more than its prose, and no finding shows how; read its own diff")
	}
}
