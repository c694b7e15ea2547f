// Package recordingtest writes HTTP exchanges in each format of recording that drift reads, for tests.
package recordingtest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Call is one exchange.
type Call struct {
	Method, URL string
	Status      int
	// Body is that of the answer, and Request that of the request.
	Body, Request string
}

// Get returns a GET that succeeded.
func Get(url, body string) Call { return Call{Method: "GET", URL: url, Status: 200, Body: body} }

// Quote writes text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

func each(calls []Call, separator string, write func(int, Call) string) string {
	parts := make([]string, len(calls))
	for i, c := range calls {
		parts[i] = write(i, c)
	}
	return strings.Join(parts, separator)
}

// HAR writes an HTTP archive.
func HAR(calls ...Call) string {
	const entry = `{"request": {"method": %q, "url": %q, "postData": {"text": %s}}, ` +
		`"response": {"status": %d, "content": {"size": %d, "encoding": "base64", "text": %q}}}`
	entries := each(calls, ",\n", func(_ int, c Call) string {
		body := base64.StdEncoding.EncodeToString([]byte(c.Body))
		return fmt.Sprintf(entry, c.Method, "https://api.test"+c.URL, Quote(c.Request), c.Status, len(c.Body), body)
	})
	return `{"log": {"version": "1.2", "entries": [` + entries + "]}}"
}

// Cassette writes go-vcr's format 2.
func Cassette(calls ...Call) string {
	const interaction = `    - id: %d
      request:
        url: https://api.test%s
        method: %s
        body: %s
      response:
        body: %s
        code: %d
        duration: 1ms
`
	return "---\nversion: 2\ninteractions:\n" + each(calls, "", func(i int, c Call) string {
		return fmt.Sprintf(interaction, i, c.URL, c.Method, Quote(c.Request), Quote(c.Body), c.Status)
	})
}

// OldCassette writes go-vcr's format 1, with its bodies gzipped as they were on the wire.
func OldCassette(calls ...Call) string {
	const interaction = `- request:
    url: https://api.test%s
    method: %s
  response:
    body: !!binary %s
    code: %d
    duration: ""
`
	return "---\nversion: 1\ninteractions:\n" + each(calls, "", func(_ int, c Call) string {
		body := base64.StdEncoding.EncodeToString([]byte(Gzip(c.Body)))
		return fmt.Sprintf(interaction, c.URL, c.Method, body, c.Status)
	})
}

// JSONLog writes what Terraform logs with TF_LOG=JSON.
func JSONLog(calls ...Call) string {
	const exchange = `{"@level":"debug","@message":"Sending HTTP Request",` +
		`"tf_http_req_method":%q,"tf_http_req_uri":%q,"tf_http_trans_id":"t%d"}` + "\n" +
		`{"@level":"debug","@message":"Received HTTP Response",` +
		`"tf_http_res_body":%s,"tf_http_res_status_code":%d,"tf_http_trans_id":"t%[3]d"}` + "\n"
	const start = `{"@level":"info","@message":"Terraform version: 1.11.4"}` + "\n"
	return start + each(calls, "", func(i int, c Call) string {
		return fmt.Sprintf(exchange, c.Method, c.URL, i, Quote(c.Body), c.Status)
	})
}

// LogPrefix starts a provider's line in a text log.
const LogPrefix = "2026-01-05T10:00:00.000Z [DEBUG] provider.terraform-provider-acme: "

// TextLog writes what Terraform logs with TF_LOG=DEBUG. Every other body takes several lines.
func TextLog(calls ...Call) string {
	const exchange = "%sSending HTTP Request: tf_http_req_uri=%q tf_http_req_method=%s tf_http_trans_id=t%d\n" +
		"%[1]sReceived HTTP Response: tf_http_trans_id=t%[4]d%stf_http_res_status_code=%d\n"
	const start = "2026-01-05T10:00:00.000Z [INFO]  Terraform version: 1.11.4\n"
	return start + each(calls, "", func(i int, c Call) string {
		body := ` tf_http_res_body="` + strings.ReplaceAll(c.Body, `"`, `\"`) + `" `
		if i%2 == 1 {
			body = "\n  tf_http_res_body=\n  | " + strings.ReplaceAll(c.Body, ",", ",\n  | ") + "\n   "
		}
		return fmt.Sprintf(exchange, LogPrefix, c.URL, c.Method, i, body, c.Status)
	})
}

// Dump writes one REQUEST or RESPONSE, as the plugin SDK's older transport logs it.
func Dump(kind, message string) string {
	const entry = "%sAcme API Details:\n---[ %s ]--------------------------------------\n%s\n" +
		"%s: timestamp=2026-01-05T10:00:00.000Z\n"
	return fmt.Sprintf(entry, LogPrefix, kind, message, strings.Repeat("-", 53))
}

// DumpLog writes a log of dumps.
func DumpLog(calls ...Call) string {
	return each(calls, "", func(_ int, c Call) string {
		response := fmt.Sprintf("HTTP/1.1 %d OK\nTransfer-Encoding: chunked\n\n1f\n%s\n0\n", c.Status, c.Body)
		return Dump("REQUEST", c.Method+" "+c.URL+" HTTP/1.1\nHost: api.test\n") + Dump("RESPONSE", response)
	})
}

// JSONLines writes only the bodies.
func JSONLines(calls ...Call) string {
	return each(calls, "\n", func(_ int, c Call) string { return c.Body }) + "\n"
}

// Gzip compresses text.
func Gzip(text string) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write([]byte(text)) // into memory
	_ = zipper.Close()
	return out.String()
}

// CRLF gives text the line ends of Windows.
func CRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(CRLF(text)) // it has every character
		return encoded
	}
}

// Savings are the ways that people really save a file.
var Savings = map[string]func(string) string{
	"clean":       func(text string) string { return text },
	"bom":         func(text string) string { return "\uFEFF" + text },
	"crlf":        CRLF,
	"utf-16le":    utf16(unicode.LittleEndian),
	"utf-16be":    utf16(unicode.BigEndian),
	"blank lines": func(text string) string { return "\n\n" + text + "\n\n" },
	"gzip":        Gzip,
}
