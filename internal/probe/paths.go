package probe

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// setting is one key of the configuration that says where to look in an answer.
type setting struct {
	place *config.Place
	key   string
}

const eachKey = "each"

// pathChecks has why each setting looks mistyped. One answer that bears a setting out makes that nil for good.
type pathChecks map[setting]error

func (checks pathChecks) confirm(s setting) { checks[s] = nil }

func (checks pathChecks) isConfirmed(s setting) bool {
	err, checked := checks[s]
	return checked && err == nil
}

func (checks pathChecks) suspect(s setting, format string, args ...any) {
	if !checks.isConfirmed(s) {
		checks[s] = fmt.Errorf("%s: %s; check `%s`", s.place.Where(), fmt.Sprintf(format, args...), s.key)
	}
}

func (checks pathChecks) mistakes() (errs []error) {
	for _, err := range checks {
		if err != nil {
			errs = append(errs, err)
		}
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// checkList holds the path of a list against a page.
// Some APIs leave an empty list out, so a path that the snapshot has is right.
func (c *crawl) checkList(s setting, spec *config.Request, p *page, path schema.Path) {
	if c.paths.isConfirmed(s) {
		return
	}
	if len(p.Body().Select(path, 1)) > 0 || c.decoder.Knew(spec, p.status, path) {
		c.paths.confirm(s)
		return
	}
	switch p.locate(path).outcome {
	case found:
		c.paths.confirm(s)
	case missing:
		c.paths.suspect(s, "no answer has %s, so none of its items was read", path)
	}
}

// checkPaging holds the settings of paging against a page. A last page may lack its cursor, just as
// it would lack a mistyped one, so that is a mistake only if something else in the page says so.
func (c *crawl) checkPaging(spec *config.Request, p *page, number int, empty bool) {
	paging := spec.Paginate
	if paging.Items != nil {
		c.checkList(setting{&paging.Place, "items"}, spec, p, paging.Items)
	}
	switch {
	case number > 1:
		c.checkSecondPage(paging, p, false)
	case empty:
	case paging.Cursor != nil:
		c.checkCursor(setting{&paging.Place, "cursor"}, p, paging.Cursor)
	case paging.Next != nil:
		c.checkCursor(setting{&paging.Place, "next"}, p, paging.Next)
	case paging.Link && traffic.NextLink(p.header) != "":
		c.paths.confirm(setting{&paging.Place, "link"})
	case paging.Link && p.hasMore():
		c.paths.suspect(setting{&paging.Place, "link"}, "the list has more pages, but no Link header leads to them")
	}
}

func (c *crawl) checkCursor(s setting, p *page, path schema.Path) {
	cursor := p.Body().Last(path)
	if c.paths.isConfirmed(s) || cursor.Text() != "" {
		c.paths.confirm(s)
		return
	}
	at := p.locate(path)
	switch kind := cursor.Kind(); {
	case kind == 't' || kind == '{' || kind == '[':
		if len(cursor.Value) > len("{}") {
			c.paths.suspect(s, "%s is no text or number, so no further page was read", path)
		}
	case at.outcome == found:
		c.paths.confirm(s)
	case at.outcome == missing && (path.HasWildcard() || at.hasNamesake || p.hasMore()):
		c.paths.suspect(s, "no page has %s, so no further page was read", path)
	}
}

// checkSecondPage notes whether asking for the second page gave the first again.
// An API may do that for a page number past the end, but not for a cursor of its own.
func (c *crawl) checkSecondPage(paging *config.Paginate, p *page, repeatsFirst bool) {
	s := setting{&paging.Place, "param"}
	if paging.Page != "" {
		s.key = "page"
	}
	switch {
	case !repeatsFirst:
		c.paths.confirm(s)
	case paging.Cursor != nil || paging.Page != "" && p.hasMore():
		c.paths.suspect(s, "asking for the second page led to the first page again, so no other was read")
	}
}

// outcome is what a body says of a path, from the least to the most.
type outcome int

const (
	// undecided means that the way there ends at a null or an empty list.
	undecided outcome = iota
	missing
	found
)

type location struct {
	outcome outcome
	// hasNamesake is set if a missing key is spelled almost like one that is there.
	hasNamesake bool
}

func (p *page) locate(path schema.Path) location {
	body := edit.Parse(p.Body().Value)
	if body == nil {
		return location{}
	}
	return locate(body.Root, path, p.Body().IsMarkup())
}

// locate takes markup for a body that was XML, where a list is a key that repeats and an empty element has no type.
func locate(v *edit.Value, path schema.Path, markup bool) (best location) {
	if markup && len(path) > 0 && path[0] == schema.AnyElem {
		path = path[1:]
	}
	isHollow := v.Type == schema.Null || markup && len(v.Children) == 0 && v.Text == ""
	switch {
	case len(path) == 0, isHollow && len(path) == 1 && path[0].Kind != schema.FieldStep:
		return location{outcome: found}
	case isHollow:
		return location{}
	case path[0] == schema.AnyElem && v.Type != schema.Array, path[0] != schema.AnyElem && v.Type != schema.Object:
		return location{outcome: missing}
	case path[0].Kind != schema.FieldStep && len(path) == 1:
		return location{outcome: found}
	}
	step := path[0]
	hasKey := false
	for _, child := range v.Children {
		if step.Kind == schema.FieldStep && child.Key != step.Key {
			continue
		}
		hasKey = true
		if below := locate(child, path[1:], markup); below.outcome > best.outcome {
			best = below
		}
	}
	if step.Kind == schema.FieldStep && !hasKey {
		isNamesake := func(child *edit.Value) bool { return isSlipFor(step.Key, child.Key) }
		return location{outcome: missing, hasNamesake: slices.ContainsFunc(v.Children, isNamesake)}
	}
	return best
}

func isSlipFor(typed, key string) bool {
	const mostSlips = 2
	distance := levenshtein.ComputeDistance(strings.Join(naming.Words(typed), ""), strings.Join(naming.Words(key), ""))
	return distance == 0 || distance <= mostSlips && diff.LeadsToNextPage(key)
}

var (
	moreFlag  = regexp.MustCompile(`^(?:has more|more|has next(?: page)?|(?:is )?truncated)$`)
	pageCount = regexp.MustCompile(`^(?:total pages|page count|last page|pages)$`)
)

// hasMore reports whether a first page says that there are others.
func (p *page) hasMore() bool {
	if traffic.NextLink(p.header) != "" {
		return true
	}
	body := edit.Parse(p.Body().Value)
	if body == nil {
		return false
	}
	var affirmed, denied bool
	var visit func(object *edit.Value)
	visit = func(object *edit.Value) {
		for _, member := range object.Children {
			name := strings.Join(naming.Words(member.Key), " ")
			switch {
			case moreFlag.MatchString(name):
				affirmed = affirmed || member.Text == "true"
				denied = denied || member.Text == "false"
			case pageCount.MatchString(name) && member.Type != schema.Object:
				count, _ := strconv.Atoi(member.Text) // 0 if it is no number
				affirmed = affirmed || count > 1
				denied = denied || count == 1
			case holdsCursor(member):
				affirmed = true
			case member.Type == schema.Object:
				visit(member)
			}
		}
	}
	if body.Root.Type == schema.Object {
		visit(body.Root)
	}
	return affirmed && !denied
}

// holdsCursor also takes a link that is an object, as in "next": {"href": "…"}.
func holdsCursor(member *edit.Value) bool {
	if member.Type == schema.Object {
		return member.Key == "next" && len(member.Texts(schema.String)) > 0
	}
	isEnd := member.Type == schema.Null || slices.Contains([]string{"", "0", "-1", "false"}, member.Text)
	return !isEnd && diff.LeadsToNextPage(member.Key)
}
