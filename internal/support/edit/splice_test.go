package edit

import (
	"strings"
	"testing"
)

func TestSeveralSplicesInOneContainer(t *testing.T) {
	for _, test := range []struct{ body, removed, inserted, want string }{
		{`{"a": 1, "b": 2, "c": 3}`, "a b", "", `{"c": 3}`},
		{`{"a": 1, "b": 2, "c": 3}`, "b c", "", `{"a": 1}`},
		{`{"a": 1, "b": 2, "c": 3}`, "a c", "x", `{"x":0,"b": 2}`},
		{`{"a": 1, "b": 2}`, "a b", "x y", `{"x":0,"y":0}`},
		{`{}`, "", "x y", `{"x":0,"y":0}`},
		{`<?xml version="1.0"?><r><a>1</a><b>2</b></r>`, "a", "x", `<?xml version="1.0"?><r><x>0</x><b>2</b></r>`},
		{`<?xml version="1.0"?><r/>`, "", "x y", `<?xml version="1.0"?><r><x>0</x><y>0</y></r>`},
		{`<?xml version="1.0"?><r></r>`, "", "@x", `<?xml version="1.0"?><r x="0"></r>`},
	} {
		body := Parse([]byte(test.body))
		container := body.Root
		if body.XML {
			container = container.Member("r")
		}
		var splices []Splice
		for key := range strings.FieldsSeq(test.removed) {
			splices = append(splices, body.Remove(container.Member(key)))
		}
		for key := range strings.FieldsSeq(test.inserted) {
			splices = append(splices, body.Insert(container, key, "0"))
		}
		if got := string(body.With(splices...)); got != test.want {
			t.Errorf("%s without %q, with %q: got %s", test.body, test.removed, test.inserted, got)
		}
	}
}
