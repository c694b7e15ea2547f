package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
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

func TestATypingSlipShowsNoSecret(t *testing.T) {
	w := newWorkspace(t)
	for probe, message := range map[string]string{
		"command: [TOKEN=canary, ./export.sh]":                     "put `env` before it",
		"traffic: {command: [TOKEN=canary, tofu]}":                 "put `env` before it",
		"http: {url: 'http://127.0.0.1:1', auth: {bearer:canary}}": `"bearer" runs into its value`,
		"http: {url: 'http://127.0.0.1:1', auth: {bearer=canary}}": `unknown key "bearer="`,
	} {
		w.configure("probes: [{name: p, %s}]", probe)
		w.drift(2, "record").says(message).hides("canary")
	}
}

func TestGeneratedKeysAndSegmentsAreNotStored(t *testing.T) {
	w := newWorkspace(t)
	random := rand.New(rand.NewPCG(1, 2))
	const capitals, letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	generate := func(prefix, alphabet string, length int) string {
		for range length {
			prefix += string(alphabet[random.IntN(len(alphabet))])
		}
		return prefix
	}
	secrets := []string{"user:ada@example.test/admin"}
	for range 20 {
		secrets = append(secrets, generate("AKIA", capitals, 16), generate("glpat-", letters, 20), generate("cus_", letters, 18))
	}
	for i, secret := range secrets {
		w.write(fmt.Sprintf("tapes/%d.har", i), har(get("/v1/invite/"+url.PathEscape(secret)+"/accept", `{"a":1}`)))
		w.write(fmt.Sprintf("tapes/%d.json", i), fmt.Sprintf(`{"usage":{%q:{"calls":1}}}`, secret))
	}
	w.configure("probes: [{name: p, files: [tapes]}]")
	w.drift(0, "record")
	lacks(t, w.read("snapshots/p.json"), append(secrets, "ada")...)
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
