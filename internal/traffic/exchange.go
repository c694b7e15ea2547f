package traffic

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/schema"
)

// Exchange is one recorded request with its response.
type Exchange struct {
	Request
	Status         int
	ResponseHeader http.Header
	Body           []byte
	// Unrecorded means that the response had a body, which the recording left out.
	Unrecorded bool
	// Cut means that the connection broke before the end of the body.
	Cut bool
	// Abridged means that the recording may hold only the start of the body, so a broken one
	// is not the API's doing.
	Abridged bool
	// Number is its place in the recording, from 1. If it is 0, the Recorder counts.
	Number int
	// Date is when it happened; by default what its Date header says.
	Date time.Time
	// Names are the ids and names of the thing that was asked about, where the caller knows them.
	Names []string
	// Caller is the address of the resource that it was made for, if that is known.
	Caller string
}

// CanHaveBody reports whether HTTP allows the response a body.
func (e Exchange) CanHaveBody() bool {
	return e.Method != http.MethodHead && e.Status != http.StatusNoContent && e.Status != http.StatusNotModified
}

// Mentions reports whether the request or its answer has one of some names.
func (e Exchange) Mentions(names []string) bool {
	text := e.URL + " " + e.RequestBody + " " + e.ResponseHeader.Get("Location") + " " + string(e.Body)
	return slices.ContainsFunc(names, func(name string) bool {
		// A provider may put a region or a parent before the API's own id.
		own := name[strings.LastIndexAny(name, "/:")+1:]
		return own != "" && strings.Contains(text, own)
	})
}

// LacksItsBody reports whether a recorded response has no body, though its headers announce one.
func (e Exchange) LacksItsBody() bool {
	length := e.ResponseHeader.Get("Content-Length")
	return len(e.Body) == 0 && e.CanHaveBody() && length != "" && length != "0"
}

// BodyKind tells from its start what the answer's body is. JSON is DecodedBody, though it may turn out broken.
func (e Exchange) BodyKind() schema.Bodies {
	head := bytes.TrimPrefix(e.Body[:min(len(e.Body), sniffLength)], []byte(byteOrderMark))
	kind := opaqueKind(head, e.ResponseHeader.Get("Content-Type"))
	if kind == schema.TextBody && looksLikeJSON(head, "") {
		return schema.DecodedBody
	}
	return kind
}

// date returns when the exchange happened, or the zero time if nothing says.
func (e Exchange) date() time.Time {
	if !e.Date.IsZero() {
		return e.Date
	}
	date, _ := http.ParseTime(e.ResponseHeader.Get("Date"))
	return date
}
