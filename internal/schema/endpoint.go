package schema

import (
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// Call is a kind of request: what an SDK has one function for.
type Call struct {
	Method string
	// Route is the URL's path, with a {parameter} wherever it holds data.
	Route string
	// Operation tells apart the calls of an RPC or GraphQL API that share a route.
	Operation string
}

func (c Call) String() string {
	if c.Operation != "" {
		return c.Method + " " + c.Route + " (" + c.Operation + ")"
	}
	return c.Method + " " + c.Route
}

// Segments splits the route at its slashes.
func (c Call) Segments() []string { return strings.Split(strings.Trim(c.Route, "/"), "/") }

// Answered returns the identity of the call's contract under one status.
func (c Call) Answered(status Status) ID { return ID{Call: c, Status: status} }

// methodPattern matches an HTTP method, extensions such as M-SEARCH included.
const methodPattern = `[A-Z][A-Z-]*`

var methodText = lazy.Regexp(`^` + methodPattern + `$`)

// IsMethod reports whether name can be the method of a Call.
func IsMethod(name string) bool { return methodText().MatchString(name) }

// IsParameter reports whether a route's segment stands for data.
func IsParameter(segment string) bool { return strings.Contains(segment, "{") }

// Status is an HTTP status. A spec can also name a whole class by its digit,
// as it does with 2XX, and all other statuses by DefaultStatus.
type Status int

// DefaultStatus is the "default" response of an OpenAPI operation.
const DefaultStatus Status = 0

// Class returns the status's class, such as 2 for 204.
func (s Status) Class() Status {
	if s < 100 {
		return s
	}
	return s / 100
}

// Succeeded reports whether the status is 2xx.
func (s Status) Succeeded() bool { return s.Class() == 2 }

func (s Status) String() string {
	switch {
	case s == DefaultStatus:
		return "default"
	case s == s.Class():
		return strconv.Itoa(int(s)) + "XX"
	}
	return strconv.Itoa(int(s))
}

// ParseStatus reads "200", "2XX" or "default" in any letter case.
func ParseStatus(text string) Status {
	number, _ := strconv.Atoi(strings.TrimRight(text, "xX")) // anything else is the default
	return Status(number)
}

// IsNotFound reports whether the status is 404 Not Found or 410 Gone.
func (s Status) IsNotFound() bool { return s == 404 || s == 410 }

// Redirects reports whether the status sends the client elsewhere, as any 3xx but 304 Not Modified does.
func (s Status) Redirects() bool { return s.Class() == 3 && s != 304 }
