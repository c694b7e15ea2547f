package traffic

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic/route"
)

// Origin names the source of exchanges that one test made, in order.
type Origin struct {
	// File is shown as evidence, and Test is what the same test is called in every recording of it.
	File, Test string
}

// Recorder gathers the exchanges of one recording into a contract per endpoint and status.
type Recorder struct {
	origin     Origin
	test       schema.TestID
	templater  route.Templater
	set        *schema.Set
	history    *history
	behaviours *behaviours
	redirects  redirects
	inferrer   *infer.Inferrer
	// scratch reads the bodies that may turn out broken, each into a tree of its own.
	scratch *infer.Inferrer
	// templates caches the route of each path.
	templates map[string]string
	// answers lets the repeats of one request share a context.
	answers map[answerKey]*schema.Context
	count   int
}

type answerKey struct {
	question schema.Question
	call     schema.Call
	target   schema.Digest
	sent     *schema.Sent
}

// NewRecorder returns an empty Recorder.
func NewRecorder(origin Origin, options infer.Options, routes []string) *Recorder {
	return &Recorder{
		origin:     origin,
		test:       schema.TestNamed(origin.Test),
		templater:  route.Templater{Routes: routes, Secrets: options.Secrets}.Indexed(),
		inferrer:   infer.New(options),
		scratch:    infer.New(options),
		set:        schema.NewSet(schema.Responses),
		templates:  map[string]string{},
		history:    newHistory(),
		behaviours: newBehaviours(),
		redirects:  redirects{},
		answers:    map[answerKey]*schema.Context{},
	}
}

// SameCall reports whether two requests are likely to fall under one contract.
func (r *Recorder) SameCall(a, b Request) bool {
	guess := func(request Request) string { return r.templater.Template(route.PathOf(request.URL)) }
	return a.Method == b.Method && a.Operation() == b.Operation() && guess(a) == guess(b)
}

// call names a request. Its route still holds the words that may turn out to be names.
func (r *Recorder) call(request Request) schema.Call {
	// Past this many contracts, keeping each word apart until LearnRoutes costs more than a wrong guess does.
	const mostUndecided = 1000
	path := route.PathOf(request.URL)
	template, cached := r.templates[path]
	if !cached {
		template = r.templater.Spelled(path)
		if len(r.set.Contracts) > mostUndecided {
			template = r.templater.Template(path)
		}
		r.templates[path] = template
	}
	return schema.Call{Method: strings.ToUpper(request.Method), Route: template, Operation: request.Operation()}
}

// Add records one exchange. It fails only when that has no method, or its body is past a limit.
func (r *Recorder) Add(exchange Exchange) error {
	if !schema.IsMethod(strings.ToUpper(exchange.Method)) {
		return errors.New("the request has no HTTP method, so the recording is damaged; make it again")
	}
	r.count++
	id := r.call(exchange.Request).Answered(schema.Status(exchange.Status))
	contract := r.set.Contracts[id]
	if contract == nil {
		contract = &schema.Contract{ID: id}
		r.set.Add(contract)
	}
	NoteHeaders(contract, exchange.ResponseHeader)
	if exchange.Caller != "" && AnnouncementIn(exchange.ResponseHeader).Deprecated {
		contract.Warned = append(contract.Warned, exchange.Caller)
	}
	if id.Operation != "" && exchange.IsGraphQL() {
		r.set.Queries[schema.Query{Text: exchange.rpcBody().Query, Call: id.Call}] = r.origin.File
	}
	step := r.history.begin(exchange.Request, id.Call)
	sample := infer.Sample{At: r.contextOf(exchange, id.Call, step), Interaction: cmp.Or(exchange.Number, r.count)}
	names, err := r.readBody(contract, exchange, sample)
	for _, name := range exchange.Names {
		names = append(names, infer.Name{Digest: schema.DigestOf(name), Near: true})
	}
	contract.Named |= r.history.named(step.path, names)
	r.redirects.note(exchange, contract, sample.At.Answer)
	answer := r.behaviours.of(exchange, contract, sample)
	switch {
	case id.Status.Succeeded():
		step.write = answer.noteSuccess(step)
		r.history.end(step, names)
	case id.Status.Class() == 4 && exchange.Status != http.StatusTooManyRequests:
		answer.noteCodes(r.inferrer.Options())
	}
	return err
}

func (r *Recorder) contextOf(exchange Exchange, call schema.Call, s step) *schema.Context {
	options := r.inferrer.Options()
	question := schema.Question{Test: r.test, Query: exchange.queryKeys(&options), After: s.after}
	key := answerKey{question: question, call: call, target: exchange.target(), sent: s.sent}
	if r.answers[key] == nil {
		r.answers[key] = schema.ContextOf(&schema.Answer{
			Question: question,
			File:     r.origin.File,
			Date:     exchange.date(),
			Target:   key.target,
			Sent:     s.sent,
			Writes:   s.effect == schema.Written,
		})
	}
	return r.answers[key]
}

func (r *Recorder) readBody(contract *schema.Contract, exchange Exchange, sample infer.Sample) ([]infer.Name, error) {
	if exchange.Unrecorded {
		contract.Count(sample.At, sample.Interaction, schema.UnrecordedBody)
		return nil, nil
	}
	body, err := PlainBody(exchange.Body)
	if err != nil {
		return nil, err
	}
	contract.SawSize(int64(len(body)))
	contentType := exchange.ResponseHeader.Get("Content-Type")
	if len(body) == 0 {
		contract.Count(sample.At, sample.Interaction, schema.EmptyBody)
		return nil, nil
	}
	if !looksLikeJSON(body, contentType) || !jsontext.Value(body).IsValid(stream.Lenient...) {
		exchange.Body = body
		return r.readApart(contract, exchange, sample)
	}
	if contract.Root == nil {
		contract.Root = r.inferrer.NewRoot()
	}
	contract.Count(sample.At, sample.Interaction, schema.DecodedBody)
	sample.Tokens = codec.JSONOf(body)
	return r.inferrer.Add(contract.Root, sample)
}

// readApart reads a body into a tree of its own. That is slower, but keeps part of a broken body out of the contract.
func (r *Recorder) readApart(contract *schema.Contract, exchange Exchange, sample infer.Sample) ([]infer.Name, error) {
	read, err := ReadBody(bytes.NewReader(exchange.Body), exchange.ResponseHeader.Get("Content-Type"), r.scratch, sample)
	if err != nil {
		return nil, err
	}
	isBrokenJSON := read.Opaque != schema.DecodedBody && looksLikeJSON(exchange.Body, "")
	isBroken := isBrokenJSON || read.Opaque&(schema.CutBody|schema.XMLBody) != 0
	if isBroken && exchange.Abridged {
		contract.Count(sample.At, sample.Interaction, schema.UnrecordedBody)
		return nil, nil
	}
	contract.Merge(read.Contract)
	return read.Names, nil
}

// Set returns the contracts, which are still raw. The Recorder is then used up.
func (r *Recorder) Set() *schema.Set {
	r.set.Tests[r.test] = r.origin.Test
	r.behaviours.finish()
	return r.set
}

// LearnRoutes gives the contracts of recordings their final routes, and merges those that share one.
func LearnRoutes(set *schema.Set, templater route.Templater) {
	contracts := set.Sorted()
	templater.Learn(contracts)
	clear(set.Contracts)
	for _, contract := range contracts {
		set.Add(contract)
	}
}
