package route_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

func TestTemplatesWithoutAnswers(t *testing.T) {
	templater := route.Templater{Routes: []string{"/teams/{team}/daily"}, Secrets: []string{"opensesame"}}
	for path, want := range map[string][2]string{
		"/v1/zones/fr-par-1/vms/17":   {"/v1/zones/{zone}/vms/{id}", "/v1/zones/{zone}/vms/{id}"},
		"/users/ann/keys":             {"/users/ann/keys", "/users/{id}/keys"},
		"/apis/k8s.io/v1/keys":        {"/apis/k8s.io/v1/keys", "/apis/k8s.io/v1/keys"},
		"/users/me":                   {"/users/me", "/users/me"},
		"/instances/web-1:start":      {"/instances/{id}:start", "/instances/{id}:start"},
		"/repos/ann/widgets":          {"/repos/{id}/{id}", "/repos/{id}/{id}"},
		"/teams/ops/daily":            {"/teams/{team}/daily", "/teams/{team}/daily"},
		"/2010-04-01/hook/opensesame": {"/2010-04-01/hook/{id}", "/2010-04-01/hook/{id}"},
	} {
		if got := [2]string{templater.Spelled(path), templater.Template(path)}; got != want {
			t.Errorf("%s is spelled and guessed as %q, want %q", path, got, want)
		}
	}
}

func TestRoutesAreLearnedFromAnswers(t *testing.T) {
	type exchange struct{ url, body string }
	for _, tc := range []struct {
		why       string
		exchanges []exchange
		want      string
	}{
		{"its own id", []exchange{{"/checks/browser/qwe-rty", `{"public_id":"qwe-rty"}`}}, "/checks/browser/{id}"},
		{"an id from the list", []exchange{{"/site", `[{"id":"nl-ams"}]`}, {"/site/nl-ams/load", `{}`}}, "/site /site/{id}/load"},
		{"one thing, not a list", []exchange{{"/users/james", `{"id":7}`}}, "/users/{id}"},
		{"a list", []exchange{{"/users/keys", `[{"id":7}]`}}, "/users/keys"},
		{"siblings that answer alike", []exchange{{"/user/ann", `{"a":1,"b":1}`}, {"/user/bo", `{"a":1,"b":1}`}}, "/user/{id}"},
		{"siblings that do not", []exchange{{"/engines/sql", `{"a":1}`}, {"/engines/kv", `{"b":1}`}}, "/engines/kv /engines/sql"},
		{"a word that is a key of the answer", []exchange{{"/engines/sql/config", `{"sql":1}`}}, "/engines/sql/config"},
		{"a word with members of its own", []exchange{{"/engines/sql/17", `{"a":1}`}}, "/engines/sql/{id}"},
		{"lists in one envelope", []exchange{{"/account/events", `{"data":[],"page":1}`}, {"/account/logins", `{"data":[],"page":1}`}}, "/account/events /account/logins"},
		{"a word after a collection, for want of evidence", []exchange{{"/users/ann", `{"a":1}`}}, "/users/{id}"},
	} {
		recorder := traffic.NewRecorder(traffic.Origin{}, infer.Options{}, nil)
		for _, e := range tc.exchanges {
			request := traffic.Request{Method: "GET", URL: e.url}
			if err := recorder.Add(traffic.Exchange{Request: request, Status: 200, Body: []byte(e.body)}); err != nil {
				t.Fatal(err)
			}
		}
		set := recorder.Set()
		traffic.LearnRoutes(set, route.Templater{})
		var routes []string
		for _, contract := range set.Sorted() {
			routes = append(routes, contract.ID.Route)
		}
		if got := strings.Join(routes, " "); got != tc.want {
			t.Errorf("%s: %s, want %s", tc.why, got, tc.want)
		}
	}
}

func TestRoutesThatMayBeOne(t *testing.T) {
	for _, tc := range []struct {
		old, new              string
		overlapping, siblings int
	}{
		{"/users/{}", "/users/ann", 1, 0},
		{"/a/{}/b/x", "/a/y/b/{}", 1, 0},
		{"/user/ann", "/user/bo", 0, 1},
		{"/v1/vms", "/v1/disks", 0, 0},
		{"/users/{}", "/users/{}", 0, 0},
		{"/users/{}", "/users/ann/keys", 0, 0},
		{"/users/{}.json", "/users/ann", 0, 0},
	} {
		before := []schema.Call{{Route: tc.old}}
		after := []schema.Call{{Route: tc.new}}
		if len(route.Overlapping(before, after)) != tc.overlapping || len(route.Siblings(before, after)) != tc.siblings {
			t.Errorf("%+v: got %v and %v", tc, route.Overlapping(before, after), route.Siblings(before, after))
		}
	}
}

func TestURLsBecomeTemplates(t *testing.T) {
	const uuid = "7f7aee1e-e45d-469a-95b5-8cca54af7f60"
	routes := map[string]string{
		"/v1/zones/fr-par-1/servers/" + uuid:                  "/v1/zones/{zone}/servers/{id}",
		"/compute/v1/projects/acme/regions/europe-west4/nats": "/compute/v1/projects/{id}/regions/{region}/nats",
		"/2010-04-01/Accounts/AC0f3a9b27c41d.json":            "/2010-04-01/Accounts/{id}.json",
		"/v1alpha1/instances/web-1:start":                     "/v1alpha1/instances/{id}:start",
		"/repos/ann/widgets/issues/4":                         "/repos/{id}/{id}/issues/{id}",
		"/users/ann%40example.com/keys":                       "/users/{id}/keys",
		"/project/jenkins":                                    "/project/{id}",
		"/project/jenkins/builds":                             "/project/{id}/builds",
		"/users/me":                                           "/users/me",
		"/products/servers":                                   "/products/servers",
		"/servers/12/user_data":                               "/servers/{id}/user_data",
		"/teams/ops/daily":                                    "/teams/{team}/daily",
	}
	own := []string{"/teams/{team}/daily"}
	recorder := traffic.NewRecorder(traffic.Origin{}, infer.Options{}, own)
	for url := range routes {
		request := traffic.Request{Method: "GET", URL: url}
		if err := recorder.Add(traffic.Exchange{Request: request, Status: 200, Body: []byte(`{"name":"jenkins"}`)}); err != nil {
			t.Fatal(err)
		}
	}
	set := recorder.Set()
	traffic.LearnRoutes(set, route.Templater{Routes: own})
	for url, template := range routes {
		if set.Contracts[schema.Call{Method: "GET", Route: template}.Answered(200)] == nil {
			t.Errorf("%s did not become %s", url, template)
		}
	}
}
