package edit

import "testing"

func TestAChangeLeavesTheRestAsItWas(t *testing.T) {
	const document, markup = `{"a": 1.50, "b": ["x", "y"], "c": "z"}`, `<r xmlns="n"><a>1</a><b><i>x</i><i>y</i></b></r>`
	for _, test := range []struct {
		body, key string
		change    Change
		want      string
	}{
		{document, "b", Null, `{"a": 1.50, "b": null, "c": "z"}`},
		{document, "c", Absent, `{"a": 1.50, "b": ["x", "y"]}`},
		{document, "b", Empty, `{"a": 1.50, "b": [], "c": "z"}`},
		{document, "b", Reversed, `{"a": 1.50, "b": ["y", "x"], "c": "z"}`},
		{document, "a", Reversed, document},
		{markup, "a", Absent, `<r xmlns="n"><b><i>x</i><i>y</i></b></r>`},
		{markup, "a", Null, markup},
	} {
		body := Parse([]byte(test.body))
		var splices []Splice
		body.Root.Walk(func(v *Value) {
			if v.Key == test.key {
				splices = body.Apply(test.change, v)
			}
		})
		if got := string(body.With(splices...)); got != test.want {
			t.Errorf("%s %s of %s:\n got %s\nwant %s", test.key, test.change, test.body, got, test.want)
		}
	}
}
