package main

import (
	"fmt"
	"strings"
	"testing"
)

// gateRepository has a provider and its cassette on trunk, and is on another branch.
func gateRepository(t *testing.T) *workspace {
	t.Helper()
	w := newWorkspace(t)
	w.tinyProvider("repo")
	w.recordTape(`"image":{"id":"1"},"zone":{"id":"1"},"size":1`)
	w.write("repo/drift.yaml", "probes: [{name: tapes, files: [tapes]}, {name: live, http: {url: '${API_URL}'}}]")
	w.drift(0, "record", "tapes", "-c", "repo/drift.yaml")
	w.commit()
	w.git("checkout", "-qb", "change")
	return w
}

func (w *workspace) recordTape(fields string) {
	w.write("repo/tapes/vm.yaml", cassette(get("/vms/1", `{"name":"a",`+fields+`}`)))
}

func (w *workspace) gate(status int, args ...string) outcome {
	w.Helper()
	return w.drift(status, append([]string{"gate", "trunk", "-c", "repo/drift.yaml"}, args...)...)
}

func TestTheGateJudgesCassettesAgainstTheBase(t *testing.T) {
	w := gateRepository(t)
	w.gate(0).says("no Go code and no file of a probe differs")
	w.recordTape(`"image":null,"zone":{"id":"1"},"size":1`)
	w.gate(1).says("$.image became null", fmt.Sprint("panics at main.go:", lineWith(tinyProvider, "vm.Image.ID")),
		":tapes/vm.yaml").hides("/tree/")

	// A snapshot's word does not stand against a crash.
	w.drift(0, "record", "tapes", "-c", "repo/drift.yaml")
	w.commit()
	w.gate(1).says("$.image became null")
	equal(t, w.git("status", "--porcelain"), "")
	w.drift(2, "gate", "elsewhere", "-c", "repo/drift.yaml").says("no commit elsewhere")
}

func TestTheGateLowersWhatTheSnapshotAccepts(t *testing.T) {
	w := gateRepository(t)
	w.git("rm", "-q", "go.mod", "main.go")
	w.git("checkout", "-q", "trunk")
	w.commit()
	w.recordTape(`"image":null,"zone":{"id":"1"},"size":1`)
	w.gate(1)
	w.drift(0, "record", "tapes", "-c", "repo/drift.yaml")
	w.gate(0).says("WARNING", "The snapshot has accepted it")
}

func TestTheGateReportsOnlyTheUsesThatAChangeAdds(t *testing.T) {
	w := gateRepository(t)
	careless := strings.Replace(w.read("repo/main.go"), "vm.Image.ID", "vm.Image.ID, *vm.Image.Size", 1)
	w.write("repo/main.go", careless)
	found := w.gate(1, "--format", "json").report().Findings
	equal(t, len(found), 1)
	equal(t, fmt.Sprint(found[0].Rule, " ", found[0].Sites[0].Line),
		fmt.Sprint("unguarded-added ", lineWith(careless, "*vm.Image.Size")))

	// What trunk has gained since is not the change's doing.
	w.git("checkout", "-q", "trunk")
	w.commit()
	w.git("checkout", "-q", "change")
	w.write("repo/main.go", w.read("repo/main.go")+"\n// A comment.\n")
	w.gate(0).says("no schema was compared")
}

func TestOnlyAForksPullRequestPassesOverAnEncryptedRecording(t *testing.T) {
	w := gateRepository(t)
	w.write("repo/drift.yaml", "probes: [{name: estate, refresh: {provider: {build: .}, all_data: true}}]")
	w.write("repo/saved/estate.recording.json", `{"drift": "recording", "format": 2, "encrypted": "YWdl"}`)
	w.write("repo/main.go", w.read("repo/main.go")+"\n// A comment.\n")
	w.setenv("GITHUB_EVENT_PATH", w.path("event.json"))
	const event = `{"pull_request": {"head": {"repo": {"full_name": %q, "fork": true}}, "base": {"repo": {"full_name": "acme/x"}}}}`
	// The tiny provider serves no schema, so the gate is incomplete either way.
	w.write("event.json", fmt.Sprintf(event, "acme/x"))
	w.gate(2).says("there is no key; set DRIFT_RECORDING_KEY").hides("passed over")
	w.write("event.json", fmt.Sprintf(event, "ann/x"))
	w.gate(2).says("estate.recording.json was passed over", "a fork's pull request").hides("there is no key")
}
