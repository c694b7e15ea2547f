package diff

import (
	"testing"

	"github.com/drift/drift/internal/diff/pairing"
	"github.com/drift/drift/internal/schema"
)

func callWith(statuses []schema.Status) *pairing.Call {
	call := &pairing.Call{ByStatus: map[schema.Status]*schema.Contract{}}
	for _, status := range statuses {
		call.ByStatus[status] = &schema.Contract{}
	}
	return call
}

func TestOutcomeChanges(t *testing.T) {
	type statuses = []schema.Status
	for _, tc := range []struct {
		was, is statuses
		after   schema.History
		want    outcome
	}{
		{statuses{200}, statuses{404}, "", nowFails},
		{statuses{200, 404}, statuses{404}, schema.Written, nowFails},
		{statuses{200, 404}, statuses{404}, schema.Deleted, unchanged},
		{statuses{200}, statuses{503, 200}, "", unchanged},
		{statuses{200}, statuses{304}, "", unchanged},
		{statuses{404}, statuses{403}, schema.Deleted, notFoundChanged},
		{statuses{404}, statuses{429}, "", unchanged},
		{statuses{404}, statuses{500, 404}, "", unchanged},
		{statuses{200, 404}, statuses{200}, "", nowFound},
		{statuses{404}, statuses{200, 404}, "", unchanged},
		{statuses{201}, statuses{200}, "", successChanged},
		{statuses{200, 201}, statuses{200}, "", unchanged},
		{statuses{400}, statuses{422}, "", unchanged},
	} {
		call := pairing.CallPair{Old: callWith(tc.was), New: callWith(tc.is)}
		if got, _ := outcomeOf(call, schema.Question{After: tc.after}, tc.was, tc.is, tc.is[0]); got != tc.want {
			t.Errorf("%+v: got %d", tc, got)
		}
	}
}

func TestKeysThatLeadToANextPage(t *testing.T) {
	for key, want := range map[string]bool{
		"NextToken": true, "next_page_token": true, "@odata.nextLink": true, "next": true,
		"ContinuationToken": true, "cursor": true,
		"next_run_at": false, "nextHop": false, "token": false, "cursor_style": false,
	} {
		if LeadsToNextPage(key) != want {
			t.Errorf("%s: not %t", key, want)
		}
	}
}

func TestRenamedKeysAreAlike(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"created_at", "createdAt"}: true, {"name", "display_name"}: true, {"colour", "color"}: true, {"size", "zone"}: false,
	} {
		if namesAlike(pair[0], pair[1]) != want {
			t.Errorf("%q: not %t", pair, want)
		}
	}
}
