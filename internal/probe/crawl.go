package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// crawl is one run of an HTTP probe: its samples, their pages, and the
// requests chained to those.
type crawl struct {
	client  *client
	decoder Decoder
	// reached says whether each chained request ever had an item to follow.
	reached map[*config.Step]bool
	paths   pathChecks
	// working is the first request whose answer could be decoded.
	working *sentRequest
	// changed has the requests whose suspect answer has turned out to be a change.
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

// page is a decoded response, with the status and headers that came with it.
type page struct {
	Page
	status schema.Status
	header http.Header
}

// isEmpty reports whether the page was decoded, and its list has no items.
func (p *page) isEmpty(items schema.Path) bool { return p.Structured() && !p.HasItems(items) }

// Crawl makes the requests of an HTTP probe. The notices say which it could not make.
func (r *Runner) Crawl(ctx context.Context, probe *config.Probe, decoder Decoder) (notices []string, errs []error) {
	client, err := r.newClient(ctx, probe)
	if err != nil {
		return nil, []error{err}
	}
	defer client.close()
	c := &crawl{
		client:  client,
		decoder: decoder,
		reached: map[*config.Step]bool{},
		paths:   pathChecks{},
		changed: map[*config.Request]bool{},
		notices: map[string]bool{},
	}
	for range max(1, probe.HTTP.Samples) {
		if err := c.visit(ctx, &probe.HTTP.Request, http.Header{}, nil); err != nil {
			return nil, []error{err}
		}
	}
	return append(c.unmadeSteps(), slices.Sorted(maps.Keys(c.notices))...), c.paths.mistakes()
}

// unmadeSteps has a notice for each chained request that had no item to follow, unless that is a mistake already.
func (c *crawl) unmadeSteps() (notices []string) {
	byLine := func(a, b *config.Step) int { return a.Line - b.Line }
	for _, step := range slices.SortedFunc(maps.Keys(c.reached), byLine) {
		if !c.reached[step] && c.paths[eachSetting(step)] == nil {
			const notice = "%s: this chained request was not made, because %s matched no item"
			notices = append(notices, fmt.Sprintf(notice, step.Where(), step.Each))
		}
	}
	return notices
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
		if !p.status.Succeeded() || !p.Structured() {
			return
		}
		for i := range spec.Then {
			step := &spec.Then[i]
			wanted := cmp.Or(step.Limit, defaultItems) - len(items[i])
			items[i] = append(items[i], p.Body().Select(step.Each, wanted)...)
			c.reached[step] = c.reached[step] || len(items[i]) > 0
			c.checkList(eachSetting(step), spec, p, step.Each)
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
	case err == nil && c.working == nil && p.Structured():
		c.working = &sentRequest{spec: spec, request: req}
	case isSuspect && (suspect.Stands || c.anotherWorks(ctx, spec)):
		c.changed[spec] = true
		return p, nil
	}
	return p, err
}

// anotherWorks sends a request that has worked once more, since an outage may have begun in between.
func (c *crawl) anotherWorks(ctx context.Context, spec *config.Request) bool {
	if c.working == nil || c.working.spec == spec {
		return false
	}
	p, err := c.get(ctx, c.working.spec, c.working.request)
	return err == nil && p.Structured()
}

func (c *crawl) get(ctx context.Context, spec *config.Request, req request) (*page, error) {
	var p *page
	err := c.client.send(ctx, req, func(response *http.Response) error {
		decoded, err := c.decoder.Decode(Response{
			Request:      spec,
			Status:       response.StatusCode,
			Header:       response.Header,
			Body:         response.Body,
			Framed:       hasFraming(response),
			Redirected:   response.Request.Response != nil,
			SentToSignIn: leadsToSignIn(response.Request),
		})
		p = &page{Page: decoded, status: schema.Status(response.StatusCode), header: response.Header}
		if c.changed[spec] && errors.As(err, new(Suspect)) {
			return nil
		}
		return err
	})
	if refusal, ok := errors.AsType[*statusError](err); ok {
		c.decoder.Refused(spec, schema.Status(refusal.status), refusal.header)
	}
	return p, err
}
