package tflog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

const logPrefix = "2026-01-05T10:00:00.000Z [DEBUG] provider.terraform-provider-acme: "

// jsonLog, textLog and dumpLog each log GET /vms/1 with the body of its answer.
func jsonLog(body string) string {
	return `{"@level":"debug","@message":"Sending HTTP Request","tf_http_req_method":"GET","tf_http_req_uri":"/vms/1","tf_http_trans_id":"t"}
{"@level":"debug","@message":"Received HTTP Response","tf_http_res_body":` + formattest.Quote(body) + `,"tf_http_res_status_code":200,"tf_http_trans_id":"t"}
`
}

func textLog(body string) string {
	return logPrefix + `Sending HTTP Request: tf_http_req_uri="/vms/1" tf_http_req_method=GET tf_http_trans_id=t
` + logPrefix + `Received HTTP Response: tf_http_trans_id=t tf_http_res_body="` + strings.ReplaceAll(body, `"`, `\"`) + `" tf_http_res_status_code=200
`
}

func dumpLog(body string) string {
	return dump("REQUEST", "GET /vms/1 HTTP/1.1\nHost: api.test\n") +
		dump("RESPONSE", "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n1f\n"+body+"\n0\n")
}

func dump(kind, message string) string {
	dashes := strings.Repeat("-", 40)
	return fmt.Sprintf("%sAcme API Details:\n---[ %s ]%s\n%s\n%[3]s: timestamp=2026-01-05T10:00:00.000Z\n",
		logPrefix, kind, dashes, message)
}

// passedOn logs each line by itself, as the CLI does with a provider's plain output, and with its own entries between.
func passedOn(text string, asJSON bool) string {
	var log strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		pieces := slices.Collect(slices.Chunk([]byte(line), 64<<10))
		if len(line)%(64<<10) == 0 {
			pieces = append(pieces, nil)
		}
		for _, piece := range pieces {
			switch {
			case asJSON:
				fmt.Fprintf(&log, `{"@level":"debug","@message":%s,"@module":"provider.acme"}`+"\n"+`{"@level":"trace","@message":"walking"}`+"\n", formattest.Quote(string(piece)))
			case len(piece) == 0:
				log.WriteString(strings.TrimSuffix(logPrefix, ": ") + "\n")
			default:
				log.WriteString(logPrefix + string(piece) + "\n2026-01-05T10:00:00.000Z [TRACE] walking\n")
			}
		}
	}
	return log.String()
}

func TestLogsOfEveryForm(t *testing.T) {
	const request = "GET /vms/1?page=2 HTTP/1.1\nHost: api.test\n"
	const response = "HTTP/1.1 200 OK\nContent-Type: application/json\n\n"
	dashed := func(body string) string {
		return strings.ReplaceAll(dump("REQUEST", request)+dump("RESPONSE", response+body), logPrefix, "")
	}
	chunked := func(text string) string {
		return dump("REQUEST", request) +
			dump("RESPONSE", "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n8000\n"+text+"\n0\n")
	}
	long := func(body string) string { return strings.Replace(body, `"a"`, `"`+strings.Repeat("é", 70_000)+`"`, 1) }
	structured := func(body string) string { return jsonLog(long(body)) }
	const titled = "%[1]sAzureRM Request: \n" + request + "%[2]s\n" +
		"%[1]sAzureRM Request: \nGET /disks HTTP/1.1\n%[2]s\n" +
		"%[1]sAzureRM Response for https://api.test/vms/1?page=2: \n" + response + "%[3]s\n%[2]s\n"

	for name, log := range map[string]func(body string) string{
		"line by line":         func(body string) string { return passedOn(dashed(long(body)), false) },
		"line by line in JSON": func(body string) string { return passedOn(dashed(long(body)), true) },
		"long entry":           func(body string) string { return passedOn(structured(body), false) },
		"long entry in JSON":   func(body string) string { return passedOn(structured(body), true) },
		"trailing spaces": func(body string) string {
			return strings.ReplaceAll(passedOn(dashed(body), false), "\n", "  \n")
		},
		"coloured": func(body string) string {
			return "\x1b[32m" + strings.ReplaceAll(dumpLog(body), "\n", "\x1b[0m\n\x1b[1;32m")
		},
		"no-break spaces": func(body string) string {
			return logPrefix + "starting\n" + strings.ReplaceAll(passedOn(dashed(body), false), " ", "\u00a0")
		},
		"lost response": func(body string) string {
			return dump("REQUEST", "GET /slow HTTP/1.1\n") + dumpLog(body)
		},
		"chunked numbers": func(body string) string { return chunked(strings.Replace(body, "[1,2]", "[\n1,\n2\n]", 1)) },
		"several chunks":  func(body string) string { return chunked(strings.Replace(body, "disk", "di\n1f\nsk", 1)) },
		"escaped tabs": func(body string) string {
			return textLog(strings.Replace(body, `"disk"`, `\t"disk"\r`, 1))
		},
		"aws": func(body string) string {
			return logPrefix + "HTTP Request Sent: http.method=GET http.url=https://api.test/vms/1 " +
				"rpc.method=GetVM tf_req_id=1\n" +
				logPrefix + "HTTP Request Sent: http.method=GET http.url=https://api.test/disks " +
				"rpc.method=ListDisks tf_req_id=1\n" +
				logPrefix + "HTTP Response Received: rpc.method=GetVM\n  http.response.body=\n  | " + body +
				"\n   http.status_code=200 tf_req_id=1\n"
		},
		"azure": func(body string) string {
			return fmt.Sprintf(titled, logPrefix, `: timestamp="2026-01-05T10:00:00Z"`, body)
		},
		"azure line by line": func(body string) string {
			return passedOn(fmt.Sprintf(titled, "2026/01/05 10:00:00 [DEBUG] ", "", body), true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := formattest.HAR(formattest.Get{Path: "/vms/1", Body: `{"note":"a","ports":[1,2],"disk":{"gb":1}}`})
			after := log(`{"note":"a","ports":[1,2],"disk":null}`)
			if got := formattest.Harmful(formattest.Findings(t, before, after)); got != "became-null $.disk" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestOverlappingCallsAreNotGuessedAt(t *testing.T) {
	answer := dump("RESPONSE", "HTTP/1.1 200 OK\n\n{}")
	set := formattest.Read(t,
		dump("REQUEST", "GET /vms HTTP/1.1\n")+dump("REQUEST", "GET /disks HTTP/1.1\n")+answer+answer)
	if got := set.Sorted(); len(got) != 1 || got[0].ID.IsEndpoint() || !set.LacksAnswers {
		t.Errorf("got %d contracts, the first of them %s", len(got), got[0].ID)
	}
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		logPrefix + "starting canary": "holds no HTTP response",

		logPrefix + "a\n---[ REQUEST ]---\nGET /canary HTTP/1.1": "cut short",

		logPrefix + `Sending HTTP Request: tf_http_req_uri="/canary`: "never ends",

		strings.ReplaceAll(textLog("{}"), "\n", "\r"): "carriage return alone",
	})
}

func TestAHeaderThatCameSeveralTimesIsRead(t *testing.T) {
	const warning = `"299 - \"v1 Endpoints is deprecated in v1.33+\""`
	const list = `["299 - \"a=b\"", ` + warning + `]`
	for name, log := range map[string]string{
		"JSON":       strings.Replace(jsonLog("{}"), `"tf_http_res_body"`, `"Warning":`+list+`,"tf_http_res_body"`, 1),
		"text":       strings.Replace(textLog("{}"), "tf_http_res_body", "Warning="+list+" tf_http_res_body", 1),
		"text, once": strings.Replace(textLog("{}"), "tf_http_res_body", "Warning="+warning+" tf_http_res_body", 1),
	} {
		if got := string(formattest.Snapshot(t, log)); !strings.Contains(got, `"api": "v1 Endpoints"`) {
			t.Errorf("%s gives %s", name, got)
		}
	}
}
