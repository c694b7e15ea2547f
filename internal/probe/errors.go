package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// finalError is a failure that trying again would only repeat.
type finalError string

func (e finalError) Error() string { return string(e) }

func isFinal(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return !status.passing()
	}
	cannotStart := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) ||
		errors.Is(err, fs.ErrPermission)
	return cannotStart || errors.As(err, new(finalError)) || errors.As(err, new(schema.LimitError))
}

// doubtfulError is a failure to read a download that may not be the document at all, or not the whole of it.
// It is tried again, and reported as it is.
type doubtfulError struct{ error }

// statusError is a response whose status says nothing about shape.
type statusError struct {
	status     int
	retryAfter time.Duration
	kind       fault.Kind
	header     http.Header
}

func newStatusError(response *http.Response) *statusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, fault.LongestError)) // the status is enough without it
	kind := fault.Of(traffic.Exchange{Status: response.StatusCode, ResponseHeader: response.Header, Body: body})
	retryAfter := fault.RetryAfter(response.Header, 0)
	return &statusError{status: response.StatusCode, retryAfter: retryAfter, kind: kind, header: response.Header}
}

func (e *statusError) Error() string {
	advice := fmt.Sprintf("check the url, or add `expect: [%d]` if that is the answer to record", e.status)
	switch {
	case e.kind == fault.Refused:
		advice = "check the credentials and their permissions"
	case e.kind == fault.Throttled:
		advice = "set a lower rate_limit, or take fewer samples"
	case e.passing():
		advice = "the API is failing, so try again later"
	}
	status := strings.TrimSpace(fmt.Sprint(e.status, " ", http.StatusText(e.status)))
	return fmt.Sprintf("the answer was %s; %s", status, advice)
}

func hasStatus(err error, statuses ...int) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, answer.status)
}

// passing reports whether trying again may help.
func (e *statusError) passing() bool { return e.kind != fault.None }

// refusesCredentials reports whether a new token might be taken. A 403 is about what a valid one may do.
func refusesCredentials(err error) bool {
	if answer, ok := errors.AsType[*statusError](err); ok {
		saysSo := answer.kind == fault.Refused && answer.status != http.StatusForbidden
		return saysSo || answer.status == http.StatusUnauthorized
	}
	failure, _ := errors.AsType[fault.Error](err)
	return failure.Kind == fault.Refused
}

// explain rewrites a transport error, which names the whole URL with its
// query, and can quote what the server sent.
func (c *client) explain(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	switch {
	case err == nil, errors.As(err, new(finalError)), errors.As(err, new(doubtfulError)):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it timed out after %s; raise timeout if the API is only slow", c.timeout)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return finalError(err.Error() + "; if the server has a private authority, name its certificate in tls.ca")
	case errors.As(err, new(*net.OpError)), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the connection failed (%w); check the url and that the API is up", err)
	case strings.Contains(err.Error(), `"`): // what net/http quotes came from the server
		unquoted, _, _ := strings.Cut(err.Error(), `"`)
		return errors.New(strings.TrimRight(unquoted, ": "))
	}
	return err
}
