package source_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/moduletest"
)

// responses are what the test providers' API answers until it changes.
var responses = map[string]string{
	"/v1/vms/1": `{"vm":{"id":1,"owner":{"slug":"o"},"zone":{"slug":"z"},"backup":{"slug":"b"},"limit":5,` +
		`"born":"2026-01-05T10:00:00Z","ips":["a"],"links":["a","b"],` +
		`"nics":[{"slug":"m"},{"slug":"n"}],"labels":{"k":"v"},"image":"debian:13","note":"n",` +
		`"specs":{"cores":2},"spare":{"slug":"s"},"mirror":{"slug":"r"},"day_kind":"monday","mode":"fast"}}`,
	"/v1/disks":      `{"data":[{"id":1,"zone":{"slug":"d"},"created":"2026-01-05T10:00:00Z","size":10}]}`,
	"/v1/servers/1":  `{"id":1,"image":{"slug":"i"},"iso":{"slug":"c"},"location":{"slug":"l"},"window":"22-02"}`,
	"/v1/networks/1": `{"name":"lan","kind":"flat","mtu":1500,"dns":{"ttl":60},"routes":["r"]}`,
	"/v1/plan":       `{"name":"basic","price":5}`,
	"/v1/buckets/1":  `<bucket><grants><grant><grantee id="g"><name>n</name></grantee><right>read</right></grant></grants></bucket>`,
	"/v1/teams/1":    `{"data":{"id":"1","type":"teams","attributes":{"team-lead":{"name":"n"},"size":1}}}`,
	"/v1/limiters/1": `{"id":"1","made_by":{"name":"n"}}`,
	"/v1/apis/1":     `{"name":"a","version":"1","source_context":{"fileName":"f"}}`,
	"/": `<GetCallerIdentityResponse><GetCallerIdentityResult>` +
		`<Arn>a</Arn><Account>b</Account><UserId>c</UserId></GetCallerIdentityResult></GetCallerIdentityResponse>`,
	"/v1/others/1": `{"id":1,"zone":{"slug":"x"},"limit":1}`,
}

// mutation replaces some text in one response, with the impact that must follow.
type mutation struct{ url, old, new, impact string }

const (
	vmURL      = "/v1/vms/1"
	disksURL   = "/v1/disks"
	serverURL  = "/v1/servers/1"
	networkURL = "/v1/networks/1"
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

func (m mutation) apply(url string) string {
	if url != m.url {
		return responses[url]
	}
	return strings.Replace(responses[url], m.old, m.new, 1)
}

var urlID = regexp.MustCompile(`/[^/]{1,2}$`)

// archived returns the files of some archives in testdata.
func archived(t *testing.T, names ...string) moduletest.Files {
	t.Helper()
	files := moduletest.Files{}
	for _, name := range names {
		archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
		check(t, err)
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
	}
	return files
}

// contents reads every file below a folder.
func contents(t *testing.T, dir string) moduletest.Files {
	t.Helper()
	files := moduletest.Files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// markedLines returns the lines of reads.go whose comment names a change.
func markedLines(reads, change string) (marked []string) {
	for i, line := range strings.Split(reads, "\n") {
		if _, names, _ := strings.Cut(line, "// panics:"); slices.Contains(strings.Fields(names), change) {
			marked = append(marked, fmt.Sprintf("panic reads.go:%d", i+1))
		}
	}
	return marked
}

// crashTest holds three accounts of each change against one another: the lines
// that drift names, those marked in the source, and those that really panic.
func crashTest(t *testing.T, dir string, changes map[string]mutation) map[string]*finding.Finding {
	t.Helper()
	files := contents(t, dir)
	run := build(t, dir)
	var all []*finding.Finding
	byChange := map[string][]*finding.Finding{}
	for name, m := range changes {
		byChange[name] = formattest.Findings(t, recording(m.url, responses[m.url]), recording(m.url, m.apply(m.url)))
		all = append(all, byChange[name]...)
	}
	check(t, judge(t, checkout(dir), all))
	equal(t, contents(t, dir), files) // the analysis writes nothing

	found := map[string]*finding.Finding{}
	for name, m := range changes {
		i := slices.IndexFunc(byChange[name], func(f *finding.Finding) bool { return f.Impact != "" })
		if i < 0 {
			t.Fatalf("%s: no finding has an impact", name)
		}
		found[name] = byChange[name][i]
		var named []string
		for _, site := range found[name].Sites {
			named = append(named, fmt.Sprintf("panic %s:%d", site.File, site.Line))
		}
		marked := markedLines(files["reads.go"], name)
		if m.impact == "decode-error" && len(named) == 1 {
			named = []string{"error"}
			marked = []string{"error"}
		}
		printed := run(func(path string) string { return m.apply(urlID.ReplaceAllString(path, "/1")) })
		happened := strings.FieldsFunc(printed, func(r rune) bool { return r == '\n' })

		agrees := func(lines []string) bool {
			return slices.Equal(collect.SortedUnion(lines), collect.SortedUnion(marked))
		}
		if string(found[name].Impact) != m.impact || !agrees(named) || !agrees(happened) {
			t.Errorf("%s: drift says %s at %q, and running it gives %q; want %s at %q",
				name, found[name].Impact, named, happened, m.impact, marked)
		}
	}
	return found
}

func TestPredictedLinesAreTheLinesThatPanic(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	archived(t, "sdk", "idioms").WriteTo(t, dir)
	found := crashTest(t, filepath.Join(dir, "provider"), mutations)
	for name, severity := range map[string]string{
		"ips-empty":     "breaking",
		"plan-extended": "breaking",
		"mirror-null":   "breaking",
		"window-null":   "warning",
		"spare-null":    "info",
	} {
		equal(t, name+" "+found[name].Severity.String(), name+" "+severity)
	}
	says(t, found["spare-string"].Sites[0].Code, "Spare *Zone")
	says(t, found["spare-string"].Sites[0].File, "example.test/sdk", "models.go")
	says(t, found["limit-null"].Sites[0].Code, "set(*vm.Limit)")
	for name, guard := range map[string]string{
		"limit-null":  "if vm.Limit != nil",
		"note-null":   "if vm.Note.Get() != nil",
		"born-null":   "if vm.Born != nil",
		"links-empty": "if len(*vm.Links) >= 2",
		"name-absent": `v, ok := m["name"].(string)`,
		"backup-null": "if vm.Backup != nil", // the getter dereferences it
	} {
		equal(t, found[name].Sites[0].Guard, guard)
	}
}
