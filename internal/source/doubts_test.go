package source_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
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
	imageReader = `package reader

import "example.test/p/client"

func Read() string { s, _ := client.Get("1"); return s.Image.Name }
`
	oneServer = `{"id":"a","size":1,"image":{"name":"i"}}`
)

var (
	withImage    = recording("/v1/servers/1", oneServer)
	withoutImage = recording("/v1/servers/1", `{"id":"a","size":1,"image":null}`)
)

func clientProvider(t *testing.T, more moduletest.Files) string {
	t.Helper()
	dir := moduletest.Write(t, moduletest.Files{"client/client.go": clientPackage})
	more.WriteTo(t, dir)
	return dir
}

func TestAReaderThatIsNotLoadedIsADoubt(t *testing.T) {
	t.Parallel()
	type files = moduletest.Files
	for name, tc := range map[string]struct {
		files  files
		folder string
		want   finding.Impact
	}{
		"no reader":          {want: finding.Unread},
		"loaded":             {files: files{"reader/read.go": imageReader}, want: finding.Panic},
		"outside the folder": {files: files{"reader/read.go": imageReader}, folder: "client", want: finding.Unknown},
		"under a build tag": {
			files: files{"reader/read.go": "//go:build enterprise\n\n" + imageReader},
			want:  finding.Unknown,
		},
		"in a nested module": {
			files: files{"reader/read.go": imageReader, "reader/go.mod": "module example.test/reader\n\ngo 1.24\n"},
			want:  finding.Unknown,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := judged(t, filepath.Join(clientProvider(t, tc.files), tc.folder), withImage, withoutImage)[0]
			equal(t, f.Impact, tc.want)
			if tc.want == finding.Unknown {
				says(t, f.Doubt, "it may be read in ", "reader/read.go, which was not loaded")
			}
		})
	}
}

func TestADoubtGivesNoDecodeError(t *testing.T) {
	t.Parallel()
	changed := func(path, body string) *finding.Finding {
		return compare(t, recording(path, oneServer), recording(path, body))[0]
	}
	const retyped = `{"id":"a","size":"big","image":{"name":"i"}}`
	perhapsStrict := changed("/v1/servers/1", `{"id":"a","size":1,"image":{"name":"i"},"more":1}`)
	certain := changed("/v1/servers/1", retyped)
	perhapsOtherCall := changed("/v1/servers/1/backup", retyped)
	check(t, judge(t, checkout(clientProvider(t, nil)), []*finding.Finding{perhapsStrict, certain, perhapsOtherCall}))
	equal(t, perhapsStrict.Impact, finding.Unread)
	equal(t, certain.Impact, finding.DecodeError)
	equal(t, perhapsOtherCall.Impact, finding.Unknown)
}

func TestSourceThatCannotBeReadLeavesFindingsUnknown(t *testing.T) {
	t.Parallel()
	hurried := checkout(clientProvider(t, nil))
	hurried.Timeout = time.Millisecond
	broken := clientProvider(t, moduletest.Files{"client/bad.go": "package client\n\nfunc bad() { typo() }\n"})
	for want, s := range map[string]source.Source{
		"did not finish in 1ms; raise source_timeout": hurried,
		"no such folder":                    checkout(filepath.Join(t.TempDir(), "missing")),
		"does not compile: client/bad.go:3": checkout(broken),
	} {
		findings := compare(t, withImage, withoutImage)
		says(t, judge(t, s, findings), want)
		equal(t, verdicts(findings), []string{"breaking became-null $.image unknown"})
	}
}

func TestALargeProviderIsLoadedFromTheFinding(t *testing.T) {
	t.Parallel()
	dir := clientProvider(t, moduletest.Files{
		"reader/read.go": imageReader,
		// Loading this would be an error, since it does not compile.
		"other/other.go": "package other\n\nfunc Other() {\n" + strings.Repeat("\tundefined()\n", 260_000) + "}\n",
	})
	equal(t, firstSite(judged(t, dir, withImage, withoutImage)[0]), "reader/read.go:5")
}

func TestATypeCanBeNamedForAContract(t *testing.T) {
	t.Parallel()
	s := checkout(tiny(t))
	impact := func(overrides ...bind.Override) (finding.Impact, error) {
		s.Overrides = overrides
		findings := compare(t, recording("/gateway", `{"image":{"id":"1"}}`), recording("/gateway", `{"image":null}`))
		err := judge(t, s, findings)
		return findings[0].Impact, err
	}
	unnamed, err := impact()
	check(t, err)
	equal(t, unnamed, finding.Unknown)

	named, err := impact(bind.Override{Contract: ignore.NewPattern("/gateway"), Type: "main.VM"})
	check(t, err)
	equal(t, named, finding.Panic)

	_, err = impact(bind.Override{Contract: ignore.NewPattern("/gateway"), Type: "main.Machine"})
	says(t, err, "no response is decoded into main.Machine")
}

func TestAFileIsBoundByItsKeysAlone(t *testing.T) {
	t.Parallel()
	before, after := formattest.Sides(`{"name":"a","image":«{"id":"1"}¦null»,"zone":{"id":"1"}}`)
	f := judged(t, tiny(t), before, after)[0]
	equal(t, firstSite(f), fmt.Sprint("main.go:", moduletest.LineWith(tinyProvider, "vm.Image.ID")))
}
