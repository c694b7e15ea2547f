// Package traffic turns HTTP exchanges, live or recorded, into contracts.
package traffic

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/codec"
	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// Exchange is one recorded request with its response.
type Exchange struct {
	Request
	Status         int
	ResponseHeader http.Header
	Body           []byte
	// Unrecorded means that the response had a body, which the recording left out.
	Unrecorded bool
}

// Recorder gathers exchanges into one contract per endpoint and status.
type Recorder struct {
	templater route.Templater
	inferrer  *schema.Inferrer
	decoder   *jsontext.Decoder
	contracts map[schema.ID]*schema.Contract
	templates map[string]string
	// names holds the URL segments that a response gave as a thing's name.
	names map[string]bool
}

// NewRecorder returns an empty Recorder.
func NewRecorder(options schema.Options, routes []string) *Recorder {
	return &Recorder{
		templater: route.Templater{Routes: routes, Secrets: options.Secrets},
		inferrer:  schema.NewInferrer(options),
		decoder:   jsontext.NewDecoder(&bytes.Buffer{}),
		contracts: map[schema.ID]*schema.Contract{},
		templates: map[string]string{},
		names:     map[string]bool{},
	}
}

// Endpoint names the contract that a request falls under, given its status.
func (r *Recorder) Endpoint(request Request, status int) schema.ID {
	path := route.PathOf(request.URL)
	template, cached := r.templates[path]
	if !cached {
		template = r.templater.Template(path, nil)
		r.templates[path] = template
	}
	call := schema.Call{Method: strings.ToUpper(request.Method), Route: template, Operation: request.Operation()}
	return call.Answered(schema.Status(status))
}

// Add records one exchange. It fails only when the body is past a limit.
func (r *Recorder) Add(exchange Exchange) error {
	endpoint := r.Endpoint(exchange.Request, exchange.Status)
	contract := r.contracts[endpoint]
	if contract == nil {
		contract = &schema.Contract{}
		r.contracts[endpoint] = contract
	}
	contract.Deprecated = contract.Deprecated || AnnouncesEnd(exchange.ResponseHeader)
	if exchange.Unrecorded {
		contract.Count(schema.UnrecordedBody, 1)
		return nil
	}
	body, err := plainBody(exchange.Body)
	if err != nil {
		return err
	}
	contract.SawSize(int64(len(body)))
	contentType := exchange.ResponseHeader.Get("Content-Type")
	if !looksLikeJSON(body, contentType) || !jsontext.Value(body).IsValid(stream.Lenient...) {
		// The slow way keeps part of a broken body out of the contract.
		sample, err := ReadBody(bytes.NewReader(body), contentType, r.inferrer.Options())
		if err == nil {
			contract.Merge(sample)
		}
		return err
	}
	if contract.Root == nil {
		contract.Root = r.inferrer.NewRoot()
	}
	contract.Count(schema.JSONBody, 1)
	r.learnNames(endpoint, body)
	r.decoder.Reset(bytes.NewBuffer(body), stream.Lenient...)
	return r.inferrer.Add(contract.Root, codec.JSON{Decoder: r.decoder})
}

var nameKey = regexp.MustCompile(`(?i)"\w*(?:id|name|slug|login|key|handle)"\s*:\s*$`)

// learnNames notes the last segment of the route as data, if the response
// gives it as the name of what it describes.
func (r *Recorder) learnNames(endpoint schema.ID, body []byte) {
	const longestKey = 48
	segments := endpoint.Segments()
	name := segments[len(segments)-1]
	if len(segments) < 2 || r.names[endpoint.Route] || schema.IsParameter(name) || schema.IsParameter(segments[len(segments)-2]) {
		return
	}
	at := bytes.Index(body, []byte(`"`+name+`"`))
	if at > 0 && nameKey.Match(body[max(0, at-longestKey):at]) && !bytes.Contains(body[:at], []byte("[{")) && !route.IsKeyword(name) {
		r.names[endpoint.Route] = true
	}
}

// Set returns the contracts, not yet settled. The Recorder is then used up.
func (r *Recorder) Set() *schema.Set {
	set := schema.NewSet(schema.Responses)
	isName := func(prefix []string, segment string) bool {
		return r.names["/"+strings.Join(prefix, "/")+"/"+segment]
	}
	for endpoint, contract := range r.contracts {
		if len(r.names) > 0 {
			endpoint.Route = r.templater.Template(endpoint.Route, isName)
		}
		contract.ID = endpoint
		set.Add(contract)
	}
	return set
}

// AnnouncesEnd reports whether a response says that its endpoint will go away.
func AnnouncesEnd(header http.Header) bool {
	deprecation := header.Get("Deprecation")
	return header.Get("Sunset") != "" || deprecation != "" && !strings.EqualFold(deprecation, "false")
}

var usedHeaders = []string{"Content-Type", "Deprecation", "Sunset", "X-Amz-Target", "X-Acs-Action", "X-Tc-Action"}

// UsesHeader reports whether a header plays any part in a contract.
func UsesHeader(name string) bool {
	return slices.ContainsFunc(usedHeaders, func(used string) bool { return strings.EqualFold(used, name) })
}
