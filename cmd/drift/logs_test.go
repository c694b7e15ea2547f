package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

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
				fmt.Fprintf(&log, `{"@level":"debug","@message":%s,"@module":"provider.acme"}`+"\n"+`{"@level":"trace","@message":"walking"}`+"\n", quote(string(piece)))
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
		return dump("REQUEST", request) + dump("RESPONSE", "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n8000\n"+text+"\n0\n")
	}
	long := func(body string) string { return strings.Replace(body, `"a"`, `"`+strings.Repeat("é", 70_000)+`"`, 1) }
	structured := func(body string) string { return jsonLog(get("/vms/1", long(body))) }
	const titled = "%[1]sAzureRM Request: \n" + request + "%[2]s\n%[1]sAzureRM Request: \nGET /disks HTTP/1.1\n%[2]s\n" +
		"%[1]sAzureRM Response for https://api.test/vms/1?page=2: \n" + response + "%[3]s\n%[2]s\n"

	for name, log := range map[string]func(body string) string{
		"line by line":         func(body string) string { return passedOn(dashed(long(body)), false) },
		"line by line in JSON": func(body string) string { return passedOn(dashed(long(body)), true) },
		"long entry":           func(body string) string { return passedOn(structured(body), false) },
		"long entry in JSON":   func(body string) string { return passedOn(structured(body), true) },
		"trailing spaces":      func(body string) string { return strings.ReplaceAll(passedOn(dashed(body), false), "\n", "  \n") },
		"coloured": func(body string) string {
			return "\x1b[32m" + strings.ReplaceAll(dumpLog(get("/vms/1", body)), "\n", "\x1b[0m\n\x1b[1;32m")
		},
		"no-break spaces": func(body string) string {
			return logPrefix + "starting\n" + strings.ReplaceAll(passedOn(dashed(body), false), " ", "\u00a0")
		},
		"lost response": func(body string) string {
			return dump("REQUEST", "GET /slow HTTP/1.1\n") + dumpLog(get("/vms/1", body))
		},
		"chunked numbers": func(body string) string { return chunked(strings.Replace(body, "[1,2]", "[\n1,\n2\n]", 1)) },
		"several chunks":  func(body string) string { return chunked(strings.Replace(body, "disk", "di\n1f\nsk", 1)) },
		"escaped tabs": func(body string) string {
			return textLog(get("/vms/1", strings.Replace(body, `"disk"`, `\t"disk"\r`, 1)))
		},
		"aws": func(body string) string {
			return logPrefix + "HTTP Request Sent: http.method=GET http.url=https://api.test/vms/1 rpc.method=GetVM tf_req_id=1\n" +
				logPrefix + "HTTP Request Sent: http.method=GET http.url=https://api.test/disks rpc.method=ListDisks tf_req_id=1\n" +
				logPrefix + "HTTP Response Received: rpc.method=GetVM\n  http.response.body=\n  | " + body + "\n   http.status_code=200 tf_req_id=1\n"
		},
		"azure": func(body string) string {
			return fmt.Sprintf(titled, logPrefix, `: timestamp="2026-01-05T10:00:00Z"`, body)
		},
		"azure line by line": func(body string) string {
			return passedOn(fmt.Sprintf(titled, "2026/01/05 10:00:00 [DEBUG] ", "", body), true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("old.har", har(get("/vms/1", `{"note":"a","ports":[1,2],"disk":{"gb":1}}`)))
			w.write("new.log", log(`{"note":"a","ports":[1,2],"disk":null}`))
			equal(t, w.report(1, "diff", "old.har", "new.log").harmful(), []string{"became-null $.disk"})
		})
	}
}

func TestWhatALogLeavesOutIsSaid(t *testing.T) {
	w := newWorkspace(t)
	ping := get("/ping", `{"ok":true}`)
	w.write("old.log", jsonLog(ping, get("/vms", `{"id":1}`)))
	w.write("lost.log", dump("REQUEST", "GET /vms HTTP/1.1\n")+dumpLog(ping))
	w.drift(2, "diff", "old.log", "lost.log").says("lost.log: calls whose response is not in the log")
	w.write("truncated.log", jsonLog(ping, get("/vms", `{"id[truncated...]`)))
	w.drift(2, "diff", "old.log", "truncated.log").says("not inspected (unrecorded): GET /vms 200")
}

func TestCorpusLogsOfRealProviders(t *testing.T) {
	w := newWorkspace(t)
	for provider, path := range map[string]string{"github-5.45.0": "$.company", "kubernetes-3.1.0": "$.metadata.uid"} {
		for _, form := range []string{"debug", "json"} {
			r := w.report(1, "diff", corpus(t, "tflog", provider+".old.debug.log.gz"), corpus(t, "tflog", provider+".new."+form+".log.gz"))
			equal(t, r.harmful(), []string{"became-null " + path})
			equal(t, r.Notices, nil)
		}
	}
}
