package source_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/moduletest"
)

// idiom is one read of the server s. The changed field has its name in lower case,
// and is old in the API's answer until it becomes new, or with no new, goes.
type idiom struct {
	goType, old, new string
	want             finding.Impact
	// code has "// here" on the line that panics.
	code string
}

const image = `{"name":"i"}`

var idioms = map[string]idiom{
	"Either": {"*Image", image, "null", finding.Panic, `
		i := s.Either
		if i == nil { i = s.Spare }
		if i != nil {
		use(s.Either.Name) // here
		}`},
	"Fallback": {"*Image", image, "null", finding.ZeroValue, `
		i := s.Fallback
		if i == nil { i = s.Spare }
		if i != nil { use(i.Name) }`},
	"NoError": {"*Image", image, "null", finding.Panic, `
		if func() error { if s.NoError == nil { return errors.Join() }; return nil }() == nil {
		use(s.NoError.Name) // here
		}`},
	"Refused": {"*Image", image, "null", finding.ZeroValue, `
		if func() error { if s.Refused == nil { return errors.New("no") }; return nil }() == nil { use(s.Refused.Name) }`},
	"Before": {"*Image", image, "null", finding.Panic, `
		old := s.Before
		s.Before = &Image{}
		use(old.Name) // here`},
	"After": {"*Image", image, "null", finding.ZeroValue, `
		if s.After == nil { s.After = &Image{} }
		use(s.After.Name)`},
	"Demanded": {"*Image", image, "null", finding.Panic, `
		if s.Demanded == nil {
		panic("none") // here
		}`},
	"Key": {"*Image", image, "null", finding.Panic, `
		for i := range map[*Image]int{s.Key: 1} {
		use(i.Name) // here
		}`},
	"Shifted": {"*Image", image, "null", finding.Panic, `
		a, b, c, d, e := s.Spare, s.Spare, s.Spare, s.Spare, s.Spare
		for range 7 {
		use(e.Name) // here
		e, d, c, b, a = d, c, b, a, s.Shifted
		}`},
	"Deferred": {"*Image", image, "null", finding.Panic, `
		i := s.Spare
		defer func() {
		use(i.Name) // here
		}()
		i = s.Deferred`},
	"Sent": {"*Image", image, "null", finding.Panic, `
		c := make(chan *Image, 1)
		c <- s.Sent
		use((<-c).Name) // here`},
	"Global": {"*Image", image, "null", finding.Panic, `
		kept = s.Global
		use(kept.Name) // here`},
	"Pooled": {"*Image", image, "null", finding.Unknown, `
		var m sync.Map
		m.Store(1, s.Pooled)
		v, _ := m.Load(1)
		use(v.(*Image).Name)`},
	"Tabled": {"*Image", image, "null", finding.Panic, `use(getters["a"]().Tabled.Name) // here`},
	"Boxed": {"*Image", image, "null", finding.ZeroValue, `
		var v any
		if s.Boxed != nil { v = s.Boxed }
		switch i := v.(type) { case *Image: use(i.Name) }`},
	"Entry": {"*bool", "true", "", finding.Panic, `
		m := map[string]any{"a": 1}
		if s.Entry != nil { m["b"] = *s.Entry }
		use(m["a"].(int))
		use(m["b"].(bool)) // here`},
	"Copied": {"*string", `"a"`, "", finding.Panic, `
		var m struct{ P *string }
		if s.Spare != nil { if s.Copied != nil { v := *s.Copied; m.P = &v } }
		use(*m.P) // here`},
	"Zeroed": {"*struct{ I *Image }", `{"i":{}}`, "null", finding.Panic, `
		get := func() (v struct{ I *Image }) { if s.Zeroed == nil { return v }; return *s.Zeroed }
		use(get().I.Name) // here`},
	"Divisor": {"int", "2", "null", finding.Panic, `use(8 / s.Divisor) // here`},
	"Nonzero": {"int", "2", "null", finding.ZeroValue, `if s.Nonzero > 0 { use(8 / s.Nonzero) }`},
	"Defaulted": {"*int", "2", "null", finding.Panic, `
		n := 0
		if s.Defaulted != nil { n = *s.Defaulted }
		use(8 / n) // here`},
	"Position": {"int", "1", "null", finding.Unknown, `use([]int{1, 2}[s.Position-1])`},
	"Size":     {"int", "1", "null", finding.Unknown, `use(make([]int, s.Size-1))`},
	"Matched": {"string", `"a:b"`, "null", finding.Panic, `
		use(regexp.MustCompile(":(.)").FindStringSubmatch(s.Matched)[1]) // here`},
	"Address": {"string", `"10.0.0.1"`, "null", finding.Panic, `use(netip.MustParseAddr(s.Address)) // here`},
	"Network": {"string", `"10.0.0.0/8"`, "null", finding.Panic, `
		_, n, _ := net.ParseCIDR(s.Network)
		use(n.IP) // here`},
	"Lowered": {"string", `"a:b"`, "null", finding.Panic, `
		use(strings.Split(strings.ToLower(s.Lowered), ":")[1]) // here`},
	"Contained": {"string", `"a:b"`, "null", finding.ZeroValue, `
		if strings.Contains(s.Contained, ":") { use(strings.Split(s.Contained, ":")[1]) }`},
	"Cut": {"string", `"a:b"`, "null", finding.Unknown, `use(s.Cut[:strings.Index(s.Cut, ":")])`},
	"Written": {"string", `"a"`, "null", finding.ZeroValue, `
		var b strings.Builder
		fmt.Fprint(&b, s.Written)`},
	"Logged": {"string", `"a"`, "null", finding.Unread, `log.New(io.Discard, "", 0).Print(s.Logged)`},
	"Named":  {"string", `"a"`, "null", finding.ZeroValue, `use(len(map[string]int{s.Named: 1}))`},
	"Switched": {"map[string]any", `{"n":1,"t":"a"}`, `{"n":1,"t":null}`, finding.ZeroValue, `
		for _, k := range []string{"n", "t"} {
		if k == "n" { use(s.Switched[k].(float64)) } else { use(s.Switched[k] == nil) }
		}`},
	"Appears": {"map[string]any", `{"a":1}`, `{"a":1,"b":["x"]}`, finding.Panic, `
		if v, ok := s.Appears["b"]; ok {
		use(v.([]string)) // here
		}`},
	"Remarshaled": {"any", `{"i":{},"j":1}`, `{"i":null,"j":1}`, finding.Panic, `
		var v struct{ I *Image }
		data, _ := json.Marshal(s.Remarshaled)
		_ = json.Unmarshal(data, &v)
		use(v.I.Name) // here`},
	"Inside": {"string", `"{\"i\":{},\"j\":1}"`, `"{\"i\":null,\"j\":1}"`, finding.Panic, `
		var v struct{ I *Image }
		_ = json.Unmarshal([]byte(s.Inside), &v)
		use(v.I.Name) // here`},
	"Last": {"[]*Image", "[" + image + "]", "[]", finding.Panic, `
		var last *Image
		for _, i := range s.Last { last = i }
		use(last.Name) // here`},
	"Searched": {"[]Image", "[" + image + "]", "null", finding.Panic, `
		find := func() *Image { for _, i := range s.Searched { if i.Name == "i" { return &i } }; return nil }
		use(find().Name) // here`},
	"Broken": {"[]*Image", "[" + image + "]", "[]", finding.Panic, `
		var first *Image
		for _, i := range s.Broken { if i.Name != "" { first = i; break } }
		use(first.Name) // here`},
	"Flagged": {"[]*Image", "[" + image + "]", "[]", finding.ZeroValue, `
		var last *Image
		found := false
		for _, i := range s.Flagged { if i.Name != "" { last, found = i, true } }
		if found { use(last.Name) }`},
	"Counted": {"[]*Image", "[" + image + "]", "[]", finding.ZeroValue, `
		var last *Image
		n := 0
		for _, i := range s.Counted { last = i; n++ }
		if n == 1 { use(last.Name) }`},
	"Wanted": {"int", "2", "", finding.Panic, `
		find := func(n int) *Image { for _, size := range []int{1, 2} { if size == n { return &Image{} } }; return nil }
		use(find(s.Wanted).Name) // here`},
	"Refound": {"int", "2", "", finding.ZeroValue, `
		find := func(n int) *Image { for _, size := range []int{1, 2} { if size == n { return &Image{} } }; return nil }
		if i := find(s.Refound); i != nil { use(i.Name) }`},
	"Unnamed": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.Panic, `
		var match *Image
		for _, i := range s.Unnamed { if i.Name != s.Spare.Name { continue }; match = i }
		use(match.Name) // here`},
	"Tested": {"[]*struct{ P *string }", `[{"p":"i"}]`, `[{"p":null}]`, finding.Panic, `
		var match *Image
		for _, i := range s.Tested { if i.P != nil && *i.P == "i" { match = &Image{}; break } }
		use(match.Name) // here`},
	"Alternative": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.ZeroValue, `
		var match *Image
		for _, i := range s.Alternative { if i.Name == "i" || s.ID == 1 { match = i } }
		use(match.Name)`},
	"Aside": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.ZeroValue, `
		var last *Image
		for _, i := range s.Aside { if i.Name == "i" { use(i) }; last = i }
		use(last.Name)`},
	"Stopped": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.ZeroValue, `
		var match *Image
		found := false
		for _, i := range s.Stopped { if i.Name == s.Spare.Name { match, found = i, true; break } }
		if found { use(match.Name) }`},
	"Matches": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.ZeroValue, `
		var match *Image
		n := 0
		for _, i := range s.Matches { if i.Name == s.Spare.Name { match = i; n++ } }
		if n == 1 { use(match.Name) }`},
	"Lacking": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.ZeroValue, `
		var match *Image
		lacks := true
		for _, i := range s.Lacking { if i.Name == s.Spare.Name { match, lacks = i, false } }
		if !lacks { use(match.Name) }`},
	"Unmatched": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.Panic, `
		var match *Image
		n := 0
		for _, i := range s.Unmatched { if i.Name == s.Spare.Name { match = i }; n++ }
		if n == 1 {
		use(match.Name) // here
		}`},
	"Missed": {"[]*Image", "[" + image + "]", `[{"name":null}]`, finding.ZeroValue, `
		find := func() (*Image, error) {
		for _, i := range s.Missed { if i.Name == s.Spare.Name { return i, nil } }
		return nil, errors.New("none")
		}
		if i, err := find(); err == nil { use(i.Name) }`},
	"Largest": {"[]*Image", "[" + image + "]", "[]", finding.ZeroValue, `
		var best *Image
		for _, i := range s.Largest { if best == nil || i.Name > best.Name { best = i } }
		if best != nil { use(best.Name) }`},
	"Otherwise": {"any", `"a"`, `{"a":1}`, finding.ZeroValue, `
		text := func(v any) string { return v.(string) }
		if m, ok := s.Otherwise.(map[string]any); ok { use(len(m)) } else { use(text(s.Otherwise)) }`},
	"Neither": {"any", `"a"`, `true`, finding.Panic, `
		if _, ok := s.Neither.(map[string]any); !ok {
		use(s.Neither.(string)) // here
		}`},
	"Cases": {"any", `"a"`, `true`, finding.ZeroValue, `
		switch s.Cases.(type) { case string, bool: default: panic("neither") }`},
	"Ranged": {"map[string]struct{ I *Image }", `{"a":{"i":{}},"b":{"i":{}}}`, `{"a":{"i":{}}}`, finding.ZeroValue, `
		for _, v := range s.Ranged { use(v.I.Name) }`},
	"Extended": {"struct{ E *Image `json:\"urn:acme:2.0:Image\"`; N int }",
		`{"n":1,"urn:acme:2.0:Image":` + image + `}`, `{"n":1,"urn:acme:2.0:Image":null}`, finding.Panic, `
		use(s.Extended.E.Name) // here`},
	"Peeked":  {"Union", `{"type":"disk"}`, `{"type":"disk","more":1}`, finding.Unread, ``},
	"Variant": {"Union", `{"type":"share"}`, `{"type":"share","size":"big"}`, finding.Unread, ``},
	"Misfit":  {"Union", `{"type":"disk"}`, `{"type":"disk","size":"big"}`, finding.DecodeError, ``},
	"Sibling": {"Union", `{"type":"share","owner":{}}`, `{"type":"share","owner":null}`, finding.Unread, `
		if s.Sibling.Disk != nil { use(s.Sibling.Disk.Owner.Name) }`},
	"Worded": {"*struct{ Kind string; I *Image }", "", `{"kind":"plain"}`, finding.Unknown, `
		if s.Worded != nil && s.Worded.Kind == "pictured" { use(s.Worded.I.Name) }`},
	"Filled": {"*struct{ Kind string; I *Image }", "", `{"kind":"plain"}`, finding.Panic, `
		if s.Filled != nil {
		use(s.Filled.I.Name) // here
		}`},
	"Carried": {"*Image", image, "null", finding.Panic, `
		var v Server
		send(job{path: "/v1/servers/1", target: target{&v}})
		use(v.Carried.Name) // here`},
	"Handed": {"*Image", image, "null", finding.Panic, `
		var v Server
		visit("/v1/servers/1", func(d *json.Decoder) { _ = d.Decode(&v) })
		use(v.Handed.Name) // here`},
	"Forgiven": {"any", `{"n":1}`, `{"n":"one"}`, finding.Unknown, `
		var v struct{ N int }
		data, _ := json.Marshal(s.Forgiven)
		if err := json.Unmarshal(data, &v); err != nil { log.New(io.Discard, "", 0).Print(err) }`},
	"Overwritten": {"map[string]any", `{"id":1,"n":1}`, `{"n":1}`, finding.ZeroValue, `
		named := func() map[string]any { m := s.Overwritten; m["id"] = "a"; return m }
		if s.Overwritten != nil { use(len(named()["id"].(string))) }`},
	"Unsigned": {"uint", "1", "-1", finding.DecodeError, ``},
	"Narrow":   {"int8", "100", "200", finding.DecodeError, ``},
	"Wide":     {"int16", "100", "200", "", `use(s.Wide)`},
	"Number":   {"json.Number", "1", `"many"`, finding.DecodeError, ``},
}

const idiomProgram = `package main

import (
	"encoding/json"; "errors"; "fmt"; "io"; "log"; "net"; "net/http"; "net/netip"
	"os"; "regexp"; "runtime"; "strings"; "sync"
)

type Image struct{ Name string }

// Union finds its variant with a strict decoder, which only fills a map.
type Union struct {
	Disk  *struct{ Type string; Size int; Owner *Image }
	Share *struct{ Type, Size string; Owner *Image }
}

func (u *Union) UnmarshalJSON(data []byte) error {
	var keys map[string]any
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&keys); err != nil { return err }
	if keys["type"] == "disk" { return json.Unmarshal(data, &u.Disk) }
	if keys["type"] == "share" { return json.Unmarshal(data, &u.Share) }
	return nil
}

type target struct{ into any }

type job struct { path string; target }

func visit(path string, read func(*json.Decoder)) {
	response, _ := http.Get(os.Args[1] + path)
	read(json.NewDecoder(response.Body))
}

func send(j job) {
	response, _ := http.Get(os.Args[1] + j.path)
	_ = json.NewDecoder(response.Body).Decode(j.into)
}

var kept *Image

var getters = map[string]func() *Server{"a": func() *Server { return fetch() }}

func use[T any](v T) { _ = any(v) == nil }

func fetch() (s *Server) {
	response, _ := http.Get(os.Args[1] + "/v1/servers/1")
	if json.NewDecoder(response.Body).Decode(&s) != nil {
		fmt.Print("decode-error")
		os.Exit(0)
	}
	return s
}

func main() {
	defer func() {
		for depth, cause := 2, recover(); cause != nil; depth++ {
			if _, file, line, _ := runtime.Caller(depth); strings.HasSuffix(file, "/main.go") {
				fmt.Print("panic main.go:", line)
				return
			}
		}
	}()
	run(os.Args[2])
}
`

var idiomNames = slices.Sorted(maps.Keys(idioms))

// idiomBody is the API's answer once one idiom's field has changed.
func idiomBody(changed string) string {
	members := []string{`"id":1`, `"spare":` + image}
	for _, name := range idiomNames {
		value := idioms[name].old
		if name == changed {
			value = idioms[name].new
		}
		if value != "" {
			members = append(members, fmt.Sprintf("%q:%s", strings.ToLower(name), value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func idiomSource() string {
	var fields, reads, cases string
	for _, name := range idiomNames {
		code := strings.ReplaceAll(idioms[name].code, "// here", "// "+name+".")
		fields += name + " " + idioms[name].goType + "\n"
		reads += fmt.Sprintf("func read%s() {\ns := fetch()\nuse(s.ID)\n%s\n}\n", name, code)
		cases += fmt.Sprintf("case %q: read%[1]s()\n", name)
	}
	server := "type Server struct {\nID int\nSpare *Image\n" + fields + "}\n"
	return idiomProgram + server + reads + "func run(name string) { switch name {\n" + cases + "} }\n"
}

// Each idiom is really run, so that a panic which the analysis calls safe fails the test whatever the table says.
func TestIdiomsAreJudgedAsTheyRun(t *testing.T) {
	t.Parallel()
	text := idiomSource()
	dir := moduletest.Write(t, moduletest.Files{"main.go": text})
	run := build(t, dir)
	var findings []*finding.Finding
	for _, name := range idiomNames {
		const path = "/v1/servers/1"
		findings = append(findings, compare(t, recording(path, idiomBody("")), recording(path, idiomBody(name)))[0])
	}
	check(t, judge(t, checkout(dir), findings))

	for i, name := range idiomNames {
		f := findings[i]
		if f.Rule == rules.OutOfRange && f.Impact != finding.DecodeError {
			f.Impact = "" // a report leaves it out
		}
		predicted := ""
		switch f.Impact {
		case finding.Panic:
			predicted = "panic " + firstSite(f)
			equal(t, f.Sites[0].Line, moduletest.LineWith(text, "// "+name+"."))
		case finding.DecodeError:
			predicted = "decode-error"
		default:
		}
		happened := run(func(string) string { return idiomBody(name) }, name)
		if f.Impact != idioms[name].want || f.Impact != finding.Unknown && happened != predicted {
			t.Errorf("%s: the analysis says %q (%s) and should say %q; running it gives %q",
				name, f.Impact, predicted, idioms[name].want, happened)
		}
	}
}
