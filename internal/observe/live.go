package observe

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/codec"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// liveDecoder gathers the responses of one HTTP probe.
type liveDecoder struct {
	probe   *config.Probe
	options document.Options
	set     *schema.Set
}

func (o *Observer) call(ctx context.Context, p *config.Probe, options document.Options) Observation {
	decoder := &liveDecoder{probe: p, options: options, set: schema.NewSet(schema.Responses)}
	notices, err := o.runner.Crawl(ctx, p, decoder)
	seen := Observation{Sets: []*schema.Set{decoder.set}, Notices: notices}
	if err != nil {
		seen.Errors = []error{err}
	}
	return seen
}

// Name names a request's contract from the configuration alone, so that
// the name does not depend on what the API answered.
func (d *liveDecoder) Name(spec *config.Request) schema.Call {
	segments := route.Split(route.PathOf(spec.URL))
	variables := slices.Collect(maps.Values(d.probe.Variables))
	for i, segment := range segments {
		if slices.Contains(variables, segment) && !route.IsKeyword(segment) {
			segments[i] = "100000" // any id, for the templater to name
		}
	}
	templater := route.Templater{Routes: d.options.Routes, Secrets: d.options.Inference.Secrets}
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

// Decode streams a response into a sample. It keeps the body only if a later request depends on it.
func (d *liveDecoder) Decode(response probe.Response) (probe.Page, error) {
	spec, body := response.Request, response.Body
	var kept bytes.Buffer
	if spec.Paginate != nil || len(spec.Then) > 0 {
		body = io.TeeReader(body, &kept)
	}
	sample, err := traffic.ReadBody(body, response.Header.Get("Content-Type"), d.options.Inference)
	if err != nil {
		return nil, err
	}
	if describeRequest(spec).IsGraphQL() && isGraphQLFailure(sample.Root) {
		return nil, errors.New("the GraphQL answer has errors and no data; run the query yourself to see them")
	}
	sample.ID, sample.Deprecated = d.Name(spec).Answered(schema.Status(response.Status)), traffic.AnnouncesEnd(response.Header)
	return &livePage{set: d.set, paging: spec.Paginate, sample: sample, body: bytes.TrimPrefix(kept.Bytes(), []byte("\uFEFF"))}, nil
}

// isGraphQLFailure spots what other APIs would answer with a 4xx or 5xx.
func isGraphQLFailure(root *schema.Node) bool {
	data := root.Child(schema.Field("data"))
	return root.Child(schema.Field("errors")) != nil && (data == nil || data.Types == schema.Null)
}

type livePage struct {
	set    *schema.Set
	paging *config.Paginate
	sample *schema.Contract
	body   []byte
}

func (p *livePage) Structured() bool { return p.sample.Root != nil }

func (p *livePage) Digest() [sha256.Size]byte { return sha256.Sum256(p.body) }

func (p *livePage) Select(path schema.Path, limit int) []jsontext.Value {
	return codec.Select(p.body, path, limit)
}

func (p *livePage) Keep() {
	if p.paging != nil {
		p.sample.Root.Loosen(p.paging.Cursor)
		p.sample.Root.Loosen(p.paging.Next)
	}
	p.set.Add(p.sample)
}

func (p *livePage) HasItems(items schema.Path) bool {
	const deepest = 6
	root := p.sample.Root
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
