package traffic

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic/route"
)

// Request is as much of a request as naming its contract takes.
type Request struct {
	Method        string
	URL           string
	RequestHeader http.Header
	RequestBody   string
}

var operationName = lazy.Regexp(`^[A-Za-z][\w./-]{0,99}$`)

// Operation names the call in an API that sends many kinds of call to one
// URL. It is empty for any other request.
func (r Request) Operation() string {
	_, query, _ := strings.Cut(r.URL, "?")
	name := cmp.Or(r.operationInHeader(), action(query), r.operationInBody())
	if !operationName().MatchString(name) || naming.IsData(withoutService(name)) {
		return ""
	}
	return name
}

// Name spells the request for a report, with only those segments of its path that are known to be no user's data.
func (r Request) Name(isOwn func(segment string) bool) string {
	call := schema.Call{Method: strings.ToUpper(r.Method), Operation: r.Operation()}
	spelled := route.Templater{}.Spelled(route.PathOf(r.URL))
	call.Route = route.WithoutNames(spelled, func(segment string) bool { return !isOwn(segment) })
	return call.String()
}

// withoutService returns the ListTables of DynamoDB_20120810.ListTables.
func withoutService(operation string) string {
	return operation[strings.LastIndexByte(operation, '.')+1:]
}

func (r Request) operationInHeader() string {
	for _, header := range operationHeaders {
		if name := r.RequestHeader.Get(header); name != "" {
			return name
		}
	}
	return ""
}

// IsGraphQL reports whether the body is a GraphQL document.
func (r Request) IsGraphQL() bool { return graphQLOperation(r.rpcBody().Query) != "" }

var (
	graphQLWrite = lazy.Regexp(`\b(?:mutation|subscription)\b`)
	// readingOperation matches the verbs that no RPC API uses for a write.
	readingOperation = lazy.Regexp(`(?:^|\.)(?:Describe|Get|List)[A-Z]\w*$`)
)

// OnlyReads reports whether the request can be sent twice without harm.
func (r Request) OnlyReads() bool {
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return r.Operation() == "" || readingOperation().MatchString(r.Operation())
	case r.IsGraphQL():
		return !graphQLWrite().MatchString(r.rpcBody().Query)
	}
	return readingOperation().MatchString(r.Operation())
}

// action returns the operation in a query or form of the kind that EC2 takes.
func action(form string) string {
	if !strings.Contains(form, "Action=") {
		return ""
	}
	values, _ := url.ParseQuery(form) // keeps the pairs that do parse
	return values.Get("Action")
}

// rpcBody is what the body of a GraphQL or JSON-RPC request says of its call.
type rpcBody struct {
	Query         string `json:"query"`
	OperationName string `json:"operationName"`
	JSONRPC       string `json:"jsonrpc"`
	Method        string `json:"method"`
}

func (r Request) rpcBody() rpcBody {
	var body rpcBody
	if strings.Contains(r.RequestBody, `"query"`) || strings.Contains(r.RequestBody, `"jsonrpc"`) {
		_ = json.Unmarshal([]byte(r.RequestBody), &body) // any other body is simply no call
	}
	return body
}

func (r Request) operationInBody() string {
	body := r.rpcBody()
	if body.JSONRPC != "" {
		return body.Method
	}
	if first := graphQLOperation(body.Query); first != "" {
		return cmp.Or(body.OperationName, first)
	}
	return action(r.RequestBody)
}

// target tells requests for different things apart. A POST says in its body what it is about.
func (r Request) target() schema.Digest {
	target := schema.DigestOf(r.URL)
	if strings.EqualFold(r.Method, http.MethodPost) {
		target += schema.DigestOf(r.RequestBody)
	}
	return target
}
