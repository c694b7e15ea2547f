package format_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
)

// FuzzRead reaches every decoder, seeded with the command's own fixtures.
// Whatever it accepts must be stored, read back, and compare clean with itself.
func FuzzRead(f *testing.F) {
	names, _ := filepath.Glob("../../cmd/drift/testdata/[rs]*/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			f.Add(file.Data)
		}
	}
	f.Add([]byte(`<?xml version="1.0"?><r xmlns="x" a="1"><i>1</i><i><b/></i></r>`))
	f.Add([]byte("version: 2\ninteractions:\n- request: {method: GET, url: /repos/a/b}\n" +
		"  response: {code: 200, body: '[1]', headers: {Sunset: [x]}}\n"))
	f.Add([]byte(`{"name":"a","resources":{"a:b:C":{"properties":{"p":{"$ref":"#/types/a:b:T"}}}},"types":{"a:b:T":{"properties":{"t":{"oneOf":[{"$ref":"#/types/a:b:T"},{"type":"string"}]}}}}}`))
	f.Fuzz(checkRead)
}

// FuzzLog spends its time on the forms of Terraform's log.
func FuzzLog(f *testing.F) {
	const entry = "2026-01-05T10:00:00Z [DEBUG] provider.x: "
	f.Add([]byte(entry + "Sending HTTP Request: tf_http_req_method=GET tf_http_req_uri=/a tf_http_trans_id=1\n" +
		entry + "Received HTTP Response: tf_http_trans_id=1 tf_http_res_status_code=200\n" +
		"  tf_http_res_body=\n  | {\"a\": 1}\n"))
	f.Add([]byte("---[ REQUEST ]---\nGET /a HTTP/1.1\n\n--------------------\n" +
		"---[ RESPONSE ]---\nHTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2\n{}\n0\n--------------------\n"))
	f.Add([]byte(`{"@level":"debug","@message":"HTTP Response Received","http.method":"GET","http.url":"/a","http.status_code":200,"http.response.body":"<a b='1'/>"}`))
	f.Fuzz(checkRead)
}

func checkRead(t *testing.T, data []byte) {
	sets, err := format.Read(bytes.NewReader(data), schema.FileSort.Of("fuzz"), document.Options{})
	if err != nil || sets[0].Complete() != nil || len(sets[0].Contracts) == 0 {
		return
	}
	infer.Finish(sets[0], infer.Options{})
	stored, err := snapshot.Decode(snapshot.Encode(sets[0]))
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range diff.Group("p", diff.Compare(stored, sets[0]).Differences) {
		if found.Severity > finding.Info {
			t.Error(found.Message)
		}
	}
}
