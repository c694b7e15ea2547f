package proxy

import (
	"net/http"
	"slices"
	"strings"
)

// askForReadableAnswer narrows a request to those of its answers that drift can inspect.
// Each is one that the child has said it takes.
func askForReadableAnswer(r *http.Request) {
	// A signature names the headers that it covers, which must stay as they are.
	signature := strings.ToLower(r.Header.Get("Authorization"))
	isSigned := func(name string) bool {
		return slices.Contains(strings.FieldsFunc(signature, isSeparator), strings.ToLower(name))
	}
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && !isSigned("Accept-Encoding") {
		r.Header.Set("Accept-Encoding", "gzip")
	}
	if accept := withJSONFirst(r.Header.Get("Accept")); accept != "" && !isSigned("Accept") {
		r.Header.Set("Accept", accept)
	}
	// The answer to these would be a 304, which has no body.
	for _, name := range []string{"If-None-Match", "If-Modified-Since"} {
		if r.Method == http.MethodGet && !isSigned(name) {
			r.Header.Del(name)
		}
	}
}

func isSeparator(c rune) bool { return strings.ContainsRune(" ;,=\"", c) }

// withJSONFirst returns the JSON types of an Accept header that prefers a binary one, such as protobuf. Otherwise it
// returns "".
func withJSONFirst(accept string) string {
	ranges := strings.Split(accept, ",")
	first := strings.ToLower(ranges[0])
	if strings.Contains(first, "json") || strings.Contains(first, "xml") || strings.Contains(first, "*") {
		return ""
	}
	var inJSON []string
	for _, mediaRange := range ranges {
		mediaType, _, _ := strings.Cut(strings.ToLower(mediaRange), ";")
		if strings.Contains(mediaType, "json") {
			inJSON = append(inJSON, strings.TrimSpace(mediaRange))
		}
	}
	return strings.Join(inJSON, ",")
}
