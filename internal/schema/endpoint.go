package schema

import (
	"regexp"
	"strconv"
	"strings"
)

// Endpoint is the name of an HTTP contract, taken apart.
type Endpoint struct {
	Method string
	// Route is the URL's path, with a {parameter} wherever it holds data.
	Route string
	// Operation tells apart the calls of an RPC or GraphQL API that share a route.
	Operation string
	Status    int
}

var endpointName = regexp.MustCompile(`^([A-Z]+) (/\S*)(?: \((\S+)\))? (\d{3})$`)

// ParseEndpoint reads a contract's name; ok is false if it is no endpoint.
func ParseEndpoint(name string) (endpoint Endpoint, ok bool) {
	match := endpointName.FindStringSubmatch(name)
	if match == nil {
		return Endpoint{}, false
	}
	status, _ := strconv.Atoi(match[4]) // three digits always parse
	return Endpoint{Method: match[1], Route: match[2], Operation: match[3], Status: status}, true
}

// Call names the endpoint without its status.
func (e Endpoint) Call() string {
	if e.Operation != "" {
		return e.Method + " " + e.Route + " (" + e.Operation + ")"
	}
	return e.Method + " " + e.Route
}

func (e Endpoint) String() string { return e.Call() + " " + strconv.Itoa(e.Status) }

// Succeeded reports whether the status is 2xx.
func (e Endpoint) Succeeded() bool { return e.Status/100 == 2 }

// Segments splits the route at its slashes.
func (e Endpoint) Segments() []string { return strings.Split(strings.Trim(e.Route, "/"), "/") }

// IsParameter reports whether a route's segment stands for data.
func IsParameter(segment string) bool { return strings.Contains(segment, "{") }
