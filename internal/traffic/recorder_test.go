package traffic_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// exchange takes a request line such as "GET /vms/1", and the two bodies.
func exchange(line, sent, answer string) traffic.Exchange {
	method, url, _ := strings.Cut(line, " ")
	request := traffic.Request{Method: method, URL: url, RequestBody: sent}
	return traffic.Exchange{Request: request, Status: http.StatusOK, Body: []byte(answer)}
}

func recorded(t *testing.T, exchanges ...traffic.Exchange) *schema.Set {
	t.Helper()
	recorder := traffic.NewRecorder(traffic.Origin{Test: "test"}, infer.Options{}, nil)
	for _, e := range exchanges {
		if err := recorder.Add(e); err != nil {
			t.Fatal(err)
		}
	}
	set := recorder.Set()
	traffic.LearnRoutes(set, route.Templater{})
	infer.Finish(set, infer.Options{})
	return set
}

// expectFinding expects one harmful finding, on the given contracts, and returns it.
func expectFinding(t *testing.T, before, after *schema.Set, want, contracts string) *finding.Finding {
	t.Helper()
	findings := diff.Group(formattest.Probe, diff.Compare(before, after).Differences)
	finding.Sort(findings)
	if got := formattest.Harmful(findings); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	if got := fmt.Sprint(findings[0].Contracts); !strings.Contains(got, contracts) {
		t.Errorf("it is on %s, want %s", got, contracts)
	}
	return findings[0]
}

func TestCallsToOneURLAreToldApart(t *testing.T) {
	const disks = `{"query":"query Disks { disks { gb } }"}`
	vms := exchange("POST /", "Action=ListVms&Version=1", `{"vms":1}`)
	before := recorded(t, vms, exchange("POST /", disks, `{"disks":1,"gb":1}`))
	after := recorded(t, exchange("POST /", disks, `{"disks":1}`))
	expectFinding(t, before, after, "field-removed $.gb", "[POST / (Disks) 200]")
}

func TestOneCauseOnManyEndpointsIsOneFinding(t *testing.T) {
	const with, without = `{"id":1,"disk":1}`, `{"id":1}`
	read := exchange("GET /vms/1", "", with)
	before := recorded(t, read, exchange("PUT /vms/1", "", with), exchange("POST /vms", "", with))
	after := recorded(t, read,
		exchange("GET /vms/2", "", without), exchange("PUT /vms/1", "", without), exchange("POST /vms", "", without))
	f := expectFinding(t, before, after, "became-optional $.disk", "[GET /vms/{id} 200 POST /vms 200 PUT /vms/{id} 200]")
	if !strings.Contains(f.Message, "3 of 4 responses") {
		t.Errorf("the message is %q", f.Message)
	}
}

func TestGraphQLMayStartWithACommentOrFragment(t *testing.T) {
	ask := func(query, answer string) *schema.Set {
		return recorded(t, exchange("POST /graphql", `{"query":`+formattest.Quote(query)+`}`, answer))
	}
	for _, query := range []string{
		"# the {first} one\nquery VM { vm { id } }",
		`fragment F on VM { id tag(name: "}") { id } } query VM { vm { ...F } }`,
		"query VM { # all\n ...Q }",
	} {
		for _, old := range []string{"query VM { vm { id } }", ""} {
			before := ask(old, `{"data":{"vm":{"id":1}}}`)
			expectFinding(t, before, ask(query, `{"data":{"vm":null}}`), "became-null $.data.vm", "VM")
		}
	}
}

func TestWhatARequestCalls(t *testing.T) {
	for _, tc := range []struct {
		line, body, operation string
		onlyReads             bool
	}{
		{"GET /vms", "", "", true},
		{"POST /vms", `{"query":"not graphql"}`, "", false},
		{"GET /?Action=DeleteVm", "", "DeleteVm", false},
		{"POST /", "Action=DescribeVms&Version=1", "DescribeVms", true},
		{"POST /", "Action=i-0abc1234", "", false},
		{"POST /rpc", `{"jsonrpc":"2.0","method":"vm.create"}`, "vm.create", false},
		{"POST /graphql", `{"query":"{ mine: viewer { id } }"}`, "viewer", true},
		{"POST /graphql", `{"query":"mutation Stop { stop }"}`, "Stop", false},
	} {
		request := exchange(tc.line, tc.body, "").Request
		if request.Operation() != tc.operation || request.OnlyReads() != tc.onlyReads {
			t.Errorf("%+v: got %q and %t", tc, request.Operation(), request.OnlyReads())
		}
	}
}

func TestAnAnswerIsFiledWithItsQuestion(t *testing.T) {
	create := exchange("POST /vms", `{"size":1}`, `{"id":7}`)
	for _, tc := range []struct {
		why        string
		earlier    []traffic.Exchange
		url, query string
		after      schema.History
	}{
		{"untouched", nil, "/vms/7", "", ""},
		{"created", []traffic.Exchange{create}, "/vms/7", "", schema.Written},
		{"another was created", []traffic.Exchange{create}, "/vms/8", "", ""},
		{"deleted", []traffic.Exchange{create, exchange("DELETE /vms/7", "", "")}, "/vms/7", "", schema.Deleted},
		{"paging is no question", nil, "/vms/7?page=2&expand=a&tag.3=b&i-0abc1234=c", "*&expand&tag.N", ""},
	} {
		set := recorded(t, append(tc.earlier, exchange("GET "+tc.url, "", `{"id":7}`))...)
		got := set.Contracts[schema.Call{Method: "GET", Route: "/vms/{id}"}.Answered(200)].Questions[0]
		if got.Query != tc.query || got.After != tc.after {
			t.Errorf("%s: got %+v", tc.why, got)
		}
	}
}

func TestAFieldThatWasSentIsAnEcho(t *testing.T) {
	for sent, want := range map[string]schema.Echo{
		`{"vm":{"diskSize":1}}`:        schema.AlwaysSent,
		`{"disk_size":1}`:              schema.AlwaysSent,
		`vm.1.disk_size=1`:             schema.AlwaysSent,
		`[{"disk_size":1},{}]`:         schema.PartlySent,
		`{"disk_size":null}`:           schema.Unsent,
		`{"disk_size":"another type"}`: schema.AlwaysSent,
		`{"other":1}`:                  schema.Unsent,
	} {
		root := recorded(t, exchange("POST /vms", sent, `{"vm":{"disk_size":1}}`)).Sorted()[0].Root
		if got := root.Fields["vm"].Fields["disk_size"].Support().Echo; got != want {
			t.Errorf("%s: got level %d, want %d", sent, got, want)
		}
	}
}

func TestABodyThatCannotBeDecoded(t *testing.T) {
	for body, want := range map[string]schema.Bodies{
		"\uFEFF{}":          schema.DecodedBody,
		`<vm><a>1</a></vm>`: schema.DecodedBody,
		``:                  schema.EmptyBody,
		`{"a":[1,`:          schema.CutBody,
		`<html><p>`:         schema.HTMLBody,
		`<vm></disk>`:       schema.XMLBody,
		`{} and more`:       schema.TextBody,
	} {
		contract := recorded(t, exchange("GET /vms", "", body)).Sorted()[0]
		if contract.Opaque != want || (contract.Root != nil) != (want == schema.DecodedBody) {
			t.Errorf("%q: got %q and the tree %v, want %q", body, contract.Opaque, contract.Root, want)
		}
	}
}

// A body with a byte order mark is read apart and merged in, and the next one is read into the merged tree.
func TestReadingGoesOnAfterAMerge(t *testing.T) {
	root := recorded(t,
		exchange("GET /vms", "", `{"a":1}`),
		exchange("GET /vms", "", "\uFEFF"+`{"b":1,"a":1}`),
		exchange("GET /vms", "", `{"b":1,"a":1}`),
	).Sorted()[0].Root
	if a := root.Fields["a"]; a.Optional || a.Seen.Total() != 3 {
		t.Errorf("a key that all three bodies have was seen %d times", a.Seen.Total())
	}
}
