package source_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/moduletest"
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
		"USE",
		"if p != nil { USE }",
		"if p == nil { return }\nUSE",
		"if isSet(p) { USE }",
		"if require(p) == nil { USE }",
		"if p == nil { p = &Image{} }\nUSE",
		"if s.Spare != nil { USE }",
		"if p != nil || s.ID > 0 { USE }",
		"if p == nil { println() }\nUSE",
		"_ = require(p)\nUSE",
		"if any(p) != nil { USE }",
	}
)

const generatedHelpers = `
func identity[T any](v T) T { return v }
func assign(to **Image, from *Image) { *to = from }
func isSet(i *Image) bool { return i != nil }
func require(i *Image) error { if i == nil { return errors.New("none") }; return nil }
func try(path string, read func()) { defer func() { if recover() != nil { fmt.Println(path) } }(); read() }
type holder struct{ i *Image }
func (h *holder) set(i *Image) { h.i = i }
func (h *holder) get() *Image { return h.i }
var _ = []any{io.EOF, log.Print, net.ParseIP, netip.Addr{}, regexp.Match, new(sync.Map)}
`

// generatedRead moves a field through two carriers, and uses it under a guard.
func generatedRead(random *rand.Rand, field string) string {
	pick := func(options []string) string { return options[random.IntN(len(options))] }
	first := strings.ReplaceAll(pick(carriers), "P", "s."+field)
	second := strings.ReplaceAll(pick(carriers), "P", "q")
	use := strings.ReplaceAll(pick(guards), "USE", "use(p.Name)")
	return fmt.Sprintf("func read%s(s *Server) {\n%s\nq := p\n{\n%s\n%s\n}\n}\n", field, first, second, use)
}

// The programs are an endless supply of right answers: each is run, and its panic is the truth.
func TestGeneratedReadsAreJudgedAsTheyRun(t *testing.T) {
	t.Parallel()
	const count = 120
	random := rand.New(rand.NewPCG(1, 2))
	reads := map[string]string{}
	var fields, functions, calls string
	old := `{"id":1,"spare":` + image
	changed := old
	for i := range count {
		name := fmt.Sprintf("%c%cfield", 'A'+i/26, 'a'+i%26)
		path := "$." + name
		reads[path] = generatedRead(random, name)
		functions += reads[path]
		fields += name + " *Image\n"
		calls += fmt.Sprintf("try(%q, func() { read%s(fetch()) })\n", path, name)
		old += fmt.Sprintf(",%q:%s", name, image)
		changed += fmt.Sprintf(",%q:null", name)
	}
	old += "}"
	changed += "}"
	server := "type Server struct {\nID int\nSpare *Image\n" + fields + "}\n"
	text := idiomProgram + generatedHelpers + server + functions + "func run(string) {\n" + calls + "}\n"
	dir := moduletest.Write(t, moduletest.Files{"main.go": text})
	run := build(t, dir)
	panicked := strings.Fields(run(func(string) string { return changed }, ""))

	findings := judged(t, dir, recording("/v1/servers/1", old), recording("/v1/servers/1", changed))
	equal(t, len(findings), count)
	equal(t, len(panicked) > count/4 && len(panicked) < count*3/4, true)
	for _, f := range findings {
		if path := f.Path.String(); slices.Contains(panicked, path) != (f.Impact == finding.Panic) {
			t.Errorf("the analysis says %s, and the run disagrees: %s", f.Impact, reads[path])
		}
	}
}
