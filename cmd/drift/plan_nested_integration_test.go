//go:build integration

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// Each trial that nulls, empties or reverses a value is made again by the real CLI, on the same changed answer.
func TestIntegrationTrialsPlanAsTheCLIDoes(t *testing.T) {
	for _, library := range []string{"sdkv2", "framework"} {
		t.Run(library, func(t *testing.T) {
			w := newWorkspace(t)
			w.unpack("testdata/providers/nested.txtar")
			w.write("provider/go.mod", "module example.test/provider\n\ngo 1.26\n\n"+
				"require github.com/hashicorp/terraform-plugin-framework v1.19.0\n"+
				"require github.com/hashicorp/terraform-plugin-sdk/v2 v2.41.1\n")
			w.goCommand("mod", "tidy")
			w.goCommand("build", "-o", w.path("bin/terraform-provider-nest"), "./"+library)
			w.useCLI("tofu", fmt.Sprintf(`dev_overrides { "example.test/acme/nest" = %q }`, w.path("bin")))
			sound := w.read(library + "/answer.json")
			api := w.serveBody(sound)
			w.setenv("NEST_URL", api.url)
			w.runCLI("tofu", library, "apply", "-auto-approve").exits(0)
			equal(t, realPlan(w.runCLI("tofu", library, "plan", "-json")), "none")
			w.takeProposals()
			w.configure("probes: [{name: box, plan: {dir: %s}}]", library)
			trials := w.report(0, "prove", "--fail-on", "never").Trials
			ours := w.takeProposals()

			verdicts := map[string]int{}
			for _, own := range trials {
				changed, ok := changedAnswer(sound, own)
				if !ok {
					continue
				}
				api.set(changed)
				theirs := realPlan(w.runCLI("tofu", library, "plan", "-json"))
				verdicts[theirs]++
				if got := cmp.Or(planAfter[own.Impact], "error"); got != theirs {
					t.Errorf("%s %s: the trial says %s, and the CLI %s", own.Path, own.Change, own.Impact, theirs)
				}
				// A replacement is planned a second time, from nothing.
				if proposals := w.takeProposals(); len(proposals) > 0 && !slices.Contains(ours, proposals[0]) {
					t.Errorf("%s %s: no trial proposed what the CLI did:\n%s", own.Path, own.Change, proposals[0])
				}
			}
			t.Log(verdicts)
			if min(verdicts["replace"], verdicts["update"], verdicts["none"]) < 5 {
				t.Error("too few trials were compared:", verdicts)
			}
		})
	}
}

// takeProposals returns what the provider has written down since it was last called.
func (w *workspace) takeProposals() []string {
	noted := w.read("bin/proposals")
	w.check(os.Truncate(w.path("bin/proposals"), 0))
	return slices.Collect(strings.Lines(noted))
}

// changedAnswer makes a trial's change, which is to the first element of a list.
func changedAnswer(sound string, own trial) (string, bool) {
	var parent map[string]any
	_ = json.Unmarshal([]byte(sound), &parent) // the provider has read it
	root := parent
	steps := strings.Split(own.Path, ".")[1:]
	if len(steps) == 0 || strings.HasSuffix(own.Path, "]") || slices.Contains(steps, "*") {
		return "", false
	}
	for _, step := range steps[:len(steps)-1] {
		name, isList := strings.CutSuffix(step, "[*]")
		inner := parent[name]
		if isList {
			inner = inner.([]any)[0]
		}
		parent = inner.(map[string]any)
	}
	name := steps[len(steps)-1]
	list, isList := parent[name].([]any)
	_, isText := parent[name].(string)
	switch {
	case own.Change == "null":
		parent[name] = nil
	case own.Change == "empty" && isText:
		parent[name] = ""
	case own.Change == "empty" && isList:
		parent[name] = []any{}
	case own.Change == "reversed":
		slices.Reverse(list)
	default:
		return "", false
	}
	return string(must(json.Marshal(root))), true
}

func realPlan(o outcome) string {
	if o.status != 0 {
		return "error"
	}
	for line := range strings.Lines(o.stdout) {
		var message struct {
			Type   string
			Change struct{ Action string }
		}
		if json.Unmarshal([]byte(line), &message) == nil && message.Type == "planned_change" {
			return message.Change.Action
		}
	}
	return "none"
}
