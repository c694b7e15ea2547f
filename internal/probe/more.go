package probe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic"
)

// These match the words of the keys by which a page says whether others follow.
var (
	moreFlag  = lazy.Regexp(`^(?:has more|more|has next(?: page)?|(?:is )?truncated)$`)
	pageCount = lazy.Regexp(`^(?:total pages|page count|last page|pages)$`)
)

// hasMore reports whether a first page says that there are others.
func (p *page) hasMore() bool {
	if traffic.NextLink(p.header) != "" {
		return true
	}
	body := edit.Parse(p.Body().Value)
	if body == nil || body.Root.Type != schema.Object {
		return false
	}
	var signs pagingSigns
	signs.read(body.Root)
	return signs.saysMore && !signs.saysNoMore
}

// pagingSigns is what the keys of a page say about further pages.
type pagingSigns struct{ saysMore, saysNoMore bool }

// read looks through an object and the objects in it, but not through its lists, which are the items.
func (s *pagingSigns) read(object *edit.Value) {
	for _, member := range object.Children {
		name := strings.Join(naming.Words(member.Key), " ")
		switch {
		case moreFlag().MatchString(name):
			s.saysMore = s.saysMore || member.Text == "true"
			s.saysNoMore = s.saysNoMore || member.Text == "false"
		case pageCount().MatchString(name) && member.Type != schema.Object:
			count, _ := strconv.Atoi(member.Text) // 0 if it is no number
			s.saysMore = s.saysMore || count > 1
			s.saysNoMore = s.saysNoMore || count == 1
		case holdsCursor(member):
			s.saysMore = true
		case member.Type == schema.Object:
			s.read(member)
		}
	}
}

// holdsCursor also takes a link that is an object, as in "next": {"href": "…"}.
func holdsCursor(member *edit.Value) bool {
	if member.Type == schema.Object {
		return member.Key == "next" && len(member.Texts(schema.String)) > 0
	}
	isEnd := member.Type == schema.Null || slices.Contains([]string{"", "0", "-1", "false"}, member.Text)
	return !isEnd && diff.LeadsToNextPage(member.Key)
}
