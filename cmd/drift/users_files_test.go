package main

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOutputLeavesTheUsersFilesWhatTheyAre(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.json", `{"a":1}`)
	w.configure("probes: [{name: p, files: [a.json]}]")
	w.write("snapshots/p.json2", "a backup")
	w.write("snapshots/.drift-1.tmp", "a leftover")
	for name := range w.files("snapshots") {
		w.check(os.Chtimes(w.path("snapshots/"+name), time.Time{}, time.Unix(1e9, 0)))
	}
	w.drift(0, "record")
	equal(t, slices.Sorted(maps.Keys(w.files("snapshots"))), []string{"p.json", "p.json2"})

	w.write("target.md", "")
	w.check(os.Symlink("target.md", w.path("link.md")))
	w.drift(0, "check", "-o", "link.md", "-o", "counts=-", "-o", "json="+os.DevNull).says("breaking=0")
	contains(t, w.read("target.md"), "0 breaking")
	equal(t, w.exists("-"), false)
	w.drift(2, "check", "-o", "snapshots/p.json").says("is a snapshot")
	w.drift(0, "check")
}

func TestASignalEndsAReadOfStandardInput(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.json", `{"a":1}`)
	cmd := w.command("diff", "a.json", "-")
	reader, writer, err := os.Pipe()
	w.check(err)
	defer writer.Close()
	cmd.Stdin = reader
	w.check(cmd.Start())
	// More than a pipe holds, so that drift is surely reading.
	must(writer.WriteString("[" + strings.Repeat(" ", 1<<20)))
	w.check(cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	equal(t, cmd.ProcessState.ExitCode(), 2)
}

func TestInitNamesALockFileWithoutProviders(t *testing.T) {
	w := newWorkspace(t)
	w.write(".terraform.lock.hcl", "# A comment that never ends.\rprovider \"a/b\" {\r  version = \"1.0.0\"\r}\r")
	w.drift(0, "init").says(".terraform.lock.hcl: no provider is found in it")
}
