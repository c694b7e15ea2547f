package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// crawl is one run of an HTTP probe: its samples, their pages, and the
// requests chained to those.
type crawl struct {
	client  *client
	probe   *config.Probe
	options document.Options
	set     *schema.Set
	// reached says whether each chained request ever had an item to follow.
	reached map[*config.Step]bool
}

// page is one response, with its body if a later request depends on it.
type page struct {
	sample *schema.Contract
	status int
	header http.Header
	body   []byte
}

func (r *Runner) call(ctx context.Context, probe *config.Probe, options document.Options) Observation {
	client, err := r.newClient(ctx, probe)
	if err != nil {
		return failed(err)
	}
	defer client.close()
	c := &crawl{client: client, probe: probe, options: options, set: schema.NewSet(schema.Responses), reached: map[*config.Step]bool{}}
	seen := Observation{Sets: []*schema.Set{c.set}}
	for range max(1, probe.HTTP.Samples) {
		if err := c.visit(ctx, &probe.HTTP.Request, http.Header{}, nil); err != nil {
			seen.Errors = []error{err}
			return seen
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(c.reached), func(a, b *config.Step) int { return a.Line - b.Line }) {
		if !c.reached[step] {
			seen.Notices = append(seen.Notices, fmt.Sprintf("%s: this chained request was not made, because %s matched no item", step.Where(), step.Each))
		}
	}
	return seen
}

// visit reads the pages of one request, and then follows their items.
func (c *crawl) visit(ctx context.Context, spec *config.Request, inherited http.Header, values placeholders) error {
	call := c.call(spec)
	first, err := c.client.build(spec, inherited, values)
	if err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	items := make([][]jsontext.Value, len(spec.Then))
	err = c.eachPage(ctx, spec, first, func(p *page) {
		p.sample.ID, p.sample.Deprecated = call.Answered(schema.Status(p.status)), traffic.AnnouncesEnd(p.header)
		c.set.Add(p.sample)
		for i := range spec.Then {
			if step := &spec.Then[i]; p.sample.ID.Status.Succeeded() && p.sample.Opaque == 0 {
				items[i] = append(items[i], selectValues(p.body, step.Each, cmp.Or(step.Limit, defaultItems)-len(items[i]))...)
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

// call names a request's contract from the configuration alone, so that
// the name does not depend on what the API answered.
func (c *crawl) call(spec *config.Request) schema.Call {
	segments := route.Split(route.PathOf(spec.URL))
	variables := slices.Collect(maps.Values(c.probe.Variables))
	for i, segment := range segments {
		if slices.Contains(variables, segment) && !route.IsKeyword(segment) {
			segments[i] = "100000" // any id, for the templater to name
		}
	}
	templater := route.Templater{Routes: c.options.Routes, Secrets: c.options.Inference.Secrets}
	return schema.Call{
		Method:    cmp.Or(spec.Method, http.MethodGet),
		Route:     templater.Template(strings.Join(segments, "/"), nil),
		Operation: describeRequest(spec).Operation(),
	}
}

func describeRequest(spec *config.Request) traffic.Request {
	described := traffic.Request{URL: spec.URL, RequestHeader: http.Header{}, RequestBody: string(spec.Body)}
	if action := spec.Query["Action"]; action != "" {
		described.URL = "?Action=" + action
	}
	for name, value := range spec.Headers {
		described.RequestHeader.Set(name, value)
	}
	return described
}

// fetch streams a response into a sample. It keeps the body only if needed.
func (c *crawl) fetch(ctx context.Context, spec *config.Request, req request) (*page, error) {
	var p *page
	err := c.client.send(ctx, req, func(response *http.Response) error {
		var kept bytes.Buffer
		body := io.Reader(response.Body)
		if spec.Paginate != nil || len(spec.Then) > 0 {
			body = io.TeeReader(body, &kept)
		}
		sample, err := traffic.ReadBody(body, response.Header.Get("Content-Type"), c.options.Inference)
		if err != nil {
			return err
		}
		if describeRequest(spec).IsGraphQL() && isGraphQLFailure(sample.Root) {
			return errors.New("the GraphQL answer has errors and no data; run the query yourself to see them")
		}
		p = &page{sample: sample, status: response.StatusCode, header: response.Header, body: bytes.TrimPrefix(kept.Bytes(), []byte("\uFEFF"))}
		return nil
	})
	return p, err
}

// isGraphQLFailure spots what other APIs would answer with a 4xx or 5xx.
func isGraphQLFailure(root *schema.Node) bool {
	data := root.Child(schema.Field("data"))
	return root.Child(schema.Field("errors")) != nil && (data == nil || data.Types == schema.Null)
}
