package tflog

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

var (
	// httpTitle starts a text entry whose fields describe a request or response.
	httpTitle = lazy.Regexp(`^(?:\S+: )?` +
		`(?:Sending HTTP Request|Received HTTP Response|HTTP Request Sent|HTTP Response Received):`)
	// withheld matches what loggers write in place of a body.
	withheld = lazy.Regexp(`^(?:\*\*\*$|\[Redacted)`)
)

const truncatedMark = "[truncated...]"

// logger is the keys under which a logging library describes an exchange.
type logger struct {
	method, url, requestBody string
	status, body             string
	// operation names the call, where the library knows that.
	operation string
	// pairing are the keys whose values a request and its response share.
	pairing []string
}

var loggers = []logger{
	{ // terraform-plugin-sdk
		method: "tf_http_req_method", url: "tf_http_req_uri", requestBody: "tf_http_req_body",
		status: "tf_http_res_status_code", body: "tf_http_res_body", pairing: []string{"tf_http_trans_id"},
	},
	{ // OpenTelemetry's names, as in aws-sdk-go-base
		method: "http.method", url: "http.url", requestBody: "http.request.body",
		status: "http.status_code", body: "http.response.body", operation: "rpc.method",
		pairing: []string{"tf_req_id", "rpc.service", "rpc.method", "aws.service", "aws.operation"},
	},
}

func (l logger) add(pairs fields, to *calls) error {
	var key strings.Builder
	for _, name := range l.pairing {
		key.WriteString(pairs[name] + "\n")
	}
	if pairs[l.status] == "" {
		to.ask(key.String(), l.request(pairs))
		return nil
	}
	status, _ := strconv.Atoi(pairs[l.status]) // 0 if it is no number
	body, logged := pairs[l.body]
	truncated := strings.HasSuffix(strings.TrimSpace(body), truncatedMark)
	return to.answer(key.String(), traffic.Exchange{
		Status: status, ResponseHeader: pairs.header(), Body: []byte(body),
		Unrecorded: !logged || truncated || withheld().MatchString(body),
	})
}

func (l logger) request(pairs fields) traffic.Request {
	request := traffic.Request{
		Method:        pairs[l.method],
		URL:           pairs[l.url],
		RequestHeader: pairs.header(),
		RequestBody:   strings.TrimSpace(pairs[l.requestBody]),
	}
	// An RPC call to / is named in its body, which the log may have cut short. The logger's name stands in for that.
	operation := pairs[l.operation]
	isToRoot := strings.Trim(route.PathOf(request.URL), "/") == ""
	if operation != "" && isToRoot && request.Operation() == "" {
		request.RequestHeader.Set("X-Amz-Target", operation[strings.LastIndexByte(operation, '/')+1:])
	}
	return request
}

// header takes both Content-Type and http.response.header.content_type.
func (f fields) header() http.Header {
	header := http.Header{}
	for key, value := range f {
		if _, name, found := strings.Cut(key, ".header."); found {
			key = strings.ReplaceAll(name, "_", "-")
		}
		if !traffic.UsesHeader(key) {
			continue
		}
		var values []string
		if err := stream.Unmarshal([]byte(value), &values); err != nil {
			values = []string{value} // only a header that came several times is a list
		}
		header[http.CanonicalHeaderKey(key)] = values
	}
	return header
}
