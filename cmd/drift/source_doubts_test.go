package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	clientPackage = `package client

import ("encoding/json"; "net/http")

type Server struct { ID string; Size int; Image *struct{ Name string } }

var Strict bool

func Get(id string) (s *Server, err error) {
	response, _ := http.Get("http://127.0.0.1/v1/servers/" + id)
	decoder := json.NewDecoder(response.Body)
	if Strict { decoder.DisallowUnknownFields() }
	return s, decoder.Decode(&s)
}

func Size() int { s, _ := Get("1"); return s.Size }
`
	imageReader = "package reader\n\nimport \"example.test/p/client\"\n\nfunc Read() string { s, _ := client.Get(\"1\"); return s.Image.Name }\n"
	oneServer   = `{"id":"a","size":1,"image":{"name":"i"}}`
)

func (w *workspace) clientProvider(url, changed string) {
	w.write("p/go.mod", "module example.test/p\n\ngo 1.24\n")
	w.write("p/client/client.go", clientPackage)
	w.write("old.har", har(get(url, oneServer)))
	w.write("new.har", har(get(url, changed)))
}

func (w *workspace) judged(status int, source string) jsonReport {
	w.Helper()
	return w.report(status, "diff", "old.har", "new.har", "--source", source)
}

func TestAReaderThatIsNotLoadedIsADoubt(t *testing.T) {
	w := newWorkspace(t)
	w.clientProvider("/v1/servers/1", `{"id":"a","size":1,"image":null}`)
	equal(t, w.judged(0, "p").Findings[0].Impact, "unread")
	w.write("p/reader/read.go", imageReader)
	equal(t, w.judged(1, "p").Findings[0].Impact, "panic")
	equal(t, w.judged(1, "p/client").Findings[0].Impact, "unknown")
	w.write("p/reader/read.go", "//go:build enterprise\n\n"+imageReader)
	equal(t, w.judged(1, "p").Findings[0].Impact, "unknown")
	w.write("p/reader/read.go", imageReader)
	w.write("p/reader/go.mod", "module example.test/reader\n\ngo 1.24\n")
	w.drift(1, "diff", "old.har", "new.har", "--source", "p").says("it may be read in reader/read.go, which was not loaded")
}

func TestADoubtGivesNoDecodeError(t *testing.T) {
	w := newWorkspace(t)
	w.clientProvider("/v1/servers/1", `{"id":"a","size":1,"image":{"name":"i"},"more":1}`)
	equal(t, w.judged(0, "p").Findings[0].Impact, "unread")
	w.clientProvider("/v1/servers/1", `{"id":"a","size":"big","image":{"name":"i"}}`)
	equal(t, w.judged(1, "p").Findings[0].Impact, "decode-error")
	w.clientProvider("/v1/servers/1/backup", `{"id":"a","size":"big","image":{"name":"i"}}`)
	equal(t, w.judged(1, "p").Findings[0].Impact, "unknown")
}

func TestPastTheDeadlineFindingsAreUnknown(t *testing.T) {
	w := newWorkspace(t)
	w.clientProvider("/v1/servers/1", `{"id":"a","size":1,"image":null}`)
	w.setenv("DRIFT_SOURCE_TIMEOUT", "1ms")
	r := w.judged(1, "p")
	equal(t, r.verdicts(), []string{"breaking became-null $.image unknown"})
	contains(t, r.Errors[0].Message, "did not finish in 1ms; raise source_timeout")
	w.drift(2, "scan", "p").says("raise source_timeout")
}

func TestALargeProviderIsLoadedFromTheFinding(t *testing.T) {
	w := newWorkspace(t)
	w.clientProvider("/v1/servers/1", `{"id":"a","size":1,"image":null}`)
	w.write("p/reader/read.go", imageReader)
	// Loading this would be an error, since it does not compile.
	w.write("p/other/other.go", "package other\n\nfunc Other() {\n"+strings.Repeat("\tundefined()\n", 260_000)+"}\n")
	r := w.judged(1, "p")
	equal(t, r.Findings[0].site(), "reader/read.go:5")
	equal(t, len(r.Errors), 0)
}

func TestScanMergesFieldsOfOneLine(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("p", "println(vm.Image.ID)", "println(vm.Image.ID, vm.Backup.ID)")
	r := w.report(0, "scan", "p")
	equal(t, fmt.Sprint(r.Findings[0].Path, r.Findings[0].Also[0].Path), "$.Backup$.Image")
	equal(t, len(r.Findings), 3)
	contains(t, r.Notices[0], "followed 1 of 1 entry point to the end, and 1 of the 1 response")
}
