// Package fault tells a passing fault of an API from an answer that says something about its shape.
//
// It takes one exchange, and gives the kind of fault that the answer reports, if any. It assumes that
// the caller tries the request again, and treats a fault that stays as an error and never as drift.
package fault

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic"
)

// Kind is why an API did not answer the question that it was asked.
type Kind uint8

// The kinds of fault.
const (
	None Kind = iota
	Throttled
	// Refused is about the credentials, or their permissions.
	Refused
	Unavailable
	Timeout
	// Cut is a connection that broke before the body's end.
	Cut
	// Page is a page for people, such as a notice of maintenance or a sign-in form.
	Page
	// GraphQLErrors is a GraphQL answer with errors and no data.
	GraphQLErrors
	// Empty is a success with no body, where one is expected.
	Empty
	// OnlyError is a success whose body is only an error.
	OnlyError
)

var advice = map[Kind]string{
	Throttled:     "it limits the rate of requests, so try again later",
	Refused:       "check the credentials and their permissions",
	Unavailable:   "try again later",
	Timeout:       "try again later, or raise the probe's timeout",
	Cut:           "the connection broke before the end of the body, so try again later",
	Page:          "that was a page for people, so check whether the API is down or wants a sign-in",
	GraphQLErrors: "it had GraphQL errors, so run the query yourself to see them",
	Empty:         "the body was empty, so try again later",
	OnlyError:     "the body was only an error, so make the request yourself to see it",
}

// Advice says what to do about a fault that stays.
func (k Kind) Advice() string { return advice[k] }

// Error is a fault that did not go away. It holds nothing of the answer's body.
type Error struct {
	Kind Kind
	// Status is 0 if no answer came.
	Status int
}

func (e Error) Error() string {
	if e.Status == 0 {
		return "the API did not answer in time; " + advice[e.Kind]
	}
	return fmt.Sprintf("the API answered %d; %s", e.Status, advice[e.Kind])
}

// LongestError is the longest body that is searched for an error's wording.
const LongestError = 64 << 10

// Of returns the fault that an exchange's answer reports.
func Of(e traffic.Exchange) Kind {
	switch {
	case e.Cut:
		return Cut
	case e.Status == http.StatusTooManyRequests:
		return Throttled
	case e.Status == http.StatusRequestTimeout:
		return Timeout
	case e.Status >= http.StatusInternalServerError:
		return Unavailable
	case SaysGone(e.Status):
		return None
	case e.Status >= http.StatusBadRequest:
		return ofClientError(e)
	case e.Status >= http.StatusMultipleChoices:
		return ofRedirect(e)
	}
	return ofSuccess(e)
}

// SaysGone reports whether a status says what has become of the thing, or the call, that was asked for.
func SaysGone(status int) bool {
	return status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusGone
}

func ofClientError(e traffic.Exchange) Kind {
	header := e.ResponseHeader
	rateIsUsedUp := header.Get("X-Ratelimit-Remaining") == "0" || header.Get("Ratelimit-Remaining") == "0"
	if rateIsUsedUp || header.Get("Retry-After") != "" {
		return Throttled
	}
	head := e.Body[:min(len(e.Body), LongestError)]
	worded := ofWording(header.Get("X-Amzn-Errortype") + " " + string(head))
	if worded != None {
		return worded
	}
	switch e.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return Refused
	}
	if header.Get("WWW-Authenticate") != "" {
		return Refused
	}
	if e.BodyKind() == schema.HTMLBody {
		return Page
	}
	return None
}

// signInAddress matches where a redirect leads when a session has ended, or the API is down.
var signInAddress = lazy.Regexp(`(?i)\b(?:log-?[io]n|sign[-_]?in|sso|saml|o?auth\w*|maintenance)\b`)

func ofRedirect(e traffic.Exchange) Kind {
	address, _, _ := strings.Cut(e.ResponseHeader.Get("Location"), "?")
	if signInAddress().MatchString(address) {
		return Page
	}
	return None
}

// ofSuccess finds the faults that come with a status of 2xx.
func ofSuccess(e traffic.Exchange) Kind {
	kind := e.BodyKind()
	switch {
	case kind == schema.HTMLBody:
		return Page
	case len(e.Body) > LongestError:
		return None
	case kind == schema.TextBody && ofWording(string(e.Body)) != None:
		return Page
	case kind != schema.DecodedBody || !errorKey().Match(e.Body):
		return None
	}
	return ofEnvelope(e)
}

// errorKey saves parsing the bodies that cannot be an error.
var errorKey = lazy.Regexp(`(?i)"errors?"`)

// ofEnvelope judges JSON that has an "error" or "errors" at its top. If it also has an id or a name, it is a
// thing with an error among its fields, such as a failed job, and no fault.
func ofEnvelope(e traffic.Exchange) Kind {
	body := edit.Parse(e.Body)
	if body == nil {
		return None
	}
	var said []string
	hasData := false
	for _, member := range body.Root.Children {
		key := strings.ToLower(member.Key)
		switch {
		case key == "error" || key == "errors":
			said = append(said, member.Texts(schema.String)...)
		case key == "data":
			hasData = member.Type != schema.Null
		case naming.IsIdentity(member.Key) && key != "code":
			return None
		}
	}
	if len(said) == 0 {
		return None
	}
	if worded := ofWording(strings.Join(said, " ")); worded != None {
		return worded
	}
	if e.IsGraphQL() && !hasData {
		return GraphQLErrors
	}
	return None
}
