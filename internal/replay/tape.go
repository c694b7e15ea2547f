package replay

import (
	"net/url"
	"strings"

	"github.com/drift/drift/internal/traffic"
)

// Endpoint is a request without its arguments.
type Endpoint struct{ method, url, operation string }

// requestKey identifies a request.
type requestKey struct {
	Endpoint
	query, body string
}

func keyOf(r traffic.Request) requestKey {
	address, query, _ := strings.Cut(r.URL, "?")
	values, _ := url.ParseQuery(query) // keeps the pairs that do parse
	endpoint := Endpoint{method: r.Method, url: address, operation: r.Operation()}
	return requestKey{Endpoint: endpoint, query: values.Encode(), body: r.RequestBody}
}

// Tape is some exchanges, by their request. It never changes, so many players can share it.
type Tape struct {
	byRequest  map[requestKey][]*traffic.Exchange
	byEndpoint map[Endpoint][]*traffic.Exchange
}

// NewTape takes exchanges in the order in which they happened.
func NewTape(exchanges []*traffic.Exchange) Tape {
	t := Tape{byRequest: map[requestKey][]*traffic.Exchange{}, byEndpoint: map[Endpoint][]*traffic.Exchange{}}
	for _, e := range exchanges {
		key := keyOf(e.Request)
		t.byRequest[key] = append(t.byRequest[key], e)
		t.byEndpoint[key.Endpoint] = append(t.byEndpoint[key.Endpoint], e)
	}
	return t
}

// Answers returns those that a request got, in order. There are several if a provider polled.
func (t Tape) Answers(request traffic.Request) []*traffic.Exchange {
	return t.byRequest[keyOf(request)]
}
