package mutate

import (
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
)

func TestAChangeIsPutIntoTheSameObjectAtAnotherPath(t *testing.T) {
	recorder := traffic.NewRecorder(traffic.Origin{}, infer.Options{}, nil)
	list := `{"servers": [{"id": "1", "name": "a", "zone": "b", "image": {"id": "2", "name": "c"}}]}`
	request := traffic.Request{Method: "GET", URL: "/servers"}
	if err := recorder.Add(traffic.Exchange{Request: request, Status: 200, Body: []byte(list)}); err != nil {
		t.Fatal(err)
	}
	path := schema.Path{schema.Field("servers"), schema.AnyElem, schema.Field("image"), schema.Field("name")}
	change := finding.Change{Path: path, OldContract: recorder.Set().Sorted()[0]}
	for answer, want := range map[string]string{
		`{"server":{"id":"1","image":{"id":"2","name":"c"}}}`: `{"server":{"id":"1","image":{"id":"2","name":null}}}`,
		`{"task":{"owner":{"id":"2","name":"c"}}}`:            `{"task":{"owner":{"id":"2","name":"c"}}}`,
	} {
		a, _ := Parse(&traffic.Exchange{Body: []byte(answer)})
		if got := string(a.With(PutInSameObject(a, finding.Null, change)).Body); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
