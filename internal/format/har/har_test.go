package har_test

import (
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

func TestABodyThatWasCutOrLeftOutIsNoChange(t *testing.T) {
	for response, want := range map[string]schema.Bodies{
		`"bodySize":90,"content":{"size":0}`:                                     schema.UnrecordedBody,
		`"headers":[{"name":"content-length","value":"9"}],"content":{"size":0}`: schema.UnrecordedBody,
		`"content":{"size":900,"text":"{\"id\":"}`:                               schema.UnrecordedBody,
		`"content":{"size":900,"encoding":"base64","text":"eyJpZCI6M"}`:          schema.UnrecordedBody,
		`"content":{"size":6,"text":"{\"id\":"}`:                                 schema.CutBody,
		`"bodySize":0,"content":{"size":0}`:                                      schema.EmptyBody,
	} {
		after := archive(`"status":200,` + response)
		if got := formattest.Read(t, after).Sorted()[0].Opaque; got != want {
			t.Errorf("%s: got a body that is %s, want %s", response, got, want)
		}
		before := formattest.HAR(formattest.Get{Path: "/vms", Body: `{"id":1}`})
		harmful := formattest.Harmful(formattest.Findings(t, before, after))
		isTheAPIsDoing := want != schema.UnrecordedBody
		if isTheAPIsDoing != (harmful != "") {
			t.Errorf("%s: got the findings %q", response, harmful)
		}
	}
}

func archive(response string) string {
	return `{"log":{"version":"1.2","entries":[{"request":{"method":"GET","url":"/aborted"},"response":{"status":0}},
{"request":{"method":"GET","url":"/vms"},"response":{` + response + `}}]}}`
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		archive(`"status":200,"content":{"encoding":"base64","text":"canary!"}`): "entry 2: the response is marked base64",
	})
}
