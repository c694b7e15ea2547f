package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/traffic/fault"
)

// Response is one answer to a request of an HTTP probe.
type Response struct {
	Request *config.Request
	Status  int
	Header  http.Header
	Body    io.Reader
	// Framed is set if the response says where its body ends.
	Framed bool
	// Redirected is set if it is another address's, and SentToSignIn if that looks like a sign-in page's.
	Redirected, SentToSignIn bool
}

// Suspect is a Decoder's error for a page that is either a passing fault or a change of its endpoint.
// If it stays when tried again, and the API's other endpoints work, it is a change.
type Suspect struct {
	Fault fault.Error
	// Stands is set if it needs no other endpoint to count as one.
	Stands bool
}

func (s Suspect) Error() string { return s.Fault.Error() }

// Decoder makes sense of an HTTP probe's responses, which only get requested here.
type Decoder interface {
	// Name returns the call that a request makes.
	Name(*config.Request) schema.Call
	// Decode reads a response. It may be asked again after an error. A Suspect comes with its page.
	Decode(Response) (Page, error)
	// Empty takes an answer that only says that the list has no items.
	Empty(*config.Request)
	// Knew reports whether an earlier run saw a path in the answer to a request.
	Knew(*config.Request, schema.Status, schema.Path) bool
}

// Page is a decoded response, as far as the next request depends on it.
type Page interface {
	// Structured reports whether the body could be decoded.
	Structured() bool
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
	paths   pathChecks
	// sound is the first request that got a sound answer, and changed has those whose suspect answer has proved lasting.
	sound   *sentRequest
	changed map[*config.Request]bool
	notices map[string]bool
}

type sentRequest struct {
	spec *config.Request
	request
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
func (r *Runner) Crawl(ctx context.Context, probe *config.Probe, decoder Decoder) (notices []string, errs []error) {
	client, err := r.newClient(ctx, probe)
	if err != nil {
		return nil, []error{err}
	}
	defer client.close()
	c := &crawl{
		client: client, decoder: decoder, reached: map[*config.Step]bool{}, paths: pathChecks{},
		changed: map[*config.Request]bool{}, notices: map[string]bool{},
	}
	for range max(1, probe.HTTP.Samples) {
		if err := c.visit(ctx, &probe.HTTP.Request, http.Header{}, nil); err != nil {
			return nil, []error{err}
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(c.reached), func(a, b *config.Step) int { return a.Line - b.Line }) {
		if !c.reached[step] && c.paths[setting{&step.Place, eachKey}] == nil {
			notices = append(notices, fmt.Sprintf("%s: this chained request was not made, because %s matched no item", step.Where(), step.Each))
		}
	}
	return append(notices, slices.Sorted(maps.Keys(c.notices))...), c.paths.mistakes()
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
				c.checkList(setting{&step.Place, eachKey}, spec, p, step.Each)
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

// fetch returns the page that a request gets once any passing fault is over.
func (c *crawl) fetch(ctx context.Context, spec *config.Request, req request) (*page, error) {
	p, err := c.get(ctx, spec, req)
	suspect, isSuspect := errors.AsType[Suspect](err)
	switch {
	case err == nil && c.sound == nil && p.Structured():
		c.sound = &sentRequest{spec, req}
	case isSuspect && (suspect.Stands || c.anotherWorks(ctx, spec)):
		c.changed[spec] = true
		return p, nil
	}
	return p, err
}

// anotherWorks asks again for what was sound before, since an outage may have begun in between.
func (c *crawl) anotherWorks(ctx context.Context, spec *config.Request) bool {
	if c.sound == nil || c.sound.spec == spec {
		return false
	}
	p, err := c.get(ctx, c.sound.spec, c.sound.request)
	return err == nil && p.Structured()
}

func (c *crawl) get(ctx context.Context, spec *config.Request, req request) (*page, error) {
	var p *page
	err := c.client.send(ctx, req, func(response *http.Response) error {
		decoded, err := c.decoder.Decode(Response{
			Request: spec, Status: response.StatusCode, Header: response.Header, Body: response.Body,
			Framed: hasFraming(response), Redirected: response.Request.Response != nil,
			SentToSignIn: leadsToSignIn(response.Request),
		})
		p = &page{decoded, schema.Status(response.StatusCode), response.Header}
		if c.changed[spec] && errors.As(err, new(Suspect)) {
			return nil
		}
		return err
	})
	return p, err
}
