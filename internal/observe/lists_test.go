package observe

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
)

// contractOf infers the contract of one answer to a GET.
func contractOf(t *testing.T, route, body string) *schema.Contract {
	t.Helper()
	sample := infer.Sample{At: schema.ContextOf(&schema.Answer{})}
	read, err := traffic.ReadBody(strings.NewReader(body), "", infer.New(infer.Options{}), sample)
	if err != nil {
		t.Fatal(err)
	}
	read.ID = schema.Call{Method: "GET", Route: route}.Answered(200)
	infer.FinishContract(read.Contract, infer.Options{})
	return read.Contract
}

func TestAnEmptyListIsToldFromAnObjectThatHasOne(t *testing.T) {
	tests := []struct {
		route, body string
		want        bool
	}{
		{"/vms", `[]`, true},
		{"/vms", `{}`, true},
		{"/vms", `{"vms": null, "total": 0}`, true},
		{"/ssh-keys", `{"ssh_keys": [], "pages": [1]}`, true},
		{"/vms", `{"id": "zones/a/vms", "items": []}`, true},
		{"/search", `{"request_id": "a", "data": {"hits": []}, "links": [{"rel": "self"}]}`, true},
		{"/vms", `[{"tags": []}]`, false},
		{"/vms", `{"vms": [{"tags": []}], "removed": []}`, false},
		{"/vms/{id}", `{"size": 1, "tags": []}`, false},
		{"/account", `{"account": {"id": 1, "teams": []}}`, false},
		{"/settings", `{"errors": [], "result": {"mode": "strict"}}`, false},
	}
	for _, test := range tests {
		if got := infer.IsEmptyList(contractOf(t, test.route, test.body)); got != test.want {
			t.Errorf("%s %s: got %t", test.route, test.body, got)
		}
	}
}
