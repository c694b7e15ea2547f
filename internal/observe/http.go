package observe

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

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
	"github.com/drift/drift/internal/traffic/route"
)

// liveDecoder gathers the responses of one HTTP probe.
type liveDecoder struct {
	probe    *config.Probe
	options  document.Options
	set      *schema.Set
	inferrer *infer.Inferrer
	// at is the context of every response, since a live probe always asks the same.
	at    *schema.Context
	count int
	known map[schema.ID]*schema.Contract
	// measuresRates is set if a body that is cut short counts as a sample, and broken has the contracts
	// whose connection broke.
	measuresRates bool
	broken        map[schema.ID]bool
	// announcing are the refusals that announced a removal.
	announcing []*schema.Contract
}

// rateSamples is how many samples show that a probe is there to find how often something happens.
const rateSamples = 10

func (o *Observer) call(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	decoder := &liveDecoder{
		probe: p, options: options, set: schema.NewSet(schema.Responses), inferrer: infer.New(options.Inference),
		at: schema.ContextOf(&schema.Answer{}), known: known.responses(), broken: map[schema.ID]bool{},
		measuresRates: p.HTTP.Samples >= rateSamples && known.Purpose == ToCompare,
	}
	notices, errs := o.runner.Crawl(ctx, p, decoder)
	for _, c := range decoder.set.Sorted() {
		// With no whole answer beside them, broken connections are an outage and not a rate.
		if decoder.broken[c.ID] && c.Root == nil && c.Markup == nil {
			delete(decoder.set.Contracts, c.ID)
			errs = append(errs, fmt.Errorf("%s: %w", c.ID.Call, fault.Error{Kind: fault.Cut, Status: int(c.ID.Status)}))
		}
	}
	// A set with errors is never recorded, so these contracts, which have no shape, reach no snapshot.
	if len(errs) > 0 {
		for _, c := range decoder.announcing {
			decoder.set.Add(c)
		}
	}
	return Observation{Sets: []*schema.Set{decoder.set}, Notices: notices, Errors: errs}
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
	spec := response.Request
	wire := &watchedBody{source: response.Body}
	var body io.Reader = wire
	var kept bytes.Buffer
	if spec.Paginate != nil || len(spec.Then) > 0 {
		body = io.TeeReader(body, &kept)
	}
	d.count++
	at := infer.Sample{At: d.at, Interaction: d.count}
	sample, err := traffic.ReadBody(body, response.Header.Get("Content-Type"), d.inferrer, at)
	if err != nil {
		return nil, err
	}
	sample.ID = d.Name(spec).Answered(schema.Status(response.Status))
	sample.Paged = spec.Paginate != nil
	traffic.NoteHeaders(sample.Contract, response.Header)
	page := &livePage{set: d.set, paging: spec.Paginate, sample: sample.Contract}
	page.tree = cmp.Or(sample.Root, sample.Markup)
	page.body.Value = bytes.TrimPrefix(kept.Bytes(), []byte("\uFEFF"))
	if sample.Markup != nil && kept.Len() > 0 {
		page.body = codec.XMLValue(page.body.Value)
	}
	return page, d.doubt(response, wire, sample.Contract)
}

// doubt says why a response may be a passing fault.
func (d *liveDecoder) doubt(response probe.Response, wire *watchedBody, sample *schema.Contract) error {
	if sample.Opaque&(schema.HTMLBody|schema.TextBody) != 0 {
		// Inference stops at the start of such a body. Its words are further on.
		_, _ = io.CopyN(io.Discard, wire, fault.LongestError) // wire keeps the error
	}
	answer := liveAnswer{
		Exchange: traffic.Exchange{
			Request: describeRequest(response.Request),
			Status:  response.Status, ResponseHeader: response.Header, Body: wire.head,
		},
		sample: sample, known: d.known[sample.ID], redirected: response.Redirected, sentToSignIn: response.SentToSignIn,
	}
	isCut := sample.Opaque == schema.CutBody
	broke := wire.broke || isCut && !response.Framed
	switch {
	case isCut && d.measuresRates:
		d.broken[sample.ID] = d.broken[sample.ID] || broke
		return nil
	case broke:
		return answer.failure(fault.Cut)
	}
	return answer.doubt()
}

// watchedBody keeps the start of a body, and notes whether its connection broke.
type watchedBody struct {
	source io.Reader
	head   []byte
	broke  bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.head = append(b.head, p[:min(n, fault.LongestError-len(b.head))]...)
	b.broke = b.broke || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// Knew reports whether the snapshot has a path in the answer to a request.
func (d *liveDecoder) Knew(spec *config.Request, status schema.Status, path schema.Path) bool {
	known := d.known[d.Name(spec).Answered(status)]
	if known == nil {
		return false
	}
	if last := len(path) - 1; last >= 0 && path[last] == schema.AnyElem {
		list := known.Root.At(path[:last])
		return list != nil && (known.XML || list.Types.Has(schema.Array))
	}
	return known.Root.At(path) != nil
}

// Empty records a successful answer with no shape to speak of.
func (d *liveDecoder) Empty(spec *config.Request) {
	contract := &schema.Contract{ID: d.Name(spec).Answered(http.StatusOK), NoItems: true}
	contract.Paged = spec.Paginate != nil
	d.set.Add(contract)
}

// Refused keeps what an error announces, which may be why it is one.
func (d *liveDecoder) Refused(spec *config.Request, status schema.Status, header http.Header) {
	contract := &schema.Contract{ID: d.Name(spec).Answered(status)}
	contract.Announced = traffic.AnnouncementIn(header)
	if contract.Announced.Deprecated {
		d.announcing = append(d.announcing, contract)
	}
}

// livePage is one response, which implements probe.Page.
type livePage struct {
	set    *schema.Set
	paging *config.Paginate
	sample *schema.Contract
	tree   *schema.Node
	body   codec.Value
}

func (p *livePage) Body() codec.Value { return p.body }

func (p *livePage) Structured() bool { return p.tree != nil }

func (p *livePage) Keep() {
	if p.paging != nil {
		p.tree.Loosen(p.paging.Cursor)
		p.tree.Loosen(p.paging.Next)
	}
	p.set.Add(p.sample)
}

func (p *livePage) HasItems(items schema.Path) bool {
	const deepest = 6 // the list that is paged lies near the top
	root := p.tree
	if p.sample.Markup != nil {
		// Which elements are lists is not known of one page, so without a path its cursor decides.
		hasContent := func(v codec.Value) bool { return v.Kind() == '{' || v.Text() != "" }
		return items == nil || slices.ContainsFunc(p.body.Select(items, 1), hasContent)
	}
	if items != nil {
		list := root.At(items)
		return list != nil && (items.HasWildcard() || list.Elem != nil || list.Values != nil || len(list.Fields) > 0)
	}
	var sawList, sawItem bool
	root.Walk(func(path schema.Path, n *schema.Node) {
		if len(path) <= deepest {
			sawList = sawList || n.Types.Has(schema.Array) || n.Seen.Empty(schema.Object) > 0
			sawItem = sawItem || n.Elem != nil || n.Values != nil
		}
	})
	return sawItem || !sawList
}
