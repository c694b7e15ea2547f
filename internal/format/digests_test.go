package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/support/difftest"
)

func TestAChangeThatIsNotComparedIsNoted(t *testing.T) {
	const (
		openAPI = `{"openapi":"3.0.0","paths":{"/a":{"get":{"responses":{"200":{"content":{"application/json":
			{"schema":{"properties":{"description":{"type":"string"%s}}}}}}}}}}}`
		discovery = `{"kind":"discovery#restDescription","name":"a","version":"v1","schemas":{"Unused":{%s}},
			"methods":{"get":{"httpMethod":"GET","path":"a"}}}`
		smithy = `{"smithy":"2.0","shapes":{"a#S":{"type":"service","operations":[{"target":"a#Get"}]},
			"a#Get":{"type":"operation","output":{"target":"a#Out"}},
			"a#Out":{"type":"structure","members":{"A":{"target":"a#A"}}},"a#A":{%s}}}`
		resource = `{"typeName":"A::B::C","primaryIdentifier":["/properties/a"],"properties":{"a":{"type":"string"%s}}}`
		graphQL  = `type Query { a(first: Int%s): String }`
	)
	for _, tc := range []struct{ model, before, after, want string }{
		{openAPI, ``, `,"x-unheard-of":1`, "x-unheard-of"},
		{openAPI, `,"maxLength":2`, `,"maxLength":1`, "maxLength"},
		{openAPI, `,"x-a":[1,2],"title":"a"`, `,"title":"b","x-a":[2,1.0]`, ""},
		{discovery, `"type":"string"`, `"type":"integer"`, "no finding shows how"},
		{discovery, `"description":"a"`, `"description":"b"`, ""},
		{smithy, `"type":"string"`, `"type":"blob"`, "type blob"},
		{resource, ``, `,"insertionOrder":false`, "insertionOrder"},
		{graphQL, ` = 1`, ` = 2`, "default values"},
		{graphQL, ``, ` @cost(weight: 1)`, "@cost"},
	} {
		before := difftest.Stored(difftest.Read(fmt.Sprintf(tc.model, tc.before)))
		notes := strings.Join(diff.Compare(before, difftest.Read(fmt.Sprintf(tc.model, tc.after))).Notes, "\n")
		if !strings.Contains(notes, tc.want) || tc.want == "" && notes != "" {
			t.Errorf("%s to %s: got %q, want %q", tc.before, tc.after, notes, tc.want)
		}
	}
}
