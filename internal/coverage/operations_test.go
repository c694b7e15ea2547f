package coverage

import (
	"fmt"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

func TestOperationsAreCountedByType(t *testing.T) {
	answering := func(labels ...string) *schema.Set {
		return &schema.Set{Contracts: map[schema.ID]*schema.Contract{{}: {Resources: labels}}}
	}
	tests := answering("acme_vm", "acme_key")
	tests.Operations = map[string][]string{"acme_vm": {"create", "delete"}, "acme_key": {"create"}}
	w := watchers{answers: map[string]*schema.Set{"tests": tests, "estate": answering("acme_vm", "data.acme_vm")}}
	types := finding.Readers{schema.ReaderOf("acme_key"), schema.ReaderOf("acme_vm"), schema.ReaderOf("data.acme_vm")}

	tally := w.types(types.Names(), "", nil)
	got := fmt.Sprint(w.addOperations(tally, types))
	for _, item := range tally.Items {
		got += fmt.Sprint("\n", item.Tried, item.Untried)
	}
	const want = `[{create 2 2} {read 3 2} {update 2 0} {delete 2 1}]
[create] [read update delete]
[create read delete] [update]
[read] []`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
