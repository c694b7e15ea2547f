package observe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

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
	probe    *config.Probe
	options  document.Options
	set      *schema.Set
	inferrer *schema.Inferrer
	// at is the context of every response, since a live probe always asks the same.
	at    *schema.Context
	count int
}

func (o *Observer) call(ctx context.Context, p *config.Probe, options document.Options) Observation {
	decoder := &liveDecoder{probe: p, options: options, set: schema.NewSet(schema.Responses), inferrer: schema.NewInferrer(options.Inference)}
	decoder.at = schema.ContextOf(&schema.Answer{})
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
		Route:     templater.Template(strings.Join(segments, "/")),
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
	d.count++
	sample, err := traffic.ReadBody(body, response.Header.Get("Content-Type"), d.inferrer, schema.Sample{At: d.at, Interaction: d.count})
	if err != nil {
		return nil, err
	}
	if describeRequest(spec).IsGraphQL() && isGraphQLFailure(sample.Root) {
		return nil, errors.New("the GraphQL answer has errors and no data; run the query yourself to see them")
	}
	sample.ID, sample.Paged = d.Name(spec).Answered(schema.Status(response.Status)), spec.Paginate != nil
	traffic.NoteHeaders(sample.Contract, response.Header)
	page := &livePage{set: d.set, paging: spec.Paginate, sample: sample.Contract, tree: cmp.Or(sample.Root, sample.Markup)}
	if page.body.Value = bytes.TrimPrefix(kept.Bytes(), []byte("\uFEFF")); sample.Markup != nil && kept.Len() > 0 {
		page.body = codec.XMLValue(page.body.Value)
	}
	return page, nil
}

// Empty records a successful answer with no shape to speak of.
func (d *liveDecoder) Empty(spec *config.Request) {
	d.set.Add(&schema.Contract{ID: d.Name(spec).Answered(http.StatusOK), NoItems: true, Traits: schema.Traits{Paged: spec.Paginate != nil}})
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
	tree   *schema.Node
	body   codec.Value
}

func (p *livePage) Body() codec.Value { return p.body }

func (p *livePage) Structured() bool { return p.tree != nil }

func (p *livePage) Has(path schema.Path) bool {
	return p.tree.At(path) != nil || len(p.body.Select(path, 1)) > 0
}

func (p *livePage) Keep() {
	if p.paging != nil {
		p.tree.Loosen(p.paging.Cursor)
		p.tree.Loosen(p.paging.Next)
	}
	p.set.Add(p.sample)
}

func (p *livePage) HasItems(items schema.Path) bool {
	const deepest = 6
	root := p.tree
	if p.sample.Markup != nil {
		// Which elements are lists is not known of one page, so without a path its cursor decides.
		return items == nil || slices.ContainsFunc(p.body.Select(items, 1), func(v codec.Value) bool { return v.Kind() == '{' || v.Text() != "" })
	}
	if items != nil {
		list := root.At(items)
		return list != nil && (items.HasWildcard() || list.Elem != nil || list.Values != nil || len(list.Fields) > 0)
	}
	sawList, sawItem := false, false
	root.Walk(func(path schema.Path, n *schema.Node) {
		if len(path) <= deepest {
			sawList = sawList || n.Types.Has(schema.Array) || n.Seen.Empty(schema.Object) > 0
			sawItem = sawItem || n.Elem != nil || n.Values != nil
		}
	})
	return sawItem || !sawList
}
