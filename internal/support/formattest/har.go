package formattest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Get is a successful GET, with the path that it asked api.test for and the body of the answer.
type Get struct{ Path, Body string }

// HAR writes calls as an HTTP archive.
func HAR(calls ...Get) string {
	const entry = `{"request":{"method":"GET","url":%s},"response":{"status":200,"content":{"text":%s}}}`
	var entries []string
	for _, call := range calls {
		entries = append(entries, fmt.Sprintf(entry, Quote("https://api.test"+call.Path), Quote(call.Body)))
	}
	return `{"log":{"version":"1.2","entries":[` + strings.Join(entries, ",\n") + "]}}"
}

// Quote writes text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}
