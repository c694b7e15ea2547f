package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatCountsAsAChange(t *testing.T) {
	for name, tc := range map[string]struct {
		old, new string
		want     []string
	}{
		"values and key order":            {`{"a":1,"b":"x"}`, `{"b":"y","a":2}`, nil},
		"a list that was already empty":   {`{"l":[{"a":1}]} {"l":[]}`, `{"l":[]}`, nil},
		"a parent that was already null":  {`{"o":{"a":1}} {"o":null}`, `{"o":null}`, nil},
		"a type for a field always null":  {`{"a":null}`, `{"a":{"b":1}}`, nil},
		"an optional key not seen":        {`{"a":1,"b":1} {"a":1}`, `{"a":1}`, nil},
		"an integer for a fraction":       {`{"a":1.5}`, `{"a":2}`, nil},
		"spellings of RFC 3339":           {`{"t":"2026-01-01T00:00:00Z"}`, `{"t":"2026-01-01T00:00:00.5\u002B01:00"}`, nil},
		"IPv6 for IPv4":                   {`{"ip":"10.0.0.1"}`, `{"ip":"fe80::1"}`, nil},
		"a name that was a number":        {`{"name":"2024"}`, `{"name":"web"}`, nil},
		"an emptied description":          {`{"description":"x"}`, `{"description":""}`, nil},
		"other labels":                    {`{"labels":{"env":"a"}}`, `{"labels":{"team":"b"}}`, nil},
		"other ids as keys":               {`{"m":{"i-0abc1234":{"a":1}}}`, `{"m":{"i-0def5678":{"a":1}}}`, nil},
		"other regions as keys":           {`{"us-east-1":1,"eu-west-2":1}`, `{"ap-south-1":1}`, nil},
		"other names as keys":             {`{"ann":{"a":1,"b":1},"bo":{"a":1,"b":1}}`, `{"cy":{"a":1,"b":1},"di":{"a":1,"b":1}}`, nil},
		"other users as keys":             {`{"users":{"ann":{"a":1},"bo":{"a":1}}}`, `{"users":{"cy":{"a":1}}}`, nil},
		"other named places as keys":      {`{"regions":{"eastus":1,"uksouth":2}}`, `{"regions":{"eastus":1}}`, nil},
		"other hosts as keys":             {`{"certs":{"a.example.com":1}}`, `{"certs":{"b.example.com":1}}`, nil},
		"other tokens as keys":            {`{"m":{"qZxKpLwTfRbNvYcHdJsMgA":1}}`, `{"m":{}}`, nil},
		"a choppy name is no token":       {`{"isDnsForIpV6OnByDefault":1,"a":1}`, `{"a":1}`, []string{"field-removed $.isDnsForIpV6OnByDefault"}},
		"a map on one side only":          {`{"m":{"a.x":1,"b.x":1,"c.x":1}}`, `{"m":{"d":1}}`, nil},
		"a change inside a map":           {`{"m":{"1":{"a":1}}}`, `{"m":{"2":{"a":1},"3":{"a":null}}}`, []string{"became-null $.m.*.a"}},
		"a record beside an id key":       {`{"ok":true,"n":1,"123":{"a":1}}`, `{"n":1,"456":{"a":1}}`, []string{"field-removed $.ok"}},
		"two like records are no map":     {`{"from":{"a":1,"b":1},"to":{"a":1,"b":1}}`, `{"from":{"a":1,"b":1}}`, []string{"field-removed $.to"}},
		"numbered fields are no map":      {`{"ipv4":1,"sha256":1,"x509":1}`, `{"ipv4":1,"x509":1}`, []string{"field-removed $.sha256"}},
		"a vanished object is one":        {`{"k":1,"o":{"a":1,"b":{"c":1}}}`, `{"k":1}`, []string{"field-removed $.o"}},
		"a retyped object is one":         {`{"o":{"a":1,"b":1}}`, `{"o":[{"a":1}]}`, []string{"type-changed $.o"}},
		"a sometimes empty object is one": {`{"o":{"a":1,"b":1}}`, `{"o":{"a":1,"b":1}} {"o":{}}`, []string{"object-emptied $.o"}},
		"one odd element":                 {`[{"ip":"a"}]`, `[{"ip":"a"},{"ip":null},{"ip":"a"}]`, []string{"became-null $[*].ip"}},
		"a duplicate hides no absence":    {`{"a":1,"b":1}`, `{"a":1,"a":1,"b":1} {"b":1}`, []string{"became-optional $.a"}},
		"an escaped key is the same key":  {`{"é":1}`, `{"\u00e9":1} {"é":1}`, nil},
		"an odd key":                      {`{"a.b":1,"it's":1,"c":1}`, `{"a.b":null,"it's":null,"c":1}`, []string{`became-null $['a.b']`, `became-null $['it\'s']`}},
		"a null body":                     {`{"a":1}`, `null`, []string{"became-null $"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("old.json", tc.old)
			w.write("new.json", tc.new)
			equal(t, w.report(0, "diff", "old.json", "new.json", "--fail-on", "never").harmful(), tc.want)
		})
	}
}

func TestURLsBecomeTemplates(t *testing.T) {
	w := newWorkspace(t)
	routes := map[string]string{
		"/v1/zones/fr-par-1/servers/7f7aee1e-e45d-469a-95b5-8cca54af7f60": "/v1/zones/{zone}/servers/{id}",
		"/compute/v1/projects/acme/regions/europe-west4/routers":          "/compute/v1/projects/{id}/regions/{region}/routers",
		"/2010-04-01/Accounts/AC0f3a9b27c41d.json":                        "/2010-04-01/Accounts/{id}.json",
		"/v1alpha1/instances/web-1:start":                                 "/v1alpha1/instances/{id}:start",
		"/repos/ann/widgets/issues/4":                                     "/repos/{id}/{id}/issues/{id}",
		"/users/ann%40example.com/keys":                                   "/users/{id}/keys",
		"/project/jenkins":                                                "/project/{id}",
		"/project/jenkins/builds":                                         "/project/{id}/builds",
		"/users/me":                                                       "/users/me",
		"/products/servers":                                               "/products/servers",
		"/servers/12/user_data":                                           "/servers/{id}/user_data",
		"/teams/ops/daily":                                                "/teams/{team}/daily",
	}
	var calls []call
	for url := range routes {
		calls = append(calls, get(url, `{"name":"jenkins"}`))
	}
	w.write("api.har", har(calls...))
	w.configure("probes: [{name: api, files: api.har, routes: ['/teams/{team}/daily']}]")
	w.drift(0, "record")
	for _, template := range routes {
		contains(t, w.read("snapshots/api.json"), `"GET `+template+` 200"`)
	}
}

func TestCallsToOneURLAreToldApart(t *testing.T) {
	w := newWorkspace(t)
	post := func(request, body string) call { return call{"POST", "/", 200, body, request} }
	vms, disks := `Action=ListVms&Version=1`, `{"query":"query Disks { disks { gb } }"}`
	w.write("old.har", har(post(vms, `{"vms":1}`), post(disks, `{"disks":1,"gb":1}`)))
	w.write("new.har", har(post(disks, `{"disks":1}`)))
	r := w.report(1, "diff", "old.har", "new.har")
	equal(t, r.harmful(), []string{"field-removed $.gb"})
	equal(t, r.Findings[0].Contracts, []string{"POST / (Disks) 200"})
}

func TestOneCauseOnManyEndpointsIsOneFinding(t *testing.T) {
	w := newWorkspace(t)
	with, without := `{"id":1,"disk":1}`, `{"id":1}`
	w.write("old.har", har(get("/vms/1", with), call{"PUT", "/vms/1", 200, with, ""}, call{"POST", "/vms", 200, with, ""}))
	w.write("new.har", har(get("/vms/1", with), get("/vms/2", without), call{"PUT", "/vms/1", 200, without, ""}, call{"POST", "/vms", 200, without, ""}))
	r := w.report(1, "diff", "old.har", "new.har")
	equal(t, r.harmful(), []string{"became-optional $.disk"})
	equal(t, r.Findings[0].Contracts, []string{"GET /vms/{id} 200", "POST /vms 200", "PUT /vms/{id} 200"})
	contains(t, r.Findings[0].Message, "3 of 4 responses")
}

func TestUnrelatedRecordingsAreNotClean(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.har", har(get("/vms", `{"a":1}`)))
	w.write("new.har", har(get("/disks", `{"a":1}`)))
	w.drift(2, "diff", "old.har", "new.har").says("nothing could be compared")
}

func TestOnlyEnumsAreStored(t *testing.T) {
	w := newWorkspace(t)
	w.write("api.jsonl", strings.Repeat(`{"status":"running","login":"ann","token_type":"bearer","secrets":{"kind":"sealed"},"home":{"city":"Austin","state":"Texas"}}`+"\n", 5))
	w.configure("probes: [{name: api, files: api.jsonl}]")
	w.drift(0, "record")
	contains(t, w.read("snapshots/api.json"), `"enum": ["running"]`)
	lacks(t, w.read("snapshots/api.json"), "ann", "bearer", "sealed", "Austin", "Texas")

	w.configure("enums: false\nprobes: [{name: api, files: api.jsonl}]")
	w.drift(0, "record")
	lacks(t, w.read("snapshots/api.json"), "running")
}

func TestMapOverrides(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"quota":{"cpu":1,"ram":1},"labels":{"tier":"a","os":"b"}}`)
	w.write("new.json", `{"quota":{"cpu":1},"labels":{"os":"b"}}`)
	equal(t, w.report(1, "diff", "old.json", "new.json").harmful(), []string{"field-removed $.quota.ram"})
	w.configure("maps: [$.quota]\nobjects: [$.labels]")
	equal(t, w.report(1, "diff", "old.json", "new.json").harmful(), []string{"field-removed $.labels.tier"})
}

func TestSizeLimit(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.json", `{"text":"x"}`)
	w.write("new.json", fmt.Sprintf(`{"text":%q}`, strings.Repeat("x", 4<<20)))
	w.drift(1, "diff", "old.json", "new.json", "--fail-on", "warning").says("grew past 4 MiB")
}
