package main

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
)

func TestProveTriesEveryField(t *testing.T) {
	c := newCloud(t)
	before := c.files(".")
	r := c.drift(0, "prove", "--format", "json", "-o", "out/map.html", "-o", "text=out/text").hides("canary").report()
	equal(t, c.requests.Load(), 3) // those of the recording alone
	c.providerIsGone()

	impacts := map[string]string{}
	for _, trial := range r.Trials {
		impacts[trial.Path+" "+trial.Change] = strings.TrimSpace(trial.Impact + " " + strings.Join(trial.Attributes, ","))
	}
	for spot, want := range map[string]string{
		"$.image null": "panic", "$.image absent": "panic", "$.image empty": "zero-value image",
		"$.image type": "decode-error", "$.live absent": "vanishes",
		"$.note null": "unread", "$.disks reversed": "zero-value disks", "$.disks null-element": "zero-value disks",
		"$.name empty": "panic", "$.plan null": "panic",
	} {
		equal(t, spot+": "+impacts[spot], spot+": "+want)
	}
	equal(t, r.of("breaking"), nil)
	contains(t, fmt.Sprint(r.verdicts()), "warning trial-crash $.image panic",
		"info trial-order-matters $.disks", "info trial-outcome $.image decode-error")
	contains(t, c.read("out/text"), "cloud_vm panics at "+cloudLine("crashes on a null image"))
	contains(t, c.read("out/map.html"), "GET /vms/{id} 200", "$.image.name")
	after := c.files(".")
	lacks(t, after["out/text"]+after["out/map.html"], "canary")
	maps.DeleteFunc(after, func(name, _ string) bool { return name == "pid" || strings.HasPrefix(name, "out/") })
	equal(t, after, before)
}

func TestACrashThatTheAPIHasShownIsBreaking(t *testing.T) {
	c := newCloud(t)
	c.refresh("state: state.json, endpoints: [CLOUD_URL]", "- {name: tapes, files: [vm.yaml]}")
	c.write("vm.yaml", cassette(get("/vms/7", soundVM), get("/vms/8", strings.Replace(soundVM, `{"name":"debian"}`, "null", 1))))
	c.drift(0, "record", "tapes")
	equal(t, c.report(1, "prove", "--resource", "cloud_vm.b").of("breaking"), []string{"trial-crash-reachable $.image"})
	c.drift(2, "prove", "--resource", "cloud_disk").says("cloud_disk")
	c.drift(2, "prove", "tapes").says("runs no provider")
}

func TestASavedRecordingGatesNewCrashes(t *testing.T) {
	c := newCloud(t)
	careless := c.binary
	c.binary = c.provider("cloudfixed")
	c.refresh("state: state.json, endpoints: [CLOUD_URL]", "")
	c.drift(0, "prove", "--save", "saved").says("encrypted with the key in .drift/recording.key")
	lacks(t, c.read("saved/estate.recording.json"), "debian", "canary")

	requests := c.requests.Load()
	c.env = nil
	c.check(os.Remove(c.path("drift.yaml")))
	r := c.report(1, "prove", "--from", "saved", "--provider", careless, "--provider", c.binary)
	equal(t, r.of("breaking", "warning"), []string{"trial-crash-added $.image", "trial-crash-added $.image"})
	equal(t, fmt.Sprint(r.Findings[0].Releases), fmt.Sprintf("[{%s panic} {%s zero-value}]", careless, c.binary))
	contains(t, fmt.Sprint(c.report(0, "prove", "--from", "saved", "--provider", c.binary).of("info")),
		"trial-crash-known $.name")
	equal(t, c.requests.Load(), requests)
}

func TestASavedRecordingNeedsItsKey(t *testing.T) {
	c := newCloud(t)
	c.drift(0, "prove", "--save", "saved")
	saved := c.read("saved/estate.recording.json")
	key := c.read(".drift/recording.key")
	equal(t, c.read(".drift/.gitignore"), "*\n")

	// A run that could not read everything, or has another key, leaves the recording alone.
	c.answers.Delete("/vms/2")
	c.drift(2, "prove", "--save", "saved").says("is left as it was")
	c.check(os.RemoveAll(c.path(".drift")))
	c.drift(2, "prove", "--save", "saved").says("there is no key; set DRIFT_RECORDING_KEY")
	equal(t, c.read("saved/estate.recording.json"), saved)

	c.drift(2, "prove", "--from", "saved").says("there is no key; set DRIFT_RECORDING_KEY")
	c.setenv("DRIFT_RECORDING_KEY", "another")
	c.drift(2, "prove", "--from", "saved").says("does not open it; set DRIFT_RECORDING_KEY")
	c.setenv("DRIFT_RECORDING_KEY", key)
	c.drift(0, "prove", "--from", "saved")

	c.drift(2, "prove", "--save", "plain", "--unencrypted").says("holds everything")
	contains(t, c.read("plain/estate.recording.json"), cloudSecret)
	lacks(t, c.read("plain/estate.recording.json"), cloudToken)
}

func TestARecordingOfFormat1StillOpens(t *testing.T) {
	w := newWorkspace(t)
	w.write("saved/estate.recording.json", string(must(os.ReadFile("testdata/stored/format-1.recording.json"))))
	r := w.report(0, "prove", "--from", "saved", "--provider", w.provider("cloud"))
	equal(t, r.harmful(), nil)
	contains(t, fmt.Sprint(r.of("info")), "trial-crash-known $.image")
}
