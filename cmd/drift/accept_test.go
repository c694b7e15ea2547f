package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// findings are those of a check, whatever its exit status.
func (w *workspace) findings() jsonReport {
	w.Helper()
	return w.execute(w.command("check", "--format", "json")).report()
}

// idOf returns the id of the finding that reads "rule path".
func (r jsonReport) idOf(tb testing.TB, name string) string {
	tb.Helper()
	i := slices.IndexFunc(r.Findings, func(f finding) bool { return f.Rule+" "+f.Path == name })
	if i < 0 {
		tb.Fatalf("no %q among %q", name, r.of("breaking", "warning", "info"))
	}
	return r.Findings[i].ID
}

// acceptEach accepts the harmful findings one after another, and expects the rest to stay.
func (w *workspace) acceptEach(want ...string) {
	w.Helper()
	for r := w.findings(); len(want) > 0; want = want[1:] {
		equal(w, slices.Sorted(slices.Values(r.harmful())), slices.Sorted(slices.Values(want)))
		w.drift(0, "accept", r.idOf(w, want[0])[:7])
		r = w.findings()
	}
	w.drift(0, "check", "--fail-on", "warning")
}

func changed(t *testing.T, before, after string) *workspace {
	t.Helper()
	w := newWorkspace(t)
	w.configure("probes: [{name: p, files: [input]}]")
	w.write("input", before)
	w.drift(0, "record")
	w.write("input", after)
	return w
}

func TestAcceptRefusesWhatWouldLeaveNothingToCompare(t *testing.T) {
	for _, rule := range []string{"body-empty", "not-inspected"} {
		files := must(txtar.ParseFile(ruleFixture(rule))).Files
		w := serialWorkspace(t)
		w.configure("probes: [{name: p, files: [input]}]")
		w.write("input", string(files[0].Data))
		w.drift(0, "record")
		w.write("input", string(files[1].Data))
		stored := w.files("snapshots")
		w.drift(2, "accept", w.findings().idOf(t, rule+" $")).says("cannot be accepted")
		equal(t, w.files("snapshots"), stored)
	}
}

func TestAcceptChangesOnlyTheLinesThatItMust(t *testing.T) {
	w := changed(t, `{"image":{"id":1},"size":1}`, `{"image":null,"size":"big","new":true}{"image":{"id":null},"size":null}`)
	before := w.read("snapshots/p.json")
	r := w.findings()
	id := r.idOf(t, "became-null $.image")
	w.drift(1, "check", "-o", "r.md", "-o", "r.html").says("[became-null] "+id[:7], "accept with `drift accept "+id[:7]+"`")
	contains(t, w.read("r.md"), "`"+id[:7]+"`")
	contains(t, w.read("r.html"), "<code>"+id[:7]+"</code>")
	w.drift(1, "check", "--config", "drift.yaml").says("`drift accept --config drift.yaml " + id[:7] + "`")
	w.drift(1, "diff", "snapshots/p.json", "input").hides("accept")

	w.drift(0, "accept", strings.ToUpper(id[:5]), id).says("updated")
	equal(t, w.read("snapshots/p.json"), strings.Replace(before, `"$.image": {"type": "object"`, `"$.image": {"type": "object|null"`, 1))
	w.acceptEach("type-changed $.size", "became-null $.image.id", "became-null $.size")
	lacks(t, w.read("snapshots/p.json"), "$.new")
	w.drift(0, "accept", r.idOf(t, "added $.new"))
	contains(t, w.read("snapshots/p.json"), "$.new")
}

func TestAcceptTakesAFoldedFindingByAnyOfItsIDs(t *testing.T) {
	recording := func(image string) string {
		vm := `{"id":"1","name":"a b","zone":"c d","size":1,"image":` + image + `}`
		return har(get("/vms/1", `{"vm":`+vm+`}`), get("/vms", `{"vms":[`+vm+`]}`))
	}
	w := changed(t, recording(`{"id":1}`), recording("null"))
	w.drift(0, "accept", w.findings().Findings[0].Also[0].ID[:9])
	w.drift(0, "check", "--fail-on", "warning")
}

func TestAcceptForgetsWhatIsNoLongerAsked(t *testing.T) {
	w := changed(t, har(get("/a", `{"id":1}`), get("/b", `{"id":1}`), get("/c", `{"id":1}`)), har(get("/a", `{"id":null}`)))
	w.acceptEach("coverage-lost $", "became-null $.id")
	lacks(t, w.read("snapshots/p.json"), "/b", "/c")
}

func TestAcceptOpensEveryStoredFormat(t *testing.T) {
	for _, name := range glob(filepath.Join("testdata", "stored", "*.txtar")) {
		w := serialWorkspace(t)
		w.serveSlack()
		for _, file := range must(txtar.ParseFile(name)).Files {
			w.write(file.Name, string(file.Data))
		}
		// One of its probes fails, which does not stand in the way.
		w.drift(0, "accept", w.findings().idOf(t, "became-null $.image")).says(`note: probe "gone"`)
		w.drift(0, "check", "api")
	}
}

func TestAcceptWritesNothingUnlessItCanTakeAll(t *testing.T) {
	var keys []string
	for _, key := range strings.Fields("a b c d e f g h i j k l m n o p q") {
		keys = append(keys, `"`+key+`":VALUE,"`+key+key+`":true`)
	}
	body := "{" + strings.Join(keys, ",") + "}"
	w := changed(t, strings.ReplaceAll(body, "VALUE", "1"), strings.ReplaceAll(body, "VALUE", `"x"`))
	stored := w.files("snapshots")
	all := w.findings().Findings
	slices.SortFunc(all, func(a, b finding) int { return strings.Compare(a.ID, b.ID) })
	// Of seventeen ids, two start alike.
	for i := range all[1:] {
		if all[i].ID[0] == all[i+1].ID[0] {
			w.drift(2, "accept", all[i].ID[:1]).says("ambiguous", all[i].ID)
			break
		}
	}
	w.drift(2, "accept", all[0].ID, "0123456789").says("no finding has the id 0123456789")
	w.drift(2, "accept", "p").says("no id of a finding", "drift record")
	w.drift(2, "accept", all[0].ID, "--probe", "q").says(`no probe "q"`)
	w.check(os.Remove(w.path("input")))
	w.drift(2, "accept", all[0].ID).says(`probe "p"`, "a probe that failed")
	equal(t, w.files("snapshots"), stored)
}

func TestAcceptNamesTheFindingsThatGoTogether(t *testing.T) {
	w := changed(t, `{"at":"2026-01-05T10:00:00Z"}{"at":"2026-01-06T10:00:00Z"}`, `{"at":"last week"}{"at":""}`)
	stored := w.files("snapshots")
	r := w.findings()
	format := r.idOf(t, "format-changed $.at")[:7]
	empty := r.idOf(t, "string-emptied $.at")[:7]
	w.drift(2, "accept", format).says("`drift accept " + format + " " + empty + "`")
	equal(t, w.files("snapshots"), stored)
	w.drift(0, "accept", format, empty)
	w.drift(0, "check", "--fail-on", "warning")
}

// alertedCrash gives a cloud whose null image crashes the provider, a Slack that was told so, and the finding's id.
func alertedCrash(t *testing.T) (*cloud, *slackServer, string) {
	t.Helper()
	c := newCloud(t)
	slack := c.serveSlack()
	// With every type read, a trial can clear the change to the note.
	c.refresh("state: state.json, endpoints: [CLOUD_URL], data: [{type: cloud_vm, config: {id: '2'}}]", webhookSettings)
	c.drift(0, "record")
	c.change(`{"name":"debian"}`, "null", `"n"`, "null")
	id := c.report(1, "check", "--notify").idOf(t, "became-null $.image")
	slack.got(c.workspace, "drift accept "+id[:7])
	return c, slack, id
}

func TestAnAcceptedCrashIsQuietButStillNamed(t *testing.T) {
	c, slack, id := alertedCrash(t)
	c.drift(0, "accept", id).says("cloud_vm crashes the provider on the live API")
	for range 6 {
		c.drift(0, "check", "--notify", "--fail-on", "warning").
			says("still fails on an accepted change, $.image", cloudLine("crashes on a null image"))
	}
	slack.got(c.workspace)

	// Other changes to the same read, and to the same value, are still found.
	c.change(`{"name":"debian"}`, "7", `["a","b"]`, "null")
	equal(t, c.report(1, "check").harmful(), []string{"type-changed $.image", "became-null $.disks"})
	c.change()
	c.drift(0, "record")
	lacks(t, c.read("snapshots/estate.json"), "accepted")
}

func TestAFindingOfAGraphQLQueryIsAccepted(t *testing.T) {
	w := newWorkspace(t)
	before, after := sides(graph)
	w.write("schema.graphql", before)
	w.write("read.graphql", vmQuery)
	w.configure("probes: [{name: p, files: ['*.graphql']}]")
	w.drift(0, "record")
	w.write("schema.graphql", after)
	for i, change := range askedChanges {
		w.drift(0, "accept", w.findings().idOf(t, change))
		equal(t, sorted(w.findings().harmful()), sorted(askedChanges[i+1:]))
	}
	lacks(t, w.read("snapshots/p.json"), "canary")
}

func TestARecordedCrashIsNeitherNewsNorClean(t *testing.T) {
	c, slack, _ := alertedCrash(t)
	c.drift(1, "record").says("cloud_vm crashes the provider")
	for range 4 {
		c.drift(1, "check", "--notify").says("[read-panicked]").hides("$.image")
	}
	slack.got(c.workspace)
	c.drift(2, "accept", c.findings().idOf(t, "read-panicked $")).says("no part of a snapshot")

	c.change(`{"name":"debian"}`, "null", `"n"`, "null", `["a","b"]`, "null")
	c.drift(1, "check", "--notify")
	lacks(t, slack.got(c.workspace, "$.disks"), "$.note", "crashes the provider")
	c.change()
	for range 3 {
		c.drift(0, "check", "--notify")
	}
	slack.got(c.workspace, "Cleared", "cloud_vm crashes the provider")
}
