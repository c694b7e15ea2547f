package traffic

import (
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// Whatever is sent, an answer that repeats it reads back.
func FuzzEchoReadsBack(f *testing.F) {
	for _, body := range []string{`{"a":[{"b":1.0},{"B":"x"}],"id":null}`, `<a b="1"><c>2</c><c/></a>`, "a=1&b[]=2", `[[1]]`} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		recorder := NewRecorder(Origin{}, infer.Options{}, nil)
		for _, status := range []int{200, 400} {
			request := Request{Method: "PUT", URL: "/a", RequestBody: body}
			if recorder.Add(Exchange{Request: request, Status: status, Body: []byte(body)}) != nil {
				return
			}
		}
		for _, contract := range recorder.Set().Contracts {
			for _, b := range contract.Behaviours {
				if b.Kind == schema.NotReadBack || b.Kind == schema.ReturnedUnsent {
					t.Errorf("behaviour %d at %v", b.Kind, b.Keys)
				}
			}
		}
	})
}
