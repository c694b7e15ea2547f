package probe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/traffic"
)

const (
	// defaultPages are enough to see the shape of a list, without reading a large account whole.
	defaultPages = 10
	// pagePlaceholder stands in a request's body for the page number.
	pagePlaceholder = `"{page}"`
)

// eachPage hands over the pages of a request, up to its bound. A page past
// the end is not a sample: it would say that the list can be empty.
func (c *crawl) eachPage(ctx context.Context, spec *config.Request, first request, use func(*page)) error {
	pager := newPager(spec.Paginate, first)
	seen := map[[sha256.Size]byte]bool{}
	req := pager.start()
	for number := 1; ; number++ {
		p, err := c.fetch(ctx, spec, req)
		if err != nil {
			return c.unlessEndOfList(err, spec, number)
		}
		digest := sha256.Sum256(p.Body().Value)
		isEmpty := p.isEmpty(pager.Items)
		isPastEnd := number > 1 && (isEmpty || seen[digest])
		if isPastEnd {
			if number == 2 {
				c.checkSecondPage(spec.Paginate, p)
			}
			return nil
		}
		seen[digest] = true
		c.checkPaging(spec, p, number)
		use(p)

		// Pages that go by number have no other sign of their end than an empty one.
		isLast := spec.Paginate == nil || !p.Structured() || isEmpty && pager.Page != ""
		if isLast {
			return nil
		}
		next, more := pager.after(req, p, number)
		if !more {
			return nil
		}
		goesOn, err := c.mayTurnTo(next, spec.Paginate, number)
		if !goesOn {
			return err
		}
		req = next
	}
}

// unlessEndOfList returns err, unless it is a 404 that only says that the list has no more items.
func (c *crawl) unlessEndOfList(err error, spec *config.Request, number int) error {
	if !hasStatus(err, http.StatusNotFound) {
		return err
	}
	switch {
	case number == 1 && spec.EmptyOn404:
		c.decoder.Empty(spec)
		return nil
	case number > 1 && (spec.Paginate.Page != "" || spec.EmptyOn404):
		return nil
	}
	return err
}

// mayTurnTo reports whether to ask for the next page, after some have been read.
func (c *crawl) mayTurnTo(next request, paging *config.Paginate, read int) (bool, error) {
	if next.url == nil {
		return false, errors.New("the link to the next page is not a URL; check `paginate`")
	}
	if limit := cmp.Or(paging.MaxPages, defaultPages); read >= limit {
		c.note(paging, fmt.Sprintf("any pages after the first %d were not read; raise max_pages to inspect them", limit))
		return false, nil
	}
	err := c.client.checkOrigin(next.url, "the link to the next page")
	return err == nil, err
}

// pager makes the request for each page from the first one.
type pager struct {
	config.Paginate
	first request
	// firstNumber is 1, unless the URL starts somewhere else.
	firstNumber int
}

func newPager(settings *config.Paginate, first request) pager {
	p := pager{Paginate: *cmp.Or(settings, &config.Paginate{}), first: first, firstNumber: 1}
	if number, err := strconv.Atoi(first.url.Query().Get(p.Page)); err == nil {
		p.firstNumber = number
	}
	return p
}

func (p pager) start() request {
	switch {
	case p.Page != "":
		return p.numbered(0)
	case p.Cursor != nil:
		return p.withBody(config.CursorPlaceholder, "null")
	}
	return p.first
}

func (p pager) withBody(placeholder, value string) request {
	req := p.first
	req.body = strings.ReplaceAll(req.body, placeholder, value)
	return req
}

func (p pager) numbered(offset int) request {
	number := strconv.Itoa(p.firstNumber + offset)
	req := p.withBody(pagePlaceholder, number)
	if req.body == p.first.body { // it has no placeholder
		req.url = withQuery(req.url, p.Page, number)
	}
	return req
}

// after returns the request for the page after current, which req got. next has no url if the link to it is broken.
func (p pager) after(req request, current *page, number int) (next request, more bool) {
	var link string
	switch {
	case p.Page != "":
		return p.numbered(number), true
	case p.Cursor != nil:
		cursor := current.Body().Last(p.Cursor)
		next = p.withBody(config.CursorPlaceholder, string(cursor.Value))
		if p.Param != "" {
			next.url = withQuery(next.url, p.Param, cursor.Text())
		}
		return next, cursor.Text() != ""
	case p.Next != nil:
		link = current.Body().Last(p.Next).Text()
	default:
		link = traffic.NextLink(current.header)
	}
	req.url, _ = req.url.Parse(link) // nil if it is no URL
	return req, link != ""
}
