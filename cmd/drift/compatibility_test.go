package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// Each archive holds files as a release wrote them, and is never edited.
func TestStoredFilesOfEveryFormatStillOpen(t *testing.T) {
	for _, name := range glob(filepath.Join("testdata", "stored", "*.txtar")) {
		w := serialWorkspace(t)
		slack := w.serveSlack()
		for _, file := range must(txtar.ParseFile(name)).Files {
			w.write(file.Name, string(file.Data))
		}
		// The memory knows this finding and the failing probe, so neither is news.
		r := w.report(1, "check", "--notify")
		equal(t, r.of("breaking"), []string{"became-null $.image"})
		equal(t, len(r.Errors), 1)
		equal(t, r.Notices, nil)
		slack.got(w)
		w.drift(0, "check", "provider", "spec", "crd", "state", "--fail-on", "info")
	}
}

var codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")

// TestTheREADMEsExamples runs each block against stand-ins for what it names.
func TestTheREADMEsExamples(t *testing.T) {
	w := newWorkspace(t)
	w.serveSlack()
	w.tinyProvider(".")
	w.write("old/testdata/vm.yaml", cassette(get("/vms/1", `{"name":"a","image":{"id":"1"},"zone":{},"disks":[{"size":1}]}`)))
	w.write("new/testdata/vm.yaml", cassette(get("/vms/1", `{"name":"b","image":{"id":"2"},"zone":{},"disks":[{"size":1}]}`)))
	w.write("terraform.tfstate", rawState([2]string{"acme_sound.a", `{}`}))
	w.setenv("API_URL", w.serveBody(`{"servers":[{"id":1}]}`).url)
	w.setenv("API_TOKEN", "t")
	standIns := strings.NewReplacer("go run ./cmd/drift", "drift", "hashicorp/aws@5.100.0", w.provider("acme_v1.0.0"),
		"hashicorp/aws@6.46.0", w.provider("acme_v2.0.0"))
	ran := 0
	for _, block := range codeBlock.FindAllStringSubmatch(string(must(os.ReadFile(repository("README.md")))), -1) {
		switch block[1] {
		case "":
			w.drift(0, "demo").says(block[2])
		case "yaml":
			w.write("drift.yaml", block[2])
		case "sh":
			place := w
			if strings.Contains(block[2], "drift init") {
				place = serialWorkspace(t)
				place.providerRepository()
			}
			for line := range strings.Lines(standIns.Replace(block[2])) {
				if command, _, _ := strings.Cut(line, "#"); strings.HasPrefix(command, "drift ") {
					place.drift(0, strings.Fields(command)[1:]...)
					ran++
				}
			}
		}
	}
	equal(t, ran, 9)
}
