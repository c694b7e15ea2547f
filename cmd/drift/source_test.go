package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/moduletest"

	"github.com/drift/drift/internal/support/collect"
)

func (w *workspace) goCommand(args ...string) {
	w.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = w.path("provider")
	w.execute(cmd).exits(0)
}

func sortedLines(lines []string) string {
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(collect.SortedUnion(lines), "; ")
}

const tinyProvider = moduletest.TinyProvider

func (w *workspace) tinyProvider(dir string, replacements ...string) {
	w.Helper()
	w.write(dir+"/go.mod", "module example.test/tiny\n\ngo 1.24\n")
	w.write(dir+"/main.go", strings.NewReplacer(replacements...).Replace(tinyProvider))
}

func TestCheckNamesTheLineThatPanics(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("p")
	w.configure("source: p\ntypes: [{contract: /gateway, type: main.VM}]\nprobes: [{name: vms, files: vms.har}]")
	w.write("vms.har", har(get("/gateway", `{"image":{"id":"1"}}`)))
	w.drift(0, "record")
	w.write("vms.har", har(get("/gateway", `{"image":null}`)))
	line := fmt.Sprint("panics at main.go:", lineWith(tinyProvider, "vm.Image.ID"))
	w.drift(1, "check", "--dry-run").says(line, "println(vm.Image.ID)", "guard: if vm.Image != nil", "│ • `"+line)
}

func TestSourceThatCannotBeReadStillGivesFindings(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"name":"a","image":{"id":"1"},"zone":{"id":"1"}}`)
	w.write("new.json", `{"name":"a","image":null,"zone":{"id":"1"}}`)
	w.tinyProvider("bad", "vm.Zone.ID", "vm.Typo")
	w.drift(0, "diff", "old.json", "old.json", "--source", "bad")
	r := w.report(1, "diff", "old.json", "new.json", "--source", "bad")
	equal(t, r.Findings[0].Impact, "unknown")
	contains(t, r.Errors[0].Message, "does not compile", "main.go:25")

	w.setenv("DRIFT_SOURCE_TIMEOUT", "1ms")
	w.drift(2, "scan", "bad").says("raise source_timeout")
	w.env = nil
	w.setenv("PATH", w.dir)
	w.drift(1, "diff", "old.json", "new.json", "--source", "bad").says("$.image became null", "Go toolchain")
}

func TestScanUsesTheRecordingsInACheckout(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("p")
	w.write("p/testdata/vm.yaml", cassette(get("/vms/1", `{"name":"a","image":null,"zone":{"id":"1"},"disks":[]}`)))
	w.drift(1, "scan", "p").hides("vm.Zone.ID").says(
		"main.VM.Image is trusted without a guard, but has been seen null",
		"1 other trusted field",
		"followed 1 of 1 entry point to the end, and 1 of the 1 response",
	)
}

func TestDiffOfCheckoutsReportsTheHazardsAdded(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("old")
	w.tinyProvider("new", "vm.Zone.ID", "vm.Backup.ID")
	equal(t, w.report(1, "diff", "old", "new").harmful(), []string{"unguarded-added $.Backup"})
}
