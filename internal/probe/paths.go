package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// A mistyped path, such as `cursor: $.nxet`, looks just like a list with one page, and would leave the rest unchecked
// in silence. This file holds each such setting against the answers, and reports those that no answer bears out.

// setting is one key of the configuration that says where to look in an answer.
type setting struct {
	place *config.Place
	key   string
}

func eachSetting(step *config.Step) setting { return setting{place: &step.Place, key: "each"} }

func pagingSetting(paging *config.Paginate, key string) setting {
	return setting{place: &paging.Place, key: key}
}

// turningSetting is the one that says how to ask for a further page.
func turningSetting(paging *config.Paginate) setting {
	if paging.Page != "" {
		return pagingSetting(paging, "page")
	}
	return pagingSetting(paging, "param")
}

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
func (c *crawl) checkPaging(spec *config.Request, p *page, number int) {
	paging := spec.Paginate
	if paging == nil || !p.Structured() || !p.status.Succeeded() {
		return
	}
	if paging.Items != nil {
		c.checkList(pagingSetting(paging, "items"), spec, p, paging.Items)
	}
	switch {
	case number > 1:
		c.paths.confirm(turningSetting(paging))
	case p.isEmpty(paging.Items):
		// An empty list needs no way to a next page.
	case paging.Cursor != nil:
		c.checkCursor(pagingSetting(paging, "cursor"), p, paging.Cursor)
	case paging.Next != nil:
		c.checkCursor(pagingSetting(paging, "next"), p, paging.Next)
	case paging.Link && traffic.NextLink(p.header) != "":
		c.paths.confirm(pagingSetting(paging, "link"))
	case paging.Link && p.hasMore():
		c.paths.suspect(pagingSetting(paging, "link"), "the list has more pages, but no Link header leads to them")
	}
}

func (c *crawl) checkCursor(s setting, p *page, path schema.Path) {
	cursor := p.Body().Last(path)
	if c.paths.isConfirmed(s) || cursor.Text() != "" {
		c.paths.confirm(s)
		return
	}
	at := p.locate(path)
	kind := cursor.Kind()
	switch {
	case kind == jsontext.KindTrue || kind == jsontext.KindBeginObject || kind == jsontext.KindBeginArray:
		if len(cursor.Value) > len("{}") {
			c.paths.suspect(s, "%s is no text or number, so no further page was read", path)
		}
	case at.outcome == found:
		c.paths.confirm(s)
	case at.outcome == missing && (path.HasWildcard() || at.hasLookalike || p.hasMore()):
		c.paths.suspect(s, "no page has %s, so no further page was read", path)
	}
}

// checkSecondPage takes a second page that is empty, or is the first again. An API may give the first page
// for a number past the end, but not for a cursor of its own.
func (c *crawl) checkSecondPage(paging *config.Paginate, p *page) {
	s := turningSetting(paging)
	switch {
	case p.isEmpty(paging.Items):
		c.paths.confirm(s)
	case paging.Cursor != nil || paging.Page != "" && p.hasMore():
		c.paths.suspect(s, "asking for the second page led to the first page again, so no other was read")
	}
}
