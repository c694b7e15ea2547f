package program

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"package p; import (\"a\"; \"b\"); func f() {}; func g() {}":    "f g",
		"func f() string {\r\n\treturn `\n}\nfunc fake() {\n`\r\n}\r\n": "f",
		"// func no() {\n/* } */ func f() rune { return '}' } // {\n":   "f",
		"func (c *Client[K, V]) Get() interface{} { return \"\\\"}\" }": "Client.Get",
		"func (Client) Put(\n\ta int,\n) {\n}\nfunc bodiless()\n":       "Client.Put bodiless",
		"var a, b T = 1 +\n\t2, 3\ntype T[P any] struct{ x P }":         "a,b T",
		"const (\n\ta Kind = iota\n\tb\n\n\tc, d = f(x), y\n)":          "a,b,c,d",
		"type (\n\tA struct {\n\t\tinner int\n\t}\n\tB = A\n)":          "A,B",
	} {
		var got []string
		for _, d := range split(&file{text: []byte(text)}) {
			if len(d.names) > 0 {
				got = append(got, strings.TrimPrefix(fmt.Sprint(d.receiver, ".", strings.Join(d.names, ",")), "."))
			}
		}
		if difference := cmp.Diff(want, strings.Join(got, " ")); difference != "" {
			t.Errorf("%q: -want +got:\n%s", text, difference)
		}
	}
}
