package program

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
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

// FuzzSplit compares the functions found in valid Go with those that go/parser finds.
func FuzzSplit(f *testing.F) {
	f.Add("import \"a\"\nfunc f() string { return `}` }\nvar a, b = '}', 1 /* } */\nfunc (c *C[K]) Get() struct{} { return }\ntype (\n\tA int\n)\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = "package p\n" + text
		var got, want []string
		for _, d := range split(&file{text: []byte(text)}) {
			if d.kind == token.FUNC {
				got = append(got, d.names...)
			}
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
		if err != nil {
			return
		}
		for _, d := range parsed.Decls {
			if function, ok := d.(*ast.FuncDecl); ok {
				want = append(want, function.Name.Name)
			}
		}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("-go/parser +split:\n%s", difference)
		}
	})
}
