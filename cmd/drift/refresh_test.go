package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const (
	cloudToken  = "token-canary-4711"
	cloudSecret = "login-canary-0815"
	soundVM     = `{"name":"web-canary","login":"` + cloudSecret + `","live":true,"image":{"name":"debian"},"disks":["a","b"],"note":"n"}`
)

// cloud is a workspace with the cloud provider, its API, and a state of two machines.
type cloud struct {
	*workspace
	url, binary string
	// answers holds the body, or the http.HandlerFunc, for each path.
	answers  sync.Map
	requests atomic.Int64
}

func newCloud(t *testing.T) *cloud {
	t.Helper()
	c := &cloud{workspace: newWorkspace(t)}
	c.answers.Store("/account", `{"plan":{"name":"free"}}`)
	c.answers.Store("/vms/1", soundVM)
	c.answers.Store("/vms/2", soundVM)
	c.url = c.serve(c.answer)
	c.binary = c.provider("cloud")
	c.setenv("CLOUD_URL", c.url)
	c.setenv("CLOUD_TOKEN", cloudToken)
	c.write("state.json", rawState([2]string{"cloud_vm.a", `{"id":"1","root_login":"` + cloudSecret + `"}`}, [2]string{"cloud_vm.b", `{"id":"2"}`}, [2]string{"other_thing.c", `{}`}))
	c.refresh("state: state.json, endpoints: [CLOUD_URL]", "")
	return c
}

func (c *cloud) answer(w http.ResponseWriter, r *http.Request) {
	c.requests.Add(1)
	switch body, known := c.answers.Load(r.URL.Path); {
	case r.Header.Get("Authorization") != "Bearer "+cloudToken:
		w.WriteHeader(http.StatusUnauthorized)
	case !known:
		w.WriteHeader(http.StatusBadGateway)
	default:
		if handler, isHandler := body.(http.HandlerFunc); isHandler {
			handler(w, r)
		} else {
			fmt.Fprint(w, body)
		}
	}
}

// reply answers with a status and a body.
func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// refresh configures the probe "estate"; more follows it in the list of probes.
func (c *cloud) refresh(keys, more string) {
	c.configure("probes:\n- {name: estate, retries: 0, refresh: {provider: {binary: %s}, %s}}\n%s", c.binary, keys, more)
}

// change gives the first machine other fields.
func (c *cloud) change(oldNew ...string) {
	c.answers.Store("/vms/1", strings.NewReplacer(oldNew...).Replace(soundVM))
}

func cloudLine(marker string) string {
	code := string(must(os.ReadFile("cloud_provider_test.go")))
	return fmt.Sprint("cmd/drift/cloud_provider_test.go:", lineWith(code, marker))
}

// verdicts lists the findings as "severity rule path impact".
func (r jsonReport) verdicts() (list []string) {
	for _, f := range r.Findings {
		list = append(list, strings.Join([]string{f.Severity, f.Rule, f.Path, f.Impact}, " "))
	}
	return list
}

func (f finding) site() string {
	if len(f.Sites) == 0 {
		return ""
	}
	return fmt.Sprint(f.Sites[0].File, ":", f.Sites[0].Line)
}

func TestRefreshRecordsTheProvidersOwnCalls(t *testing.T) {
	for name, keys := range map[string]string{
		"a state":           "state: state.json, endpoints: [CLOUD_URL]",
		"a command's state": "state_command: [cat, state.json], endpoints: [CLOUD_URL]",
		"an import":         `import: [{type: cloud_vm, id: "1"}], config: {endpoint: "${CLOUD_URL}"}, endpoints: [endpoint]`,
		"a data source":     `data: [{type: cloud_vm, config: {id: "1"}}], endpoints: [CLOUD_URL]`,
		"the HTTPS proxy":   `state: state.json, env: {CLOUD_URL: "https://api.cloud.test"}, hosts: {"*.cloud.test": "${CLOUD_URL}"}`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			c.refresh(keys, "")
			state := c.read("state.json")
			c.drift(0, "record").says("2 contracts")
			snapshot := c.read("snapshots/estate.json")
			contains(t, snapshot, "GET /account 200", "GET /vms/{id} 200", `cloud_vm"]`, "$.image.name")
			lacks(t, snapshot, "canary")
			c.drift(0, "check", "--fail-on", "info")
			equal(t, c.read("state.json"), state)
			c.providerIsGone()
		})
	}
}

func TestCheckProvesEachChangeByItself(t *testing.T) {
	c := newCloud(t)
	slack := c.serveSlack()
	c.write("drift.yaml", c.read("drift.yaml")+webhookSettings)
	c.drift(0, "record")
	c.change(`{"name":"debian"}`, "null", `"n"`, "null", `["a","b"]`, "null")
	r := c.report(1, "check", "--notify")
	equal(t, r.verdicts(), []string{
		"breaking became-null $.image panic", "warning became-null $.disks zero-value", "warning became-null $.note unread",
	})
	f := r.Findings[0]
	equal(t, fmt.Sprint(f.Proven, " ", f.Change, f.Addresses, f.site()),
		"true null[cloud_vm.a]"+cloudLine("crashes on a null image"))
	equal(t, r.Findings[1].Attributes, []string{"disks"})
	slack.got(c.workspace, cloudLine("crashes on a null image"), "cloud_vm.a")
	c.providerIsGone()
}

func TestAReadThatFailsIsAFinding(t *testing.T) {
	for name, test := range map[string]struct{ old, new, want string }{
		"a lost resource":      {`"live":true`, `"live":null`, "breaking became-null $.live vanishes"},
		"a decoder's error":    {`["a","b"]`, `"a"`, "breaking type-changed $.disks decode-error"},
		"a panic with secrets": {`"web-canary"`, `null`, "breaking became-null $.name panic"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			c.drift(0, "record")
			c.change(test.old, test.new)
			result := c.drift(1, "check", "--format", "json", "-o", "out/r.html", "-o", "out/r.md", "-o", "out/r.sarif")
			equal(t, result.hides("canary").report().verdicts(), []string{test.want})
			lacks(t, fmt.Sprint(c.files("out")), "canary")
		})
	}
}

func TestAFailureThatNoChangeExplains(t *testing.T) {
	for rule, change := range map[string][]string{
		"read-panicked": {`"web-canary"`, `""`},
		"read-vanished": {`"live":true`, `"live":null`},
		"read-failed":   {`["a","b"]`, `"a"`},
		"read-hung":     {`"live":true`, `"live":true,"ready":false`},
	} {
		t.Run(rule, func(t *testing.T) {
			c := newCloud(t)
			c.setenv("DRIFT_TIMEOUT", "4s")
			c.change(change...)
			c.execute(c.command("record")).says("snapshots/estate.json")
			r := c.drift(1, "check", "--format", "json").hides("canary").report()
			equal(t, fmt.Sprint(r.of("breaking"), r.Findings[0].Addresses), "["+rule+" $] [cloud_vm.a]")
			c.providerIsGone()
		})
	}
}

func TestACrashInConfigure(t *testing.T) {
	c := newCloud(t)
	c.drift(0, "record")
	c.answers.Store("/account", `{"plan":null}`)
	c.drift(1, "check").says("could not be configured", "$.plan", cloudLine("crashes on a null plan"))
	c.providerIsGone()
}

func TestWhatARefreshCouldNotCheckIsAnError(t *testing.T) {
	c := newCloud(t)
	c.drift(0, "record")
	c.answers.Delete("/vms/1")
	c.answers.Store("/vms/2", strings.Replace(soundVM, `{"name":"debian"}`, "null", 1))
	c.drift(1, "check").says("cloud_vm.a: the API answered 502", "cloud_vm.b", "panics at")
	c.answers.Store("/vms/2", soundVM)
	for keys, message := range map[string]string{
		"state: state.json": "never reached drift; name the variable or attribute that holds the API's URL under `endpoints`",
		"state: state.json, endpoints: [CLOUD_URL], env: {CLOUD_TOKEN: wrong-canary}": "" +
			"the API answered 401; check the credentials",
		"state: state.json, endpoints: [CLOUD_ADDRESS]": "endpoints names CLOUD_ADDRESS, which holds no URL",
		"state: state.json, config: {endpont: x}":       `there is no argument "endpont"; use "endpoint"`,
		"import: [{type: cloud_vms, id: a}]":            "the provider has no such type",
		"endpoints: [CLOUD_URL]":                        "refresh has nothing to read",
	} {
		c.refresh(keys, "")
		c.drift(2, "check").says(message).hides("canary")
	}
}

func TestAnotherProbesFindingIsTried(t *testing.T) {
	c := newCloud(t)
	c.refresh("state: state.json, endpoints: [CLOUD_URL]", "- {name: tapes, files: [vm.yaml]}")
	c.write("vm.yaml", cassette(get("/vms/7", soundVM)))
	c.drift(0, "record")
	c.write("vm.yaml", cassette(get("/vms/7", strings.NewReplacer(`{"name":"debian"}`, "null", `"n"`, "null").Replace(soundVM))))
	for _, args := range [][]string{{"check"}, {"check", "tapes"}} {
		r := c.report(1, args...)
		equal(t, r.verdicts(), []string{"breaking became-null $.image panic", "warning became-null $.note unread"})
		equal(t, r.Findings[0].site(), cloudLine("crashes on a null image"))
	}
}

func TestNoProviderOutlivesDrift(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			c := newCloud(t)
			c.change(`"live":true`, `"live":true,"ready":false`)
			cmd := c.command("record")
			c.check(cmd.Start())
			eventually(t, "the read that hangs", func() bool { return c.requests.Load() == 2 })
			c.check(cmd.Process.Signal(signal))
			_ = cmd.Wait()
			eventually(t, "the provider to end", func() bool { return !c.providerRuns() })
			equal(t, c.exists("snapshots/estate.json"), false)
		})
	}
}

func TestEndpointsTakeAWildcard(t *testing.T) {
	c := newCloud(t)
	c.refresh("state: state.json, endpoints: ['CLOUD_*', 'OTHER_*']", "")
	c.drift(0, "record").hides("canary")
	contains(t, c.read("snapshots/estate.json"), "GET /vms/{id} 200")
}

func TestAllDataReadsTheDataSourcesThatCanBeRead(t *testing.T) {
	c := newCloud(t)
	c.refresh("all_data: true, endpoints: [CLOUD_URL]", "")
	c.drift(2, "record").says("no data source that can be read without an argument")
	c.binary = c.provider("cloudwide")
	c.refresh("all_data: true, endpoints: [CLOUD_URL]", "")
	forbidden := reply(http.StatusForbidden, `{}`)
	for _, name := range []string{"first", "newest", "oldest"} {
		c.answers.Store("/vms/"+name, forbidden)
	}
	c.drift(2, "record").says("no data source could be read; data.cloud_first: the API answered 403").hides("canary")

	c.answers.Store("/vms/newest", soundVM)
	c.drift(0, "record").says("are not watched: cloud_first, cloud_oldest")
	contains(t, c.read("snapshots/estate.json"), "GET /account 200", "data.cloud_newest")
	c.requests.Store(0)
	c.drift(0, "check", "--fail-on", "info").says("are not watched: cloud_first, cloud_oldest")
	equal(t, c.requests.Load(), 2)

	crashing := strings.Replace(soundVM, `{"name":"debian"}`, "null", 1)
	c.answers.Store("/vms/newest", crashing)
	c.drift(1, "check").says("$.image became null", "proven by reading data.cloud_newest")
	c.answers.Store("/vms/newest", forbidden)
	c.answers.Store("/vms/oldest", soundVM)
	c.drift(2, "check").says("data.cloud_newest: the API answered 403")
	c.drift(0, "record", "--reset").says("are not watched: cloud_first, cloud_newest")

	// Neither an outage nor a crash makes a data source one that needs an argument.
	c.answers.Delete("/vms/first")
	c.drift(2, "record").says("data.cloud_first: the API answered 502", "skip_data")
	c.answers.Store("/vms/first", crashing)
	c.drift(1, "record").says("data.cloud_first crashes the provider")
	c.drift(1, "check").says("data.cloud_first crashes the provider")
	c.refresh("all_data: true, skip_data: [cloud_first], endpoints: [CLOUD_URL]", "")
	c.drift(0, "record", "--reset")
}

func TestAnOrdinaryWordInTheEnvironmentHidesNoKey(t *testing.T) {
	c := newCloud(t)
	c.change(`"note"`, `"default_note"`)
	c.drift(0, "record")
	c.setenv("CACHE_KEY", "default")
	c.drift(0, "check", "--fail-on", "info")
}

func TestAResourceIsReadOnlyWithItsOwnProviderConfiguration(t *testing.T) {
	c := newCloud(t)
	const second = `"name":"b","provider":"provider[\"example.test/acme/cloud\"]`
	c.write("state.json", strings.Replace(c.read("state.json"), second, second+".west", 1))
	c.answers.Store("/vms/2", reply(http.StatusNotFound, "{}"))
	c.drift(0, "record").says("1 resource of another provider configuration went unchecked (cloud_vm.b)", "alias: west")

	c.answers.Store("/vms/2", strings.Replace(soundVM, `{"name":"debian"}`, "null", 1))
	const keys = "state: state.json, endpoints: [CLOUD_URL]"
	c.refresh(keys, fmt.Sprintf("- {name: west, refresh: {provider: {binary: %s}, alias: west, %s}}", c.binary, keys))
	c.drift(0, "check", "estate").hides("unchecked")
	c.drift(1, "record", "west").says("cloud_vm.b").hides("cloud_vm.a")
}

func TestManyResourcesThatFailForOneReasonAreOneError(t *testing.T) {
	c := newCloud(t)
	var resources [][2]string
	for i := range 40 {
		resources = append(resources, [2]string{fmt.Sprint("cloud_vm.vm", i), fmt.Sprintf(`{"id":"%d"}`, i+100)})
	}
	c.write("state.json", rawState(resources...))
	c.drift(2, "record").says("40 resources (cloud_vm.vm0, ", "502", "with 1 error")
}
