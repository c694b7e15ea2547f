package main

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
)

// watched runs drift coverage, and lists its types and calls as "name: watch [probes]".
func (w *workspace) watched(status int, args ...string) (types, calls []string) {
	w.Helper()
	type tally struct {
		Items []struct {
			Name, Watch string
			Probes      []string
		}
	}
	var r struct{ Coverage struct{ Types, Calls tally } }
	printed := w.drift(status, append([]string{"coverage", "-f", "json"}, args...)...).stdout
	w.check(json.Unmarshal([]byte(printed), &r))
	list := func(t tally) (lines []string) {
		for _, item := range t.Items {
			lines = append(lines, fmt.Sprint(item.Name, ": ", item.Watch, " ", item.Probes))
		}
		return lines
	}
	return list(r.Coverage.Types), list(r.Coverage.Calls)
}

func TestCoverageOfARefreshProbeNeedsNoCredentials(t *testing.T) {
	c := newCloud(t)
	c.refresh(`state: state.json, endpoints: [CLOUD_URL], env: {CLOUD_TOKEN: "${CLOUD_TOKEN}"}`, "")
	c.drift(2, "coverage").says("no snapshot yet", "Incomplete")
	c.drift(0, "record")
	c.drift(0, "check", "-o", "r.json").says("Probe estate read 1 of the provider's 2 resource and data source types")
	contains(t, c.read("r.json"), `"read": 1`, `"total": 2`)

	c.env = nil
	requests := c.requests.Load()
	types, _ := c.watched(0)
	equal(t, types, []string{"data cloud_vm: none []", "resource cloud_vm: upstream [estate]"})
	c.drift(0, "coverage").says("1 not covered by any probe\n    data cloud_vm", "1 of 2 watched upstream")
	c.drift(2, "coverage", "-f", "sarif").says("text or json")
	equal(t, c.requests.Load(), requests)
}

const watchedProvider = `package main

import (
	"encoding/json"
	"net/http"
)

type Response struct{ TypeName string }
type VM struct{ Name, Zone, Image string }
type Disk struct{ Label, Kind, Pool string }
type Key struct{ Fingerprint, Comment, Cipher string }
type Job struct{ Ticket string }

var base string

func fetch(method, path string, into any) {
	request, _ := http.NewRequest(method, base+path, nil)
	response, _ := http.DefaultClient.Do(request)
	json.NewDecoder(response.Body).Decode(into)
}

type vmResource struct{}

func (vmResource) Metadata(resp *Response) { resp.TypeName = "tiny_vm" }
func (vmResource) Read(id string) string   { var vm VM; fetch("GET", "/vms/"+id, &vm); return vm.Name }
func (vmResource) Create() string          { var job Job; fetch("POST", "/jobs", &job); return job.Ticket }

type diskResource struct{}

func (diskResource) Metadata(resp *Response) { resp.TypeName = "tiny_disk" }
func (diskResource) Read(id string) string   { var d Disk; fetch("GET", "/disks/"+id, &d); return d.Label }

type hostResource struct{}

func (hostResource) Metadata(resp *Response) { resp.TypeName = "tiny_host" }
func (hostResource) Read(id string) string {
	var vm VM
	var key Key
	fetch("GET", "/vms/"+id, &vm)
	fetch("GET", "/keys/"+id, &key)
	return vm.Name + key.Comment
}

type spareResource struct{}

func (spareResource) Metadata(resp *Response) { resp.TypeName = "tiny_spare" }
func (spareResource) Read(id string) string   { var vm VM; fetch("GET", "/spares/"+id, &vm); return vm.Zone }

func main() {
	println(vmResource{}.Read(base), vmResource{}.Create(), diskResource{}.Read(base))
	println(hostResource{}.Read(base), spareResource{}.Read(base))
}
`

func TestCoverageOfReadCalls(t *testing.T) {
	w := newWorkspace(t)
	w.write("provider/go.mod", "module example.test/tiny\n\ngo 1.24\n")
	w.write("provider/main.go", watchedProvider)
	notFound := call{method: "GET", url: "/spares/1", status: 404, body: `{"error":"no"}`}
	w.write("disk.har", har(get("/disks/1", `{"label":"a","kind":"b","pool":"c"}`), notFound))
	w.write("key.json", `{"fingerprint":"a","comment":"b","cipher":"c"}`)
	w.configure(`probes:
  - {name: live, http: {url: %s/vms/1}}
  - {name: tape, files: [disk.har]}
  - {name: sample, files: [key.json]}`, w.serveBody(`{"name":"a","zone":"b","image":"c"}`).url)
	w.drift(0, "record")
	w.drift(2, "coverage").says("nothing to count", "`source`")

	types, calls := w.watched(0, "--source", "provider")
	equal(t, calls, []string{
		"GET /disks/{}: recorded [tape]",
		"GET /keys/{}: doubtful [sample]",
		"GET /spares/{}: none []",
		"GET /vms/{}: upstream [live]",
	})
	equal(t, types, []string{
		"resource tiny_disk: recorded [tape]",
		"resource tiny_host: partly [live]",
		"resource tiny_spare: none []",
		"resource tiny_vm: upstream [live]",
	})

	w.write("disk.har", har(get("/disks/1", `[]`)))
	w.drift(0, "record", "--reset", "tape")
	types, calls = w.watched(0, "--source", "provider")
	equal(t, types[0], "resource tiny_disk: empty [tape]")
	equal(t, calls[0], "GET /disks/{}: empty [tape]")

	w.check(os.Remove(w.path("snapshots/tape.json")))
	w.drift(2, "coverage", "--source", "provider").says(
		"resource tiny_host  (probe live; lacks GET /keys/{})",
		"Read calls: 1 of 4 watched upstream, 0 only in recordings, 3 not covered.",
	)
}
