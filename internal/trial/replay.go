package trial

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/traffic"
)

// requestKey identifies a request. Its headers play no part, since they are signed and dated.
type requestKey struct {
	place
	query, body string
}

// place is a request without its arguments.
type place struct{ method, url, operation string }

func keyOf(r traffic.Request) requestKey {
	address, query, _ := strings.Cut(r.URL, "?")
	values, _ := url.ParseQuery(query) // keeps the pairs that do parse
	return requestKey{place{r.Method, address, r.Operation()}, values.Encode(), r.RequestBody}
}

// tape is some exchanges, by their request.
type tape struct {
	byKey   map[requestKey][]*traffic.Exchange
	byPlace map[place][]*traffic.Exchange
}

func newTape(reads ...*estate.Read) *tape {
	t := &tape{map[requestKey][]*traffic.Exchange{}, map[place][]*traffic.Exchange{}}
	for _, read := range reads {
		for _, exchange := range read.Exchanges {
			t.add(exchange)
		}
	}
	return t
}

func (t *tape) add(e *traffic.Exchange) {
	key := keyOf(e.Request)
	t.byKey[key], t.byPlace[key.place] = append(t.byKey[key], e), append(t.byPlace[key.place], e)
}

// bodies are responses that differ from the recording's.
type bodies map[*traffic.Exchange][]byte

// playback is one read's replay.
type playback struct {
	// own is the read's tape. shared is that of all reads, for what a provider asks once and remembers.
	own, shared *tape
	changed     bodies
	// varies holds the places whose arguments differ from run to run, as with a time
	// or a nonce. Only an unchanged replay, which is learning, may add to it.
	varies   map[place]bool
	learning bool
	// complete may fetch what the recording lacks because the live read ended early.
	complete http.RoundTripper

	asked  map[requestKey]int
	served map[*traffic.Exchange]bool
	// strayed is set once the provider has asked for something that was not recorded.
	strayed bool
}

// find gives a request that was repeated each of its answers in turn, and then the last again.
func (p *playback) find(key requestKey) *traffic.Exchange {
	answers := p.own.byKey[key]
	if answers == nil {
		answers = p.shared.byKey[key]
	}
	if answers == nil && p.complete == nil && (p.learning || p.varies[key.place]) {
		answers = p.own.byPlace[key.place]
		if answers == nil {
			answers = p.shared.byPlace[key.place]
		}
		key = (requestKey{place: key.place})
		if p.learning && answers != nil {
			p.varies[key.place] = true
		}
	}
	if answers == nil {
		return nil
	}
	p.asked[key]++
	return answers[min(p.asked[key], len(answers))-1]
}

// replayer is the transport of one provider. It has no way to the API but a playback's own.
type replayer struct {
	mutex   sync.Mutex
	current *playback
}

func (r *replayer) play(p *playback) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	p.asked, p.served, r.current = map[requestKey]int{}, map[*traffic.Exchange]bool{}, p
}

// RoundTrip answers the unrecorded with a status that no SDK retries, or takes for not found.
func (r *replayer) RoundTrip(request *http.Request) (*http.Response, error) {
	asked, err := proxy.ReadRequest(request)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	p := r.current
	exchange := p.find(keyOf(asked))
	p.served[exchange] = true
	p.strayed = p.strayed || exchange == nil && p.complete == nil
	r.mutex.Unlock()
	switch {
	case exchange == nil && p.complete != nil:
		return p.complete.RoundTrip(request)
	case exchange == nil:
		return respond(request, http.StatusTeapot, http.Header{}, []byte("drift did not record this request")), nil
	}
	body, changed := p.changed[exchange]
	if !changed {
		body = exchange.Body
	}
	return respond(request, exchange.Status, exchange.ResponseHeader.Clone(), body), nil
}

var digestWords = naming.NewWordList(`crc32 crc32c md5 checksum digest`)

func respond(request *http.Request, status int, header http.Header, body []byte) *http.Response {
	if header == nil {
		header = http.Header{}
	}
	// The body may not be the one that these describe.
	for name := range header {
		if request.Method != http.MethodHead && (name == "Content-Length" || digestWords.In(name)) {
			delete(header, name)
		}
	}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: request}
}
