package main

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// idiom is one read of the server s. The changed field has its name in lower case,
// and is old in the API's answer until it becomes new, or with no new, goes.
type idiom struct {
	goType, old, new string
	code             string
	// want is the impact. A panic's line is marked "// here".
	want string
}

const image = `{"name":"i"}`

var idioms = map[string]idiom{
	"Either":      {"*Image", image, "null", "i := s.Either\nif i == nil { i = s.Spare }\nif i != nil {\nuse(s.Either.Name) // here\n}", "panic"},
	"Fallback":    {"*Image", image, "null", "i := s.Fallback\nif i == nil { i = s.Spare }\nif i != nil { use(i.Name) }", "zero-value"},
	"NoError":     {"*Image", image, "null", "if func() error { if s.NoError == nil { return errors.Join() }; return nil }() == nil {\nuse(s.NoError.Name) // here\n}", "panic"},
	"Refused":     {"*Image", image, "null", "if func() error { if s.Refused == nil { return errors.New(`no`) }; return nil }() == nil { use(s.Refused.Name) }", "zero-value"},
	"Before":      {"*Image", image, "null", "old := s.Before\ns.Before = &Image{}\nuse(old.Name) // here", "panic"},
	"After":       {"*Image", image, "null", "if s.After == nil { s.After = &Image{} }\nuse(s.After.Name)", "zero-value"},
	"Demanded":    {"*Image", image, "null", "if s.Demanded == nil {\npanic(`none`) // here\n}", "panic"},
	"Key":         {"*Image", image, "null", "for i := range map[*Image]int{s.Key: 1} {\nuse(i.Name) // here\n}", "panic"},
	"Shifted":     {"*Image", image, "null", "a, b, c, d, e := s.Spare, s.Spare, s.Spare, s.Spare, s.Spare\nfor range 7 {\nuse(e.Name) // here\ne, d, c, b, a = d, c, b, a, s.Shifted\n}", "panic"},
	"Deferred":    {"*Image", image, "null", "i := s.Spare\ndefer func() {\nuse(i.Name) // here\n}()\ni = s.Deferred", "panic"},
	"Sent":        {"*Image", image, "null", "c := make(chan *Image, 1)\nc <- s.Sent\nuse((<-c).Name) // here", "panic"},
	"Global":      {"*Image", image, "null", "kept = s.Global\nuse(kept.Name) // here", "panic"},
	"Pooled":      {"*Image", image, "null", "var m sync.Map\nm.Store(1, s.Pooled)\nv, _ := m.Load(1)\nuse(v.(*Image).Name)", "unknown"},
	"Tabled":      {"*Image", image, "null", "use(getters[`a`]().Tabled.Name) // here", "panic"},
	"Boxed":       {"*Image", image, "null", "var v any\nif s.Boxed != nil { v = s.Boxed }\nswitch i := v.(type) { case *Image: use(i.Name) }", "zero-value"},
	"Entry":       {"*bool", "true", "", "m := map[string]any{`a`: 1}\nif s.Entry != nil { m[`b`] = *s.Entry }\nuse(m[`a`].(int))\nuse(m[`b`].(bool)) // here", "panic"},
	"Copied":      {"*string", `"a"`, "", "var m struct{ P *string }\nif s.Spare != nil { if s.Copied != nil { v := *s.Copied; m.P = &v } }\nuse(*m.P) // here", "panic"},
	"Zeroed":      {"*struct{ I *Image }", `{"i":{}}`, "null", "get := func() (v struct{ I *Image }) { if s.Zeroed == nil { return v }; return *s.Zeroed }\nuse(get().I.Name) // here", "panic"},
	"Divisor":     {"int", "2", "null", "use(8 / s.Divisor) // here", "panic"},
	"Nonzero":     {"int", "2", "null", "if s.Nonzero > 0 { use(8 / s.Nonzero) }", "zero-value"},
	"Defaulted":   {"*int", "2", "null", "n := 0\nif s.Defaulted != nil { n = *s.Defaulted }\nuse(8 / n) // here", "panic"},
	"Position":    {"int", "1", "null", "use([]int{1, 2}[s.Position-1])", "unknown"},
	"Size":        {"int", "1", "null", "use(make([]int, s.Size-1))", "unknown"},
	"Matched":     {"string", `"a:b"`, "null", "use(regexp.MustCompile(`:(.)`).FindStringSubmatch(s.Matched)[1]) // here", "panic"},
	"Address":     {"string", `"10.0.0.1"`, "null", "use(netip.MustParseAddr(s.Address)) // here", "panic"},
	"Network":     {"string", `"10.0.0.0/8"`, "null", "_, n, _ := net.ParseCIDR(s.Network)\nuse(n.IP) // here", "panic"},
	"Lowered":     {"string", `"a:b"`, "null", "use(strings.Split(strings.ToLower(s.Lowered), `:`)[1]) // here", "panic"},
	"Contained":   {"string", `"a:b"`, "null", "if strings.Contains(s.Contained, `:`) { use(strings.Split(s.Contained, `:`)[1]) }", "zero-value"},
	"Cut":         {"string", `"a:b"`, "null", "use(s.Cut[:strings.Index(s.Cut, `:`)])", "unknown"},
	"Written":     {"string", `"a"`, "null", "var b strings.Builder\nfmt.Fprint(&b, s.Written)", "zero-value"},
	"Logged":      {"string", `"a"`, "null", "log.New(io.Discard, ``, 0).Print(s.Logged)", "unread"},
	"Named":       {"string", `"a"`, "null", "use(len(map[string]int{s.Named: 1}))", "zero-value"},
	"Switched":    {"map[string]any", `{"n":1,"t":"a"}`, `{"n":1,"t":null}`, "for _, k := range []string{`n`, `t`} { if k == `n` { use(s.Switched[k].(float64)) } else { use(s.Switched[k] == nil) } }", "zero-value"},
	"Appears":     {"map[string]any", `{"a":1}`, `{"a":1,"b":["x"]}`, "if v, ok := s.Appears[`b`]; ok {\nuse(v.([]string)) // here\n}", "panic"},
	"Remarshaled": {"any", `{"i":{},"j":1}`, `{"i":null,"j":1}`, "var v struct{ I *Image }\ndata, _ := json.Marshal(s.Remarshaled)\n_ = json.Unmarshal(data, &v)\nuse(v.I.Name) // here", "panic"},
	"Inside":      {"string", `"{\"i\":{},\"j\":1}"`, `"{\"i\":null,\"j\":1}"`, "var v struct{ I *Image }\n_ = json.Unmarshal([]byte(s.Inside), &v)\nuse(v.I.Name) // here", "panic"},
	"Unsigned":    {"uint", "1", "-1", "", "decode-error"},
	"Narrow":      {"int8", "100", "200", "", "decode-error"},
	"Wide":        {"int16", "100", "200", "use(s.Wide)", ""},
	"Number":      {"json.Number", "1", `"many"`, "", "decode-error"},
}

const idiomProgram = `package main

import ("encoding/json"; "errors"; "fmt"; "io"; "log"; "net"; "net/http"; "net/netip"; "os"; "regexp"; "runtime"; "strings"; "sync")

type Image struct{ Name string }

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
			if _, file, line, _ := runtime.Caller(depth); strings.HasSuffix(file, "/provider/main.go") {
				fmt.Print("panic main.go:", line)
				return
			}
		}
	}()
	run(os.Args[2])
}
`

// Each idiom is really run, so that a panic which the analysis calls safe fails the test whatever the table says.
func TestIdiomsAreJudgedAsTheyRun(t *testing.T) {
	w := newWorkspace(t)
	names := slices.Sorted(maps.Keys(idioms))
	body := func(changed string) string {
		members := []string{`"id":1`, `"spare":` + image}
		for _, name := range names {
			if value := map[bool]string{true: idioms[name].new, false: idioms[name].old}[name == changed]; value != "" {
				members = append(members, fmt.Sprintf("%q:%s", strings.ToLower(name), value))
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	fields := ""
	reads := ""
	cases := ""
	for _, name := range names {
		fields += name + " " + idioms[name].goType + "\n"
		reads += fmt.Sprintf("func read%s() {\ns := fetch()\nuse(s.ID)\n%s\n}\n", name, strings.ReplaceAll(idioms[name].code, "// here", "// "+name+"."))
		cases += fmt.Sprintf("case %q: read%[1]s()\n", name)
	}
	program := idiomProgram + "type Server struct {\nID int\nSpare *Image\n" + fields + "}\n" + reads + "func run(name string) { switch name {\n" + cases + "} }\n"
	w.write("provider/go.mod", "module example.test/idioms\n\ngo 1.24\n")
	w.write("provider/main.go", program)
	w.goCommand("build", "-o", "../run", ".")

	for _, name := range names {
		w.write("old/"+name+".har", har(get("/v1/servers/1", body(""))))
		w.write("new/"+name+".har", har(get("/v1/servers/1", body(name))))
		ran := w.execute(exec.Command(w.path("run"), w.serveBody(body(name)).url, name)).stdout
		var f finding
		if found := w.report(0, "diff", "old/"+name+".har", "new/"+name+".har", "--source", "provider", "--fail-on", "never").Findings; len(found) > 0 {
			f = found[0]
		}
		said := f.Impact
		if said == "panic" {
			said += " " + f.site()
			equal(t, f.Sites[0].Line, lineWith(program, "// "+name+"."))
		}
		if f.Impact != idioms[name].want || f.Impact != "unknown" && ran != said && (ran != "" || strings.HasPrefix(said, "panic") || said == "decode-error") {
			t.Errorf("%s: the analysis says %q and should say %q; running it gives %q", name, said, idioms[name].want, ran)
		}
	}
}
