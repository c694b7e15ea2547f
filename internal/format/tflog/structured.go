package tflog

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

var (
	// httpTitle starts a text entry whose fields describe a request or response.
	httpTitle = regexp.MustCompile(`^(?:\S+: )?(?:Sending HTTP Request|Received HTTP Response|HTTP Request Sent|HTTP Response Received):`)
	// withheld matches what loggers write in place of a body.
	withheld = regexp.MustCompile(`^(?:\*\*\*$|\[Redacted)`)
)

const truncatedMark = "[truncated...]"

// vocabulary is the keys under which a logging library describes an exchange.
type vocabulary struct {
	method, url, requestBody string
	status, body             string
	// operation names the call, where the library knows that.
	operation string
	// pairing are the keys whose values a request and its response share.
	pairing []string
}

var vocabularies = []vocabulary{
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

func (v vocabulary) add(pairs fields, to *calls) error {
	var key strings.Builder
	for _, name := range v.pairing {
		key.WriteString(pairs[name] + "\n")
	}
	if pairs[v.status] == "" {
		to.ask(key.String(), v.request(pairs))
		return nil
	}
	status, _ := strconv.Atoi(pairs[v.status]) // 0 if it is no number
	body, logged := pairs[v.body]
	return to.answer(key.String(), traffic.Exchange{
		Status: status, ResponseHeader: pairs.header(), Body: []byte(body),
		Unrecorded: !logged || withheld.MatchString(body) || strings.HasSuffix(strings.TrimSpace(body), truncatedMark),
	})
}

func (v vocabulary) request(pairs fields) traffic.Request {
	request := traffic.Request{Method: pairs[v.method], URL: pairs[v.url], RequestHeader: pairs.header(), RequestBody: strings.TrimSpace(pairs[v.requestBody])}
	// What names a call to the root may lie in the part of its body that was left out.
	if operation := pairs[v.operation]; operation != "" && request.Operation() == "" && strings.Trim(route.PathOf(request.URL), "/") == "" {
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
		if traffic.UsesHeader(key) {
			header.Set(key, value)
		}
	}
	return header
}
