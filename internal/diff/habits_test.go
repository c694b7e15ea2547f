package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/recordingtest"
)

func call(method, url string, status int, request, body string) recordingtest.Call {
	return recordingtest.Call{Method: method, URL: url, Status: status, Request: request, Body: body}
}

// readBack creates a machine with some members, and then reads it once for each answer.
func readBack(id int, sent string, answers ...string) tape {
	calls := tape{create(`{"vm":{"name":"a"`+sent+`}}`, fmt.Sprintf(`{"id":%d}`, id))}
	for _, answer := range answers {
		calls = append(calls, vm(id, `"name":"a"`+answer))
	}
	return calls
}

type pair struct {
	before, after tests
	want          string
}

func expectEach(t *testing.T, cases map[string]pair) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if tc.want == "" {
				expectFindings(t, tc.before, tc.after)
			} else {
				expectFindings(t, tc.before, tc.after, tc.want)
			}
		})
	}
}

func TestAWriteReadsBack(t *testing.T) {
	const small = `,"size":1`
	const large = `,"size":2`
	kept := readBack(1, small, small)
	unset := readBack(2, "", "")
	one := func(sent string, answers ...string) tests { return tests{"a": readBack(1, sent, answers...)} }
	three := func(prefix, answer string) tests {
		all := tests{}
		for id := range 3 {
			all[fmt.Sprint(prefix, id)] = readBack(id+1, small, answer)
		}
		return all
	}
	const changed = "warning not-read-back $.size"
	const rules = `,"rules":[{"port":1},{"port":2}]`
	xml := func(got string) tests {
		return tests{"a": {call("PUT", "/vms/1", 200, "<Vm><Size>1</Size></Vm>", "<R><Vm><Size>"+got+"</Size></Vm></R>")}}
	}
	expectEach(t, map[string]pair{
		"another value":      {one(small, small), one(small, large), changed},
		"in renamed tests":   {three("a", small), three("b", large), changed},
		"in XML":             {xml("1"), xml("2"), "warning not-read-back $.R.Vm.Size"},
		"another was sent":   {one(small, small), one(large, large), ""},
		"a moment later":     {one(small, small), one(small, large, small), ""},
		"it never did":       {one(small, large), one(small, `,"size":3`), ""},
		"only in a new test": {tests{"a": kept, "b": kept}, tests{"a": kept, "c": readBack(2, small, large)}, ""},
		"a new type":         {one(small, small), one(small, `,"size":"big"`), "breaking type-changed $.size"},
		"an optional key is dropped": {
			tests{"a": kept, "b": unset}, tests{"a": readBack(1, small, ""), "b": unset}, changed,
		},
		"a list in another order": {one(rules, rules), one(rules, `,"rules":[{"port":2},{"port":1}]`), ""},
		"a list loses an element": {
			one(rules, rules), one(rules, `,"rules":[{"port":2}]`), "warning not-read-back $.rules[*].port",
		},
		"a default": {
			tests{"a": kept, "b": unset}, tests{"a": kept, "b": readBack(2, "", large)}, "warning default-returned $.size",
		},
		"a default for null": {
			tests{"a": kept, "b": readBack(2, `,"size":null`, "")}, tests{"a": kept, "b": readBack(2, `,"size":null`, large)},
			"warning default-returned $.size",
		},
		"a default in a new test": {tests{"a": kept, "b": unset}, tests{"a": kept, "c": readBack(2, "", large)}, ""},
		"a value from an earlier write": {
			tests{"a": kept, "b": unset},
			tests{"a": append(readBack(1, small), call("PATCH", "/vms/1", 204, `{"name":"a"}`, ""), kept[1])}, "",
		},
		"a default that no test had looked for": {one(small, small), one("", large), ""},
	})
}

func TestACreatedObjectIsListed(t *testing.T) {
	const other = `[{"id":7}]`
	const both = `[{"id":7},{"id":1}]`
	created := create(`{"name":"a"}`, `{"id":1}`)
	then := func(calls ...recordingtest.Call) tests { return tests{"a": append(tape{created}, calls...)} }
	listed := then(get("/vms", both))
	rpc := func(list string) tests {
		return tests{"a": {call("POST", "/?Action=CreatePolicy", 200, `{"Name":"p"}`, "{}"), call("POST", "/?Action=ListPolicies", 200, "", list)}}
	}
	expectEach(t, map[string]pair{
		"no longer":         {listed, then(get("/vms", other)), "warning not-listed $[*]"},
		"by an operation":   {rpc(`{"Names":["o","p"]}`), rpc(`{"Names":["o"]}`), "warning not-listed $.Names[*]"},
		"the list is empty": {listed, then(get("/vms", `[]`)), "warning array-emptied $"},
		"on a later page":   {listed, then(get("/vms", other), get("/vms?page=2", `[{"id":1}]`)), ""},
		"filtered out":      {listed, then(get("/vms?zone=b", other)), ""},
		"deleted":           {listed, then(onVM("DELETE", 204, ""), get("/vms", other)), ""},
	})
}

func TestErrorCodes(t *testing.T) {
	failing := func(bodies ...string) tests {
		var calls tape
		for _, body := range bodies {
			calls = append(calls, onVM("GET", 400, body))
		}
		return tests{"a": calls}
	}
	const gone = `{"error":{"code":1002}}`
	const invalid = `{"error":{"code":7}}`
	xml := func(code string) tests { return failing("<Error><Code>" + code + "</Code></Error>") }
	expectEach(t, map[string]pair{
		"a number":        {failing(gone), failing(invalid), "warning error-code-changed $.error.code"},
		"in XML":          {xml("InvalidVmID.NotFound"), xml("InvalidParameter"), "warning error-code-changed $.Error.Code"},
		"a further error": {failing(gone), failing(gone, invalid), ""},
		"one error fewer": {failing(gone, invalid), failing(gone), ""},
		"a message":       {failing(`{"error":"no vm"}`), failing(`{"error":"not here"}`), ""},
	})
}

func TestHabitsKeepNoValue(t *testing.T) {
	const members = `,"os":"canary","tags":{"canary":"canary"}`
	calls := append(readBack(1, members, members), call("PUT", "/vms/1", 400, `{"os":"canary"}`, `{"reason":"canary"}`))
	stored := string(snapshot.Encode(tests{"a": calls}.read()))
	difftest.Contains(t, stored, "reads_back")
	difftest.Equal(t, strings.Contains(stored, "canary"), false)
}

func TestStatusesBelongToTheirRequest(t *testing.T) {
	reads := func(statuses ...int) (calls tape) {
		for i, status := range statuses {
			calls = append(calls, call("GET", fmt.Sprint("/vms/", i+1), status, "", `{"ok":true}`))
		}
		return calls
	}
	fine := tests{"a": reads(200, 200, 200)}
	expectEach(t, map[string]pair{
		"some objects fail": {fine, tests{"a": reads(200, 400, 400)}, "breaking now-fails $"},
		"they are retried":  {fine, tests{"a": append(reads(200, 400, 400), reads(200, 200, 200)...)}, ""},
		"a step is added":   {fine, tests{"a": reads(200, 200, 200, 400)}, ""},
		"a redirect":        {fine, tests{"a": reads(303, 303, 303)}, "breaking now-fails $"},
	})
}

func TestARedirectIsJudgedByWhereItLeads(t *testing.T) {
	const body = `{"id":1,"size":2}`
	redirected := func(end string) tests { return tests{"a": {onVM("GET", 301, ""), get("/moved", end)}} }
	before := tests{"a": {onVM("GET", 200, body)}}.read()
	for end, want := range map[string]string{
		body: "success-changed $", "<html>Sign in</html>": "now-fails $", `{"login":true}`: "now-fails $",
	} {
		archive := strings.Replace(recordingtest.HAR(redirected(end)["a"]...),
			`"status": 301,`, `"status": 301, "headers": [{"name": "Location", "value": "../moved"}],`, 1)
		found := difftest.Findings(before, difftest.Files(map[string]string{"a": archive}))
		difftest.Equal(t, difftest.Spell(found, finding.Warning), []string{want})
	}
}

func TestXMLGetsTheVerdictsOfJSON(t *testing.T) {
	list := func(items string) tests {
		return tests{"a": {get("/b", "<ListResult><Name>a</Name>"+items+"</ListResult>")}}
	}
	size := func(text string) tests { return list("<Contents><Size>" + text + "</Size></Contents>") }
	const path = " $.ListResult.Contents.Size"
	expectEach(t, map[string]pair{
		"a fraction":    {size("8"), size("8.5"), "breaking format-changed" + path},
		"a word":        {size("true"), size("OFF"), "breaking format-changed" + path},
		"past 32 bits":  {size("8"), size("4294967296"), "warning left-int32" + path},
		"leading zeros": {size("8"), size("000000000009"), ""},
		"no more items": {size("8"), list(""), "warning array-emptied $.ListResult.Contents"},
	})
	wide := size("4294967296").read()
	earlier := strings.NewReplacer(`"widths": true,`, "", `, "width": "int64"`, "").Replace(string(snapshot.Encode(wide)))
	found := difftest.Findings(difftest.Must(snapshot.Decode([]byte(earlier))), wide)
	difftest.Equal(t, difftest.Spell(found, finding.Warning), nil)
}

func TestDatesInWords(t *testing.T) {
	made := func(date string) tests { return tests{"a": {vm(1, `"made":"`+date+`"`)}} }
	const changed = "breaking format-changed $.made"
	expectEach(t, map[string]pair{
		"a narrow space":  {made("Mar 4, 2024, 1:02 PM"), made(`Mar 4, 2024, 1:02\u202fPM`), changed},
		"a long month":    {made("4 Mar 2024"), made("4 March 2024"), changed},
		"another day":     {made("Mar 4, 2024, 1:02 PM"), made("Dec 14, 2025, 11:02 AM"), ""},
		"to May":          {made("4 March 2024"), made("4 May 2024"), ""},
		"from May":        {made("4 May 2024"), made("4 June 2024"), ""},
		"an unpadded day": {made("Mon, 4 Mar 2024 10:00:00 GMT"), made("Thu, 14 Mar 2024 10:00:00 GMT"), ""},
	})
}
