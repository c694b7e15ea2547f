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
	defaultPages = 10
	// pagePlaceholder stands in a request's body for the page number.
	pagePlaceholder = `"{page}"`
)

// eachPage hands over the pages of a request, up to its bound. A page past
// the end is not a sample: it would say that the list can be empty.
func (c *crawl) eachPage(ctx context.Context, spec *config.Request, first request, use func(*page)) error {
	pager := newPager(spec.Paginate, first)
	seen := map[[sha256.Size]byte]bool{}
	for number, req := 1, pager.start(); ; number++ {
		p, err := c.fetch(ctx, spec, req)
		if hasStatus(err, http.StatusNotFound) && number == 1 && spec.EmptyOn404 {
			c.decoder.Empty(spec)
			return nil
		}
		if hasStatus(err, http.StatusNotFound) && number > 1 && (pager.Page != "" || spec.EmptyOn404) {
			return nil
		}
		if err != nil {
			return err
		}
		structured := p.Structured()
		digest := sha256.Sum256(p.Body().Value)
		empty := structured && !p.HasItems(pager.Items)
		if number > 1 && (empty || seen[digest]) {
			if number == 2 {
				c.checkSecondPage(spec.Paginate, p, !empty)
			}
			return nil
		}
		seen[digest] = true
		if spec.Paginate != nil && structured && p.status.Succeeded() {
			c.checkPaging(spec, p, number, empty)
		}
		use(p)
		if spec.Paginate == nil || !structured || empty && pager.Page != "" {
			return nil
		}
		next, more := pager.after(req, p, number)
		switch limit := cmp.Or(pager.MaxPages, defaultPages); {
		case !more:
			return nil
		case next.url == nil:
			return errors.New("the link to the next page is not a URL; check `paginate`")
		case number >= limit:
			c.note(spec.Paginate, fmt.Sprintf("any pages after the first %d were not read; raise max_pages to inspect them", limit))
			return nil
		}
		if err := c.client.checkOrigin(next.url, "the link to the next page"); err != nil {
			return err
		}
		req = next
	}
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
	if req.body == p.first.body {
		req.url = withQuery(req.url, p.Page, number)
	}
	return req
}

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
