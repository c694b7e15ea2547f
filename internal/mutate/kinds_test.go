package mutate

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

const (
	document = `{"a": 1.50, "b": ["x", "y"], "c": "z"}`
	markup   = `<r xmlns="n"><a>1</a><b><i>x</i><i>y</i></b></r>`
)

func answerOf(body string) Answer {
	answer, _ := Parse(&traffic.Exchange{Status: 200, ResponseHeader: http.Header{"Etag": {"1"}}, Body: []byte(body)})
	return answer
}

func TestAMutationLeavesTheRestAsItWas(t *testing.T) {
	for _, test := range []struct {
		body, key string
		event     finding.Event
		want      string
	}{
		{document, "b", finding.Null, `{"a": 1.50, "b": null, "c": "z"}`},
		{document, "c", finding.Absent, `{"a": 1.50, "b": ["x", "y"]}`},
		{document, "b", finding.Empty, `{"a": 1.50, "b": [], "c": "z"}`},
		{document, "a", finding.Retyped, `{"a": "1.50", "b": ["x", "y"], "c": "z"}`},
		{document, "b", finding.NullElement, `{"a": 1.50, "b": [null,"x", "y"], "c": "z"}`},
		{document, "b", finding.Reordered, `{"a": 1.50, "b": ["y", "x"], "c": "z"}`},
		{document, "a", finding.Reordered, document},
		{markup, "a", finding.Absent, `<r xmlns="n"><b><i>x</i><i>y</i></b></r>`},
		{markup, "a", finding.Retyped, `<r xmlns="n"><a>text</a><b><i>x</i><i>y</i></b></r>`},
		{markup, "i", finding.Reordered, `<r xmlns="n"><a>1</a><b><i>y</i><i>x</i></b></r>`},
		{markup, "a", finding.Null, markup},
		{markup, "r", finding.Absent, markup},
	} {
		answer := answerOf(test.body)
		var made Edit
		answer.Parsed.Root.Walk(func(v *edit.Value) {
			if v.Key == test.key {
				made = KindOf(test.event).Edit(answer, v)
			}
		})
		if got := string(answer.With(made).Body); got != test.want || made.ChangesNothing() != (got == test.body) {
			t.Errorf("%s %s of %s:\n got %s\nwant %s", test.key, test.event.Name(), test.body, got, test.want)
		}
	}
}

func TestEveryKindCanBeSavedByItsName(t *testing.T) {
	for _, kind := range Kinds {
		var read finding.Event
		if err := read.UnmarshalText([]byte(kind.Event.Name())); err != nil || read != kind.Event {
			t.Errorf("the kind %q needs a name of its own in package finding: %v", kind.Phrase, err)
		}
	}
}

func TestAnEditCanChangeTheStatusAndHeaders(t *testing.T) {
	answer := answerOf(document)
	changed := answer.With(Edit{Status: 404, Header: http.Header{"Etag": nil, "Sunset": {"soon"}}})
	got := fmt.Sprint(changed.Status, changed.ResponseHeader, answer.Status, answer.ResponseHeader)
	if got != "404 map[Sunset:[soon]] 200 map[Etag:[1]]" || string(changed.Body) != document {
		t.Errorf("got %s", got)
	}
}

func TestAChangeIsTakenOutAndPutIn(t *testing.T) {
	of := func(types schema.Types) *schema.Node { return &schema.Node{Facts: schema.Facts{Types: types}} }
	contract := func(n *schema.Node) *schema.Contract {
		root := of(schema.Object)
		root.SetChild(schema.Field("a"), n)
		return &schema.Contract{Root: root}
	}
	for _, test := range []struct {
		event         finding.Event
		old, new      *schema.Node
		before, after string
	}{
		{finding.Null, of(schema.Bool), of(schema.Null), `{"a":true}`, `{"a":null}`},
		{finding.Absent, of(schema.String), nil, `{"a":"example","b":1}`, `{"b":1}`},
		{finding.Retyped, of(schema.Integer), of(schema.String), `{"a":42}`, `{"a":"42"}`},
		{finding.EmptyString, of(schema.String), of(schema.String), `{"a":"example"}`, `{"a":""}`},
	} {
		change := finding.Change{Path: schema.Path{schema.Field("a")}, Old: test.old, New: test.new}
		change.OldContract = contract(test.old)
		change.NewContract = contract(test.new)
		before := answerOf(test.before)
		after := answerOf(test.after)
		putIn := string(before.With(PutIn(before, test.event, change, change.OldContract.Root)).Body)
		takenOut := string(after.With(TakeOut(after, test.event, change)).Body)
		if putIn != test.after || takenOut != test.before || !TakeOut(before, test.event, change).ChangesNothing() {
			t.Errorf("from %s to %s: got %s and %s", test.before, test.after, takenOut, putIn)
		}
	}
}

func TestTheManualNamesEveryKind(t *testing.T) {
	manual, err := os.ReadFile("../../docs/running.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		if name == "" || !strings.Contains(string(manual), "\n| `"+name+"` |") {
			t.Errorf("the table of mutations has no row for %q", name)
		}
	}
}
