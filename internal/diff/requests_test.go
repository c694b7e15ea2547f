package diff_test

import (
	"fmt"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/recordingtest"
)

// createAndRead is a test that creates a machine and reads it. Both answers have the members got.
func createAndRead(sent, got string) tape {
	body := `{"id":1,"gb":1` + got + `}`
	return tape{create(`{"gb":1`+sent+`}`, body), get("/vms/1", body)}
}

func TestTheRequestExplainsOnlyIfItChanged(t *testing.T) {
	const (
		explained = "info explained "
		changed   = "breaking changed "
	)
	// Each value is that of the key "k", or empty for none. A second test always sends and gets other.
	for _, tc := range []struct{ oldSent, oldGot, newSent, newGot, other, want string }{
		{`""`, `""`, ``, ``, `"x"`, explained + "became-optional"},
		{`""`, `""`, ``, ``, `""`, explained + "became-optional"},
		{`false`, `false`, ``, ``, `true`, explained + "became-optional"},
		{`[]`, `[]`, ``, ``, `[1]`, explained + "became-optional"},
		{`null`, `null`, ``, ``, `1`, explained + "became-optional"},
		{`"x"`, `"x"`, `""`, ``, `"x"`, explained + "became-optional"},
		{`"x"`, `"x"`, ``, `null`, `"x"`, explained + "became-null"},
		{`""`, `""`, `null`, `null`, `"x"`, explained + "became-null"},
		{``, `1`, `"1"`, `"1"`, `1`, explained + "type-changed"},
		{``, `null`, ``, ``, `"x"`, changed + "became-optional"},
		{``, `""`, ``, `null`, `"x"`, changed + "became-null"},
		{``, ``, ``, `null`, `"x"`, changed + "became-null"},
		{`""`, `""`, `""`, ``, `"x"`, changed + "became-optional"},
		{`false`, `false`, `false`, ``, `true`, changed + "became-optional"},
		{`null`, ``, `null`, `null`, `"x"`, changed + "became-null"},
		{`"1"`, `1`, `"1"`, `"1"`, `1`, changed + "type-changed"},
		{`[]`, ``, `[]`, `[]`, `[1]`, "warning changed array-emptied"},
	} {
		member := func(value string) string {
			if value == "" {
				return ""
			}
			return `,"k":` + value
		}
		t.Run(fmt.Sprintf("%s,%s then %s,%s", tc.oldSent, tc.oldGot, tc.newSent, tc.newGot), func(t *testing.T) {
			other := createAndRead(member(tc.other), member(tc.other))
			before := tests{"a": createAndRead(member(tc.oldSent), member(tc.oldGot)), "b": other}
			after := tests{"a": createAndRead(member(tc.newSent), member(tc.newGot)), "b": other}
			checkClassified(t, before, after, tc.want+" $.k")
		})
	}
}

func TestADocumentThatTheRequestSent(t *testing.T) {
	suite := func(sent, got string) tests { return tests{"a": createAndRead(sent, got)} }
	const long, short = `,"policy":"{\"who\":1,\"when\":1}"`, `,"policy":"{\"who\":1}"`
	checkClassified(t, suite(long, long), suite(short, short), "info explained field-removed $.policy")
	checkClassified(t, suite(long, long), suite(long, short), "breaking changed field-removed $.policy")

	const text, number = `,"labels":{"a":"1"}`, `,"labels":{"a":1}`
	checkClassified(t, suite(text, text), suite(number, number), "info explained type-changed $.labels.*")
	checkClassified(t, suite(number, text), suite(number, number), "breaking changed type-changed $.labels.*")
	checkClassified(t, suite("", text), suite("", number), "breaking changed type-changed $.labels.*")
}

func TestAVariantThatATestAskedFor(t *testing.T) {
	const disk, net, share = `,"type":"disk","size":1`, `,"type":"net","cidr":1`, `,"type":"file share","host":1`
	before := tests{"a": createAndRead("", disk), "b": createAndRead(net, net)}
	checkClassified(t, before, tests{"a": createAndRead(share, share), "b": createAndRead(net, net)},
		"info explained variant-added $.type")
	checkClassified(t, before, tests{"a": createAndRead("", share), "b": createAndRead(net, net)},
		"warning changed variant-added $.type")
}

func TestAQueryBesideTheOldOneIsANewQuestion(t *testing.T) {
	counted := get("/vms?totals=1", `{"count":1,"vms":[1]}`)
	checkClassified(t, tests{"a": {counted}}, tests{"a": {counted, get("/vms", `{"vms":[1]}`)}},
		"info newly-seen became-optional $.count")
}

func TestAUsualKeyThatIsGone(t *testing.T) {
	// suite has some tests, of which the first few lack the key.
	suite := func(size, lacking int) tests {
		all := tests{}
		for i := range size {
			members := `"gb":1,"ip":"a"`
			if i < lacking {
				members = `"gb":1`
			}
			all[fmt.Sprint("t", i)] = tape{vm(i, members)}
		}
		return all
	}
	checkClassified(t, suite(20, 3), suite(20, 20), "warning changed field-removed $.ip")
	checkClassified(t, suite(20, 3), suite(3, 3))
	checkClassified(t, suite(20, 10), suite(20, 20))
}

func graphQL(query, data string) recordingtest.Call {
	request := `{"query":` + recordingtest.Quote(query) + `,"variables":{"id":"vm-7f3a"}}`
	return recordingtest.Call{Method: "POST", URL: "/graphql", Status: 200, Body: `{"data":` + data + `}`, Request: request}
}

// inThreeTests is enough to overrule a reason that rests on chance.
func inThreeTests(calls ...recordingtest.Call) tests {
	return tests{"a": calls, "b": calls, "c": calls}
}

func TestAReadAfterADeleteIsAQuestionOfItsOwn(t *testing.T) {
	created := graphQL("mutation VmCreate { vmCreate { id } }", `{"vmCreate":{"id":"vm-7f3a"}}`)
	found := graphQL("query Vm { vm { id } }", `{"vm":{"id":"vm-7f3a"}}`)
	gone := graphQL("query Vm { vm { id } }", `{"vm":null}`)
	const newlySeen, changed = "info newly-seen became-null $.data.vm", "breaking changed became-null $.data.vm"
	for _, name := range []string{"DeleteVm", "VmDelete"} {
		deleted := graphQL("mutation "+name+" { done }", `{"done":true}`)
		unchecked := inThreeTests(created, found, deleted)
		checked := inThreeTests(created, found, deleted, gone, gone, gone)
		checkClassified(t, unchecked, checked, newlySeen)
		checkClassified(t, unchecked, inThreeTests(created, gone, deleted, gone), changed)
		checkClassified(t, inThreeTests(created, found, deleted, found), checked, changed)
	}

	live := onVM("GET", 200, `{"id":1,"ip":"a"}`)
	deleted := onVM("DELETE", 204, "")
	checkClassified(t, inThreeTests(live, deleted), inThreeTests(live, deleted, onVM("GET", 200, `{"id":1,"ip":null}`)),
		"info newly-seen became-null $.ip")
}

func TestANewlySelectedFieldIsANewQuestion(t *testing.T) {
	without := tape{graphQL("query Vm { vm { id } }", `{"vm":{"id":1}}`)}
	with := func(group string) tape {
		return tape{graphQL("query Vm { vm { id group } }", `{"vm":{"id":1,"group":`+group+`}}`)}
	}
	const path = " became-null $.data.vm.group"
	before := tests{"a": without, "b": with(`"x"`)}
	checkClassified(t, before, tests{"a": with("null"), "b": with(`"x"`)}, "info newly-seen"+path)
	checkClassified(t, before, tests{"a": without, "b": with("null")}, "breaking changed"+path)

	// Once the wider query of a test is accepted, it is an old question.
	accepted := difftest.Stored(accept.All(difftest.Stored(before.read()), tests{"a": with(`"y"`)}.read()))
	after := tests{"a": with("null"), "b": with(`"x"`)}
	difftest.Equal(t, classified(accepted, after.read()), []string{"breaking changed" + path})
}
