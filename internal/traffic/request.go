package traffic

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/schema/naming"
)

// Request is as much of a request as naming its contract takes.
type Request struct {
	Method        string
	URL           string
	RequestHeader http.Header
	RequestBody   string
}

var operationName = regexp.MustCompile(`^[A-Za-z][\w./-]{0,99}$`)

// Operation names the call in an API that sends many kinds of call to one
// URL. It is empty for any other request.
func (r Request) Operation() string {
	_, query, _ := strings.Cut(r.URL, "?")
	name := cmp.Or(r.RequestHeader.Get("X-Amz-Target"), r.RequestHeader.Get("X-Acs-Action"), r.RequestHeader.Get("X-Tc-Action"),
		action(query), r.operationInBody())
	if !operationName.MatchString(name) || naming.IsData(name[strings.LastIndex(name, ".")+1:]) {
		return ""
	}
	return name
}

// IsGraphQL reports whether the body is a GraphQL document.
func (r Request) IsGraphQL() bool { return graphQLOperation(r.call().Query) != "" }

var (
	graphQLWrite = regexp.MustCompile(`\b(?:mutation|subscription)\b`)
	// readingOperation matches the verbs that no RPC API uses for a write.
	readingOperation = regexp.MustCompile(`(?:^|\.)(?:Describe|Get|List)[A-Z]\w*$`)
)

// OnlyReads reports whether the request can be sent twice without harm.
func (r Request) OnlyReads() bool {
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return r.Operation() == "" || readingOperation.MatchString(r.Operation())
	case r.IsGraphQL():
		return !graphQLWrite.MatchString(r.call().Query)
	}
	return readingOperation.MatchString(r.Operation())
}

func action(form string) string {
	if !strings.Contains(form, "Action=") {
		return ""
	}
	values, _ := url.ParseQuery(form) // keeps the pairs that do parse
	return values.Get("Action")
}

type call struct {
	Query         string `json:"query"`
	OperationName string `json:"operationName"`
	JSONRPC       string `json:"jsonrpc"`
	Method        string `json:"method"`
}

func (r Request) call() call {
	var c call
	if strings.Contains(r.RequestBody, `"query"`) || strings.Contains(r.RequestBody, `"jsonrpc"`) {
		_ = json.Unmarshal([]byte(r.RequestBody), &c) // any other body is simply no call
	}
	return c
}

func (r Request) operationInBody() string {
	c := r.call()
	if c.JSONRPC != "" {
		return c.Method
	}
	if first := graphQLOperation(c.Query); first != "" {
		return cmp.Or(c.OperationName, first)
	}
	return action(r.RequestBody)
}
