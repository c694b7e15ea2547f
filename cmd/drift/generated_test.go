package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// carriers move a pointer P to the variable p in some way, and guards wrap a use of p. An
// unsound guard looks like a test of the field, and is none.
var (
	carriers = []string{
		"p := P",
		"p := func() *Image { return P }()",
		"p := identity(P)",
		"p := []*Image{P}[0]",
		"p := map[string]*Image{`a`: P, `b`: s.Spare}[`a`]",
		"p := struct{ I *Image }{P}.I",
		"p := any(P).(*Image)",
		"var p *Image\nfunc() { p = P }()",
		"var p *Image\nassign(&p, P)",
		"p := s.Spare\nif s.ID > 0 { p = P }",
		"var p *Image\nfor _, each := range append([]*Image{}, P) { p = each }",
		"var p *Image\nif P != nil { p = &Image{P.Name} }",
		"h := &holder{}\nh.set(P)\np := h.get()",
	}
	guards = []string{
		"USE", "if p != nil { USE }", "if p == nil { return }\nUSE", "if isSet(p) { USE }", "if require(p) == nil { USE }", "if p == nil { p = &Image{} }\nUSE",
		"if s.Spare != nil { USE }", "if p != nil || s.ID > 0 { USE }", "if p == nil { println() }\nUSE", "_ = require(p)\nUSE", "if any(p) != nil { USE }",
	}
)

const generatedHelpers = `
func identity[T any](v T) T { return v }
func assign(to **Image, from *Image) { *to = from }
func isSet(i *Image) bool { return i != nil }
func require(i *Image) error { if i == nil { return errors.New("none") }; return nil }
type holder struct{ i *Image }
func (h *holder) set(i *Image) { h.i = i }
func (h *holder) get() *Image { return h.i }
var _ = []any{io.EOF, log.Print, net.ParseIP, netip.Addr{}, regexp.Match, new(sync.Map)}
`

// The programs are an endless supply of right answers: each is run, and its panic is the truth.
func TestGeneratedReadsAreJudgedAsTheyRun(t *testing.T) {
	w := newWorkspace(t)
	const count = 120
	random := rand.New(rand.NewPCG(1, 2))
	var fields, reads, calls string
	old := `{"id":1,"spare":` + image
	changed := `{"id":1,"spare":` + image
	for i := range count {
		name := fmt.Sprintf("%c%cfield", 'A'+i/26, 'a'+i%26)
		first := carriers[random.IntN(len(carriers))]
		second := carriers[random.IntN(len(carriers))]
		code := strings.ReplaceAll(first, "P", "s."+name) + "\nq := p\n{\n" + strings.ReplaceAll(second, "P", "q") + "\n" +
			strings.ReplaceAll(guards[random.IntN(len(guards))], "USE", "use(p.Name)") + "\n}"
		fields = fields + name + " *Image\n"
		reads = reads + fmt.Sprintf("func read%s(s *Server) {\n%s\n}\n", name, code)
		calls += fmt.Sprintf("try(%q, func() { read%s(fetch()) })\n", "$."+name, name)
		old = old + fmt.Sprintf(",%q:%s", name, image)
		changed = changed + fmt.Sprintf(",%q:null", name)
	}
	w.write("provider/go.mod", "module example.test/generated\n\ngo 1.24\n")
	w.write("provider/main.go", idiomProgram+generatedHelpers+"type Server struct {\nID int\nSpare *Image\n"+fields+"}\n"+reads+
		"func try(path string, read func()) { defer func() { if recover() != nil { fmt.Println(path) } }(); read() }\nfunc run(string) {\n"+calls+"}\n")
	w.goCommand("build", "-o", "../run", ".")
	panicked := strings.Fields(w.execute(exec.Command(w.path("run"), w.serveBody(changed+"}").url, "")).stdout)

	w.write("old.har", har(get("/v1/servers/1", old+"}")))
	w.write("new.har", har(get("/v1/servers/1", changed+"}")))
	findings := w.report(1, "diff", "old.har", "new.har", "--source", "provider").Findings
	equal(t, len(findings), count)
	equal(t, len(panicked) > count/4 && len(panicked) < count*3/4, true)
	for _, f := range findings {
		if slices.Contains(panicked, f.Path) != (f.Impact == "panic") {
			_, code, _ := strings.Cut(reads, "func read"+f.Path[2:])
			code, _, _ = strings.Cut(code, "\nfunc read")
			t.Errorf("the analysis says %s, and the run disagrees: %s", f.Impact, code)
		}
	}
}
