package probe

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/drift/drift/internal/codec"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
)

// Response is one answer to a request of an HTTP probe.
type Response struct {
	Request *config.Request
	Status  int
	Header  http.Header
	Body    io.Reader
}

// Decoder makes sense of an HTTP probe's responses, which only get requested here.
type Decoder interface {
	// Name returns the call that a request makes.
	Name(*config.Request) schema.Call
	// Decode reads a response. It may be asked again after an error.
	Decode(Response) (Page, error)
	// Empty takes an answer that only says that the list has no items.
	Empty(*config.Request)
}

// Page is a decoded response, as far as the next request depends on it.
type Page interface {
	// Structured reports whether the body could be decoded.
	Structured() bool
	// Has reports whether there is anything at a path, even null.
	Has(schema.Path) bool
	// HasItems looks at the list at a path, or with none, at any near the top.
	HasItems(schema.Path) bool
	// Body is empty unless the request has pages, or requests chained to it.
	Body() codec.Value
	// Keep makes the page a sample.
	Keep()
}

// crawl is one run of an HTTP probe: its samples, their pages, and the
// requests chained to those.
type crawl struct {
	client  *client
	decoder Decoder
	// reached says whether each chained request ever had an item to follow.
	reached map[*config.Step]bool
	// matched says whether any page had what each path of paging names.
	matched map[pagingPath]bool
	notices map[string]bool
}

// note says once, however many samples show it, why pages went unread.
func (c *crawl) note(paging *config.Paginate, text string) {
	c.notices[paging.Where()+": "+text] = true
}

type page struct {
	Page
	status schema.Status
	header http.Header
}

// Crawl makes the requests of an HTTP probe. The notices say which it could not make.
func (r *Runner) Crawl(ctx context.Context, probe *config.Probe, decoder Decoder) (notices []string, err error) {
	client, err := r.newClient(ctx, probe)
	if err != nil {
		return nil, err
	}
	defer client.close()
	c := &crawl{client: client, decoder: decoder, reached: map[*config.Step]bool{}, matched: map[pagingPath]bool{}, notices: map[string]bool{}}
	for range max(1, probe.HTTP.Samples) {
		if err := c.visit(ctx, &probe.HTTP.Request, http.Header{}, nil); err != nil {
			return nil, err
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(c.reached), func(a, b *config.Step) int { return a.Line - b.Line }) {
		if !c.reached[step] {
			notices = append(notices, fmt.Sprintf("%s: this chained request was not made, because %s matched no item", step.Where(), step.Each))
		}
	}
	for key, matched := range c.matched {
		if !matched {
			c.note(key.paging, key.path+" matched nothing that paging can use, so any further pages were not read; if the list has more, check the path")
		}
	}
	return append(notices, slices.Sorted(maps.Keys(c.notices))...), nil
}

// visit reads the pages of one request, and then follows their items.
func (c *crawl) visit(ctx context.Context, spec *config.Request, inherited http.Header, values placeholders) error {
	call := c.decoder.Name(spec)
	first, err := c.client.build(spec, inherited, values)
	if err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	items := make([][]codec.Value, len(spec.Then))
	err = c.eachPage(ctx, spec, first, func(p *page) {
		p.Keep()
		for i := range spec.Then {
			if step := &spec.Then[i]; p.status.Succeeded() && p.Structured() {
				items[i] = append(items[i], p.Body().Select(step.Each, cmp.Or(step.Limit, defaultItems)-len(items[i]))...)
				c.reached[step] = c.reached[step] || len(items[i]) > 0
			}
		}
	})
	if err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	for i := range spec.Then {
		if err := c.follow(ctx, &spec.Then[i], items[i], first.header, values); err != nil {
			return err
		}
	}
	return nil
}

func (c *crawl) fetch(ctx context.Context, spec *config.Request, req request) (*page, error) {
	var p *page
	err := c.client.send(ctx, req, func(response *http.Response) error {
		decoded, err := c.decoder.Decode(Response{spec, response.StatusCode, response.Header, response.Body})
		p = &page{decoded, schema.Status(response.StatusCode), response.Header}
		return err
	})
	return p, err
}
