package replay

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/drift/drift/internal/traffic"
)

// Transport is the API of one provider, which outlives the players of its calls.
// Until it has a player, nothing is recorded.
type Transport struct {
	player atomic.Pointer[Answerer]
}

// Answerer is a Player or a Take. It returns nil for a request that it has no answer to.
type Answerer interface {
	Answer(traffic.Request) *traffic.Exchange
}

// Play has a player answer from now on.
func (t *Transport) Play(player Answerer) { t.player.Store(&player) }

// unrecorded has a status that no SDK retries, or takes for "not found".
var unrecorded = &traffic.Exchange{Status: http.StatusTeapot, Body: []byte("drift did not record this request")}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := traffic.ReadRequest(r)
	if err != nil {
		return nil, err
	}
	var answer *traffic.Exchange
	if player := t.player.Load(); player != nil {
		answer = (*player).Answer(request)
	}
	return Response(r, cmp.Or(answer, unrecorded)), nil
}

// Response gives an exchange's answer to a request.
func Response(request *http.Request, answer *traffic.Exchange) *http.Response {
	header := http.Header{}
	for name, values := range answer.ResponseHeader {
		// The body has been decompressed, and perhaps changed, since these described it.
		if request.Method == http.MethodHead || !traffic.DescribesBytes(name) {
			header[name] = slices.Clone(values)
		}
	}
	return &http.Response{
		StatusCode:    answer.Status,
		Header:        header,
		Body:          io.NopCloser(bytes.NewReader(answer.Body)),
		ContentLength: int64(len(answer.Body)),
		Request:       request,
	}
}
