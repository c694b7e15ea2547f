package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// call is one exchange, to be written in any recording format.
type call struct {
	method, url string
	status      int
	body        string
	request     string
}

func get(url, body string) call { return call{method: "GET", url: url, status: 200, body: body} }

func quote(text string) string { return string(must(json.Marshal(text))) }

func render(start, separator, end string, calls []call, each func(int, call) string) string {
	parts := make([]string, len(calls))
	for i, c := range calls {
		parts[i] = each(i, c)
	}
	return start + strings.Join(parts, separator) + end
}

func har(calls ...call) string {
	return render(`{"log": {"version": "1.2", "entries": [`, ",\n", "]}}", calls, func(_ int, c call) string {
		return fmt.Sprintf(`{"request": {"method": %q, "url": %q, "postData": {"text": %s}}, "response": {"status": %d, "content": {"size": %d, "encoding": "base64", "text": %q}}}`,
			c.method, "https://api.test"+c.url, quote(c.request), c.status, len(c.body), base64.StdEncoding.EncodeToString([]byte(c.body)))
	})
}

func cassette(calls ...call) string {
	return render("---\nversion: 2\ninteractions:\n", "", "", calls, func(i int, c call) string {
		return fmt.Sprintf("    - id: %d\n      request:\n        url: https://api.test%s\n        method: %s\n        body: %s\n      response:\n        body: %s\n        code: %d\n        duration: 1ms\n",
			i, c.url, c.method, quote(c.request), quote(c.body), c.status)
	})
}

// oldCassette is format 1, with its bodies gzipped as they were on the wire.
func oldCassette(calls ...call) string {
	return render("---\nversion: 1\ninteractions:\n", "", "", calls, func(_ int, c call) string {
		return fmt.Sprintf("- request:\n    url: https://api.test%s\n    method: %s\n  response:\n    body: !!binary %s\n    code: %d\n    duration: \"\"\n",
			c.url, c.method, base64.StdEncoding.EncodeToString([]byte(gzipped(c.body))), c.status)
	})
}

func jsonLog(calls ...call) string {
	return render(`{"@level":"info","@message":"Terraform version: 1.11.4"}`+"\n", "", "", calls, func(i int, c call) string {
		return fmt.Sprintf(`{"@level":"debug","@message":"Sending HTTP Request","tf_http_req_method":%q,"tf_http_req_uri":%q,"tf_http_trans_id":"t%d"}`+"\n"+
			`{"@level":"debug","@message":"Received HTTP Response","tf_http_res_body":%s,"tf_http_res_status_code":%d,"tf_http_trans_id":"t%[3]d"}`+"\n",
			c.method, c.url, i, quote(c.body), c.status)
	})
}

const logPrefix = "2026-01-05T10:00:00.000Z [DEBUG] provider.terraform-provider-acme: "

func textLog(calls ...call) string {
	return render("2026-01-05T10:00:00.000Z [INFO]  Terraform version: 1.11.4\n", "", "", calls, func(i int, c call) string {
		body := ` tf_http_res_body="` + strings.ReplaceAll(c.body, `"`, `\"`) + `" `
		if i%2 == 1 {
			body = "\n  tf_http_res_body=\n  | " + strings.ReplaceAll(c.body, ",", ",\n  | ") + "\n   "
		}
		return fmt.Sprintf("%sSending HTTP Request: tf_http_req_uri=%q tf_http_req_method=%s tf_http_trans_id=t%d\n%[1]sReceived HTTP Response: tf_http_trans_id=t%[4]d%stf_http_res_status_code=%d\n",
			logPrefix, c.url, c.method, i, body, c.status)
	})
}

func dump(kind, message string) string {
	return fmt.Sprintf("%sAcme API Details:\n---[ %s ]--------------------------------------\n%s\n%s: timestamp=2026-01-05T10:00:00.000Z\n", logPrefix, kind, message, strings.Repeat("-", 53))
}

func dumpLog(calls ...call) string {
	return render("", "", "", calls, func(_ int, c call) string {
		return dump("REQUEST", c.method+" "+c.url+" HTTP/1.1\nHost: api.test\n") +
			dump("RESPONSE", fmt.Sprintf("HTTP/1.1 %d OK\nTransfer-Encoding: chunked\n\n1f\n%s\n0\n", c.status, c.body))
	})
}

func jsonLines(calls ...call) string {
	return render("", "\n", "\n", calls, func(_ int, c call) string { return c.body })
}

func gzipped(text string) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write([]byte(text))
	_ = zipper.Close()
	return out.String()
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text)))
	}
}

// savings are the ways that people really save a file.
var savings = map[string]func(string) string{
	"clean":       func(text string) string { return text },
	"bom":         func(text string) string { return "\uFEFF" + text },
	"crlf":        crlf,
	"utf-16le":    utf16(unicode.LittleEndian),
	"utf-16be":    utf16(unicode.BigEndian),
	"blank lines": func(text string) string { return "\n\n" + text + "\n\n" },
	"gzip":        gzipped,
}

var recordingFormats = map[string]func(...call) string{
	"har": har, "cassette": cassette, "old cassette": oldCassette,
	"json log": jsonLog, "text log": textLog, "dump log": dumpLog, "json lines": jsonLines,
}

func TestEveryRecordingFormatHoweverSaved(t *testing.T) {
	for name, format := range recordingFormats {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("old", format(get("/vms/1?a=b", `{"disk":{"gb":1},"note":"a \"b\" \\ c"}`)))
			changed := format(get("/vms/2", `{"disk":{"gb":1},"note":"x=y"}`), get("/vms/3", `{"disk":null,"note":"é"}`))
			for saving, save := range savings {
				file := "odd [1] (" + saving + ")/NEW.JSON"
				w.write(file, save(changed))
				r := w.report(1, "diff", "old", file)
				equal(t, r.harmful(), []string{"became-null $.disk"})
				contains(t, r.Findings[0].Message, "1 of 2 responses")
			}
		})
	}
}

func TestUnreadableFilesAreNamedWithTheirCause(t *testing.T) {
	whole := get("/vms/1", `{"id":1}`)
	for name, tc := range map[string]struct{ content, cause string }{
		"empty":        {"", "bad.json: it is empty"},
		"binary":       {"\x89PNG\r\n\x1a\n\x00\x00", "bad.json: this is binary"},
		"xml":          {"<vms/>", "bad.json: this text is in no format"},
		"cut json":     {"{\"id\":1}\n{\"id\":[1", "bad.json:2: the JSON is cut short"},
		"bad json":     {"{\"id\":1}\n\n{\"id\":canary}\n{\"id\":1}\n", "bad.json:3: this is not valid JSON"},
		"cut gzip":     {gzipped(jsonLines(whole))[:25], "cut short"},
		"cut har":      {har(whole)[:90], "bad.json:1: the JSON is cut short"},
		"cut cassette": {cassette(whole)[:100], "interaction 1 lacks"},
		"bad cassette": {"version: 2\ninteractions:\n- response: {code: canary}\n", "bad.json:3: this is not valid YAML"},
		"new cassette": {"version: 3\ninteractions: []\n", "upgrade drift"},
		"cut log":      {dumpLog(whole)[:400], "cut short"},
		"silent log":   {jsonLog(), "holds no HTTP response"},
		"too deep":     {strings.Repeat("[", 1001) + strings.Repeat("]", 1001), "limit of 1000 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("good.json", `{"id":1}`)
			w.write("bad.json", tc.content)
			w.drift(2, "diff", "good.json", "bad.json").says("bad.json", tc.cause).hides("canary")
		})
	}
}

func TestOpaqueBodiesAreListedAndNeverPass(t *testing.T) {
	w := newWorkspace(t)
	csv := get("/zones", "id,name")
	w.write("mixed.har", har(csv, get("/vms", `[]`)))
	w.drift(0, "diff", "mixed.har", "mixed.har").says("not inspected (text): GET /zones 200")
	w.write("csv.har", har(csv))
	w.drift(2, "diff", "csv.har", "csv.har").says("no response was JSON")
}

func TestInterleavedDumpsAreNotGuessedAt(t *testing.T) {
	w := newWorkspace(t)
	vm := get("/vms/1", `{"id":1}`)
	w.write("old.log", dumpLog(vm))
	w.write("new.log", dump("REQUEST", "GET /vms/1 HTTP/1.1\n")+dump("REQUEST", "GET /disks/1 HTTP/1.1\n")+
		dump("RESPONSE", "HTTP/1.1 200 OK\n\n{\"gb\":1}")+dump("RESPONSE", "HTTP/1.1 200 OK\n\n{\"id\":1}")+dumpLog(vm))
	w.drift(0, "diff", "old.log", "new.log").says("does not pair with a request")
}

func TestFoldersGlobsAndStandardInput(t *testing.T) {
	w := newWorkspace(t)
	for side, owner := range map[string]string{"old": `,"owner":"x"`, "new": ""} {
		w.write(side+" [v1]/api/users.json", `{"login":"a","admin":true}`)
		w.write(side+" [v1]/api/order-"+map[string]string{"old": "1", "new": "2"}[side]+".json", `{"total":1,"paid":true`+owner+`}`)
		w.write(side+" [v1]/README.md", "# Recordings")
	}
	want := []string{"field-removed $.owner"}
	equal(t, w.report(1, "diff", "old [v1]", "new [v1]").harmful(), want)
	equal(t, w.report(1, "diff", "old [v1]/**/*.json", "new [v1]/**/*.json").harmful(), want)
	w.drift(1, "diff", "old [v1]", "new [v1]").says("not inspected", "README.md")

	w.stdin = `{"total":1,"paid":true}`
	equal(t, w.report(1, "diff", "old [v1]/api/order-1.json", "-").harmful(), want)
	w.drift(2, "diff", "old [v1]", "new [v1]/*.har").says("no file matches")

	w.write("new [v1]/api/cut.json", `{"a":`)
	w.drift(1, "diff", "old [v1]", "new [v1]").says("cut.json", "Incomplete", "$.owner")
	w.drift(2, "diff", "old [v1]", "new [v1]", "--fail-on", "never")
}

func TestCommandProbe(t *testing.T) {
	w := newWorkspace(t)
	w.write("out.json", `{"id":1}`)
	w.configure(`probes:
  - {name: good, command: [cat, out.json]}
  - {name: fails, command: [sh, -c, 'echo "{}"; echo stderr-canary >&2; exit 3']}
  - {name: hangs, command: [sh, -c, 'sleep 600 & sleep 600'], timeout: 200ms}
  - {name: text, command: [echo, stdout-canary]}
  - {name: absent, command: no-such-program --flag}
`)
	w.drift(2, "record").says("snapshots/good.json", "exit status 3", "timed out after 200ms", "no format", "cannot start no-such-program").hides("canary")
	equal(t, len(w.files("snapshots")), 1)
	w.write("out.json", `{"id":"1"}`)
	equal(t, w.report(1, "check", "good").harmful(), []string{"type-changed $.id"})
}
