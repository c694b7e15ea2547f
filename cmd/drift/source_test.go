package main

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/drift/drift/internal/support/collect"
)

// responses are what the test providers' API answers until it changes.
var responses = map[string]string{
	"/v1/vms/1": `{"vm":{"id":1,"owner":{"slug":"o"},"zone":{"slug":"z"},"backup":{"slug":"b"},"limit":5,"born":"2026-01-05T10:00:00Z","ips":["a"],"links":["a","b"],` +
		`"nics":[{"slug":"m"},{"slug":"n"}],"labels":{"k":"v"},"image":"debian:13","note":"n","specs":{"cores":2},"spare":{"slug":"s"},"mirror":{"slug":"r"},"day_kind":"monday","mode":"fast"}}`,
	"/v1/disks":      `{"data":[{"id":1,"zone":{"slug":"d"},"created":"2026-01-05T10:00:00Z","size":10}]}`,
	"/v1/servers/1":  `{"id":1,"image":{"slug":"i"},"iso":{"slug":"c"},"location":{"slug":"l"},"window":"22-02"}`,
	"/v1/networks/1": `{"name":"lan","kind":"flat","mtu":1500,"dns":{"ttl":60},"routes":["r"]}`,
	"/v1/plan":       `{"name":"basic","price":5}`,
	"/v1/buckets/1":  `<bucket><grants><grant><grantee id="g"><name>n</name></grantee><right>read</right></grant></grants></bucket>`,
	"/v1/teams/1":    `{"data":{"id":"1","type":"teams","attributes":{"team-lead":{"name":"n"},"size":1}}}`,
	"/v1/limiters/1": `{"id":"1","made_by":{"name":"n"}}`,
	"/v1/apis/1":     `{"name":"a","version":"1","source_context":{"fileName":"f"}}`,
	"/":              `<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>a</Arn><Account>b</Account><UserId>c</UserId></GetCallerIdentityResult></GetCallerIdentityResponse>`,
	"/v1/others/1":   `{"id":1,"zone":{"slug":"x"},"limit":1}`,
}

// mutation replaces some text in one response, with the impact that must follow.
type mutation struct{ url, old, new, impact string }

const (
	vmURL, disksURL, serverURL, networkURL = "/v1/vms/1", "/v1/disks", "/v1/servers/1", "/v1/networks/1"
)

func nulled(url, key, value, impact string) mutation {
	return mutation{url, `"` + key + `":` + value, `"` + key + `":null`, impact}
}

var mutations = map[string]mutation{
	"zone-null":      nulled(vmURL, "zone", `{"slug":"z"}`, "panic"),
	"zone-absent":    {vmURL, `"zone":{"slug":"z"},`, ``, "panic"},
	"slug-null":      nulled(vmURL, "slug", `"z"`, "panic"),
	"backup-null":    nulled(vmURL, "backup", `{"slug":"b"}`, "panic"),
	"owner-null":     nulled(vmURL, "owner", `{"slug":"o"}`, "panic"),
	"limit-null":     nulled(vmURL, "limit", `5`, "panic"),
	"born-null":      nulled(vmURL, "born", `"2026-01-05T10:00:00Z"`, "panic"),
	"ips-null":       nulled(vmURL, "ips", `["a"]`, "panic"),
	"ips-empty":      {vmURL, `"ips":["a"]`, `"ips":[]`, "panic"},
	"links-empty":    {vmURL, `["a","b"]`, `[]`, "panic"},
	"nic-null":       {vmURL, `{"slug":"n"}`, `null`, "panic"},
	"labels-null":    nulled(vmURL, "labels", `{"k":"v"}`, "panic"),
	"image-empty":    {vmURL, `debian:13`, ``, "panic"},
	"note-null":      nulled(vmURL, "note", `"n"`, "panic"),
	"specs-null":     nulled(vmURL, "specs", `{"cores":2}`, "panic"),
	"vm-null":        {vmURL, responses[vmURL], `{"vm":null}`, "panic"},
	"body-empty":     {vmURL, responses[vmURL], ``, "panic"},
	"disk-zone-null": nulled(disksURL, "zone", `{"slug":"d"}`, "panic"),
	"created-null":   nulled(disksURL, "created", `"2026-01-05T10:00:00Z"`, "panic"),
	"picture-null":   nulled(serverURL, "image", `{"slug":"i"}`, "panic"),
	"iso-null":       nulled(serverURL, "iso", `{"slug":"c"}`, "panic"),
	"name-null":      nulled(networkURL, "name", `"lan"`, "panic"),
	"name-absent":    {networkURL, `"name":"lan",`, ``, "panic"},
	"name-number":    {networkURL, `"lan"`, `7`, "panic"},
	"kind-null":      nulled(networkURL, "kind", `"flat"`, "panic"),
	"dns-null":       nulled(networkURL, "dns", `{"ttl":60}`, "panic"),
	"routes-null":    nulled(networkURL, "routes", `["r"]`, "panic"),

	"backup-slug-null": nulled(vmURL, "slug", `"b"`, "zero-value"),
	"location-null":    nulled(serverURL, "location", `{"slug":"l"}`, "zero-value"),
	"window-null":      nulled(serverURL, "window", `"22-02"`, "zero-value"),
	"mtu-string":       {networkURL, `1500`, `"1500"`, "zero-value"},
	"spare-null":       nulled(vmURL, "spare", `{"slug":"s"}`, "unread"),
	"mode-null":        nulled(vmURL, "mode", `"fast"`, "unread"),
	"mirror-null":      nulled(vmURL, "mirror", `{"slug":"r"}`, "unknown"),
	"unrelated-null":   nulled("/v1/others/1", "zone", `{"slug":"x"}`, "unknown"),

	"spare-string":   {vmURL, `{"slug":"s"}`, `"s"`, "decode-error"},
	"limit-fraction": {vmURL, `"limit":5`, `"limit":5.0`, "decode-error"},
	"cores-wide":     {vmURL, `"cores":2`, `"cores":4294967296`, "decode-error"},
	"born-zoneless":  {vmURL, `00Z`, `00`, "decode-error"},
	"born-empty":     {vmURL, `2026-01-05T10:00:00Z`, ``, "decode-error"},
	"labels-list":    {vmURL, `{"k":"v"}`, `[]`, "decode-error"},
	"day-unknown":    {vmURL, `monday`, `sunday`, "decode-error"},
	"size-absent":    {disksURL, `,"size":10`, ``, "decode-error"},
	"plan-extended":  {"/v1/plan", `5}`, `5,"tax":1}`, "decode-error"},
	"body-cut":       {"/v1/plan", `5}`, ``, "decode-error"},
}

func (w *workspace) extract(archives ...string) {
	w.Helper()
	for _, name := range archives {
		for _, file := range must(txtar.ParseFile(filepath.Join("testdata", "providers", name+".txtar"))).Files {
			w.write(file.Name, string(file.Data))
		}
	}
}

func (w *workspace) goCommand(args ...string) {
	w.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = w.path("provider")
	w.execute(cmd).exits(0)
}

func (m mutation) apply(url string) string {
	if url != m.url {
		return responses[url]
	}
	return strings.Replace(responses[url], m.old, m.new, 1)
}

var urlID = regexp.MustCompile(`/[^/]{1,2}$`)

// crashTest holds three accounts of each change against one another: the lines
// that drift names, those marked in the source, and those that really panic.
func crashTest(w *workspace, changes map[string]mutation) map[string]finding {
	w.Helper()
	w.goCommand("build", "-o", "../run", ".")
	config := "source: provider\nprobes:\n"
	for name, m := range changes {
		config += fmt.Sprintf("  - {name: %s, files: %[1]s.har}\n", name)
		w.write(name+".har", har(get(m.url, responses[m.url])))
	}
	w.write("drift.yaml", config)
	w.drift(0, "record")
	for name, m := range changes {
		w.write(name+".har", har(get(m.url, m.apply(m.url))))
	}
	found := map[string]finding{}
	for _, f := range w.report(1, "check").Findings {
		if f.Impact != "" {
			found[f.Probe] = f
		}
	}
	for name, m := range changes {
		var named, marked []string
		for _, site := range found[name].Sites {
			named = append(named, fmt.Sprintf("panic %s:%d", site.File, site.Line))
		}
		for i, line := range strings.Split(w.read("provider/reads.go"), "\n") {
			if _, names, _ := strings.Cut(line, "// panics:"); slices.Contains(strings.Fields(names), name) {
				marked = append(marked, fmt.Sprintf("panic reads.go:%d", i+1))
			}
		}
		url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(rw, m.apply(urlID.ReplaceAllString(r.URL.Path, "/1")))
		})
		happened := slices.Collect(strings.Lines(w.execute(exec.Command(w.path("run"), url)).exits(0).stdout))
		if m.impact == "decode-error" && len(named) == 1 {
			named = []string{"error"}
			marked = []string{"error"}
		}
		got := map[string]string{"impact": found[name].Impact, "named": sortedLines(named), "happened": sortedLines(happened)}
		if want := sortedLines(marked); got["impact"] != m.impact || got["named"] != want || got["happened"] != want {
			w.Errorf("%s: got %q, want %s at %q", name, got, m.impact, want)
		}
	}
	return found
}

func sortedLines(lines []string) string {
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(collect.SortedUnion(lines), "; ")
}

func TestPredictedLinesAreTheLinesThatPanic(t *testing.T) {
	w := newWorkspace(t)
	w.extract("sdk", "idioms")
	before := w.files("provider")
	found := crashTest(w, mutations)
	equal(t, w.files("provider"), before)
	for name, severity := range map[string]string{"ips-empty": "breaking", "plan-extended": "breaking", "window-null": "warning", "spare-null": "info", "mirror-null": "breaking"} {
		equal(t, name+" "+found[name].Severity, name+" "+severity)
	}
	contains(t, found["spare-string"].Sites[0].Code, "Spare *Zone")
	contains(t, found["spare-string"].Sites[0].File, "example.test/sdk", "models.go")
	for name, guard := range map[string]string{"note-null": "if vm.Note.Get() != nil", "born-null": "if vm.Born != nil", "links-empty": "if len(*vm.Links) >= 2", "name-absent": `v, ok := m["name"].(string)`} {
		equal(t, found[name].Sites[0].Guard, guard)
	}
	equal(t, found["backup-null"].Sites[0].Guard, "if vm.Backup != nil") // the getter dereferences it
	w.drift(1, "check", "limit-null", "--dry-run").says("panics at reads.go:", "set(*vm.Limit)", "guard: if vm.Limit != nil", "│ • `panics at reads.go:")
}

const tinyProvider = `package main

import (
	"encoding/json"
	"net/http"
)

type Ref struct{ ID string }

type VM struct {
	Name                string
	Image, Zone, Backup *Ref
	Disks               []Ref
}

func fetch() (vm VM) {
	response, _ := http.Get("http://127.0.0.1/vms/1")
	_ = json.NewDecoder(response.Body).Decode(&vm)
	return vm
}

func main() {
	vm := fetch()
	println(vm.Image.ID)
	println(vm.Zone.ID)
	println(*vm.Disks[0].Size)
}
`

func (w *workspace) tinyProvider(dir string, replacements ...string) {
	w.Helper()
	w.write(dir+"/go.mod", "module example.test/tiny\n\ngo 1.24\n")
	w.write(dir+"/main.go", strings.NewReplacer(append(replacements, "ID string", "ID string; Size *int")...).Replace(tinyProvider))
}

func TestSourceThatCannotBeReadStillGivesFindings(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"name":"a","image":{"id":"1"},"zone":{"id":"1"}}`)
	w.write("new.json", `{"name":"a","image":null,"zone":{"id":"1"}}`)
	w.tinyProvider("good")
	equal(t, w.report(1, "diff", "old.json", "new.json", "--source", "good").Findings[0].Sites[0].Line, lineWith(tinyProvider, "vm.Image.ID"))

	w.tinyProvider("bad", "vm.Zone.ID", "vm.Typo")
	w.drift(0, "diff", "old.json", "old.json", "--source", "bad")
	r := w.report(1, "diff", "old.json", "new.json", "--source", "bad")
	equal(t, r.Findings[0].Impact, "unknown")
	contains(t, r.Errors[0].Message, "does not compile", "main.go:25")
	w.drift(1, "diff", "old.json", "new.json", "--source", "missing").says("no such folder")
	w.setenv("PATH", w.dir)
	w.drift(1, "diff", "old.json", "new.json", "--source", "good").says("$.image became null", "Go toolchain")
}

func TestATypeCanBeNamedForAContract(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("p")
	w.write("old.har", har(get("/gateway", `{"image":{"id":"1"}}`)))
	w.write("new.har", har(get("/gateway", `{"image":null}`)))
	equal(t, w.report(1, "diff", "old.har", "new.har", "--source", "p").Findings[0].Impact, "unknown")
	w.configure("source: p\ntypes: [{contract: /gateway, type: main.VM}]")
	equal(t, w.report(1, "diff", "old.har", "new.har").Findings[0].Impact, "panic")
	w.configure("source: p\ntypes: [{contract: /gateway, type: main.Machine}]")
	w.drift(1, "diff", "old.har", "new.har").says("no response is decoded into main.Machine")
}

func TestScanRanksByWhatHasBeenSeen(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("p")
	w.write("p/testdata/vm.yaml", cassette(get("/vms/1", `{"name":"a","image":null,"zone":{"id":"1"},"disks":[]}`)))
	var got []string
	for _, f := range w.report(1, "scan", "p").Findings {
		got = append(got, f.Rule+" "+f.Path+" "+f.After)
	}
	equal(t, got, []string{"unguarded-seen-missing $.Disks empty", "unguarded-seen-missing $.Image null", "unguarded-unobserved $.Disks[*].Size trusted", "unguarded $.Zone trusted"})
	w.drift(1, "scan", "p").says("main.VM.Image is trusted without a guard, but has been seen null", "1 other trusted field").hides("vm.Zone.ID")
}

func TestCheckoutsDifferOnlyByTheHazardsAdded(t *testing.T) {
	w := newWorkspace(t)
	w.tinyProvider("old")
	moved := []string{"func main() {", "\n\nfunc main() { read() }\n\nfunc read() {"}
	w.tinyProvider("moved", moved...)
	w.drift(0, "diff", "old", "moved", "--fail-on", "info")
	w.tinyProvider("new", append(moved, "println(vm.Zone.ID)", "println(vm.Backup.ID)")...)
	r := w.report(1, "diff", "old", "new")
	equal(t, r.harmful(), []string{"unguarded-added $.Backup"})
	equal(t, r.Findings[0].Sites[0].Code, "println(vm.Backup.ID)")
}
