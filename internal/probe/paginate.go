package probe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tomnomnom/linkheader"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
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
		if status, ok := errors.AsType[*statusError](err); ok && number > 1 && pager.Page != "" && status.status == http.StatusNotFound {
			return nil
		}
		if err != nil {
			return err
		}
		isJSON, digest := p.sample.Root != nil, sha256.Sum256(p.body)
		empty := isJSON && !hasItems(p.sample.Root, pager.Items)
		if number > 1 && (empty || seen[digest]) {
			return nil
		}
		seen[digest] = true
		p.sample.Root.Loosen(pager.Cursor)
		p.sample.Root.Loosen(pager.Next)
		use(p)
		if spec.Paginate == nil || !isJSON || empty && pager.Page != "" || number >= cmp.Or(pager.MaxPages, defaultPages) {
			return nil
		}
		next, more := pager.after(req, p, number)
		if !more {
			return nil
		}
		if err := c.client.checkOrigin(next.url, "the link to the next page"); err != nil {
			return err
		}
		req = next
	}
}

// hasItems looks at the list that items names, or else at any near the top.
func hasItems(root *schema.Node, items schema.Path) bool {
	const deepest = 6
	if items != nil {
		list := root.At(items)
		return list != nil && (items.HasWildcard() || list.Elem != nil || list.Values != nil || len(list.Fields) > 0)
	}
	sawList, sawItem := false, false
	root.Walk(func(path schema.Path, n *schema.Node) {
		if len(path) <= deepest {
			sawList = sawList || n.Types.Has(schema.Array) || n.Seen.EmptyObjects > 0
			sawItem = sawItem || n.Elem != nil || n.Values != nil
		}
	})
	return sawItem || !sawList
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
		cursor := lastValue(current.body, p.Cursor)
		next = p.withBody(config.CursorPlaceholder, string(cursor))
		if p.Param != "" {
			next.url = withQuery(next.url, p.Param, scalarText(cursor))
		}
		return next, scalarText(cursor) != ""
	case p.Next != nil:
		link = scalarText(lastValue(current.body, p.Next))
	default:
		for _, candidate := range linkheader.ParseMultiple(current.header.Values("Link")) {
			if strings.Contains(" "+strings.ToLower(candidate.Rel)+" ", " next ") {
				link = candidate.URL
			}
		}
	}
	target, err := req.url.Parse(link)
	req.url = target
	return req, link != "" && err == nil
}

func lastValue(body []byte, path schema.Path) jsontext.Value {
	values := selectValues(body, path, len(body))
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}
