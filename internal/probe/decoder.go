package probe

import (
	"io"
	"net/http"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/traffic/fault"
)

// Response is one answer to a request of an HTTP probe.
type Response struct {
	Request *config.Request
	Status  int
	Header  http.Header
	Body    io.Reader
	// Framed is set if the response says where its body ends.
	Framed bool
	// Redirected is set if a redirect led to it, and SentToSignIn if that redirect looked like one to a sign-in page.
	Redirected, SentToSignIn bool
}

// Suspect is a Decoder's error for a page that is either a passing fault or a change of its endpoint.
// If it stays when tried again, and the API's other endpoints work, it is a change.
type Suspect struct {
	Fault fault.Error
	// Stands is set if it is a change once it stays, whether or not another endpoint works.
	Stands bool
}

func (s Suspect) Error() string { return s.Fault.Error() }

// Decoder reads the responses of an HTTP probe, on behalf of the caller.
type Decoder interface {
	// Name returns the call that a request makes.
	Name(*config.Request) schema.Call
	// Decode reads a response. After an error the request may be sent again. With a Suspect it also returns the page.
	Decode(Response) (Page, error)
	// Empty takes an answer that only says that the list has no items.
	Empty(*config.Request)
	// Refused takes the headers of an answer whose status is an error of the probe.
	Refused(*config.Request, schema.Status, http.Header)
	// Knew reports whether an earlier run saw a path in the answer to a request.
	Knew(*config.Request, schema.Status, schema.Path) bool
}

// Page is a decoded response, as far as the next request depends on it.
type Page interface {
	// Structured reports whether the body could be decoded.
	Structured() bool
	// HasItems reports whether the list at a path has any. With no path, any list near the top counts.
	HasItems(schema.Path) bool
	// Body is empty unless the request has pages, or requests chained to it.
	Body() codec.Value
	// Keep makes the page a sample.
	Keep()
}
