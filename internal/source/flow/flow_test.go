package flow_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program/programtest"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/moduletest"
)

// reads has one read of the response s for each field. In the code, X stands for that field.
// want lists the uses that are not safe, each with the changes that get to it.
var reads = map[string]struct{ goType, code, want string }{
	"Unused":    {"*Ref", ``, "unused"},
	"Selected":  {"*Ref", `use(X.Name)`, "deref on null absent"},
	"Starred":   {"*int", `use(*X)`, "deref on null absent"},
	"Tested":    {"*Ref", `if X != nil { use(X.Name) }`, "safe"},
	"Returned":  {"*Ref", `if X == nil { return }; use(X.Name)`, "safe"},
	"Logged":    {"*Ref", `if X == nil { log.Print("none") }; use(X.Name)`, "deref on null absent"},
	"And":       {"*Ref", `use(X != nil && X.Name == "")`, "safe"},
	"Or":        {"*Ref", `if X != nil || s.ID > 0 { use(X.Name) }`, "deref on null absent"},
	"Deeper":    {"*Ref", `if X != nil { use(X.Next.Name) }`, "deref .Next on null absent"},
	"Callee":    {"*Ref", `use(nameOf(X))`, "deref on null absent"},
	"Caller":    {"*Ref", `if X != nil { use(nameOf(X)) }`, "safe"},
	"Getter":    {"*Ref", `use(X.GetNext().GetNext())`, "safe"},
	"Predicate": {"*Ref", `if isSet(X) { use(X.Name) }`, "safe"},
	"Finder":    {"*Ref", `if r, err := require(X); err == nil { use(r.Name) }`, "safe"},
	"Ignored":   {"*Ref", `r, _ := require(X); use(r.Name)`, "deref on null absent"},
	"Defaulted": {"*Ref", `if X == nil { X = &Ref{} }; use(X.Name)`, "safe"},
	"Stored":    {"*Ref", `box := &struct{ r *Ref }{X}; use(box.r.Name)`, "deref on null absent"},
	"Captured":  {"*Ref", `var r *Ref; func() { r = X }(); use(r.Name)`, "deref on null absent"},
	"Skipped":   {"*int", `var m struct{ p *int }; if X != nil { m.p = new(int) }; use(*m.p)`, "deref on null absent"},
	"Aborted":   {"*Ref", `if X == nil { panic("none") }`, "abort on null absent"},
	"Reflected": {"*Ref", `use(reflect.ValueOf(X).Kind())`, "escape"},
	"First":     {"[]int", `use(X[0])`, "index on null absent empty"},
	"NotNil":    {"[]int", `if X != nil { use(X[0]) }`, "index on empty"},
	"Measured":  {"[]int", `if len(X) > 0 { use(X[0]) }`, "safe"},
	"Mirrored":  {"[]int", `if 0 < len(X) { use(X[len(X)-1]) }`, "safe"},
	"Ranged":    {"[]*Ref", `for _, r := range X { use(r.Name) }`, "deref [*] on null absent"},
	"Copied":    {"[]int", `var l []int; for range X { l = append(l, 1) }; use(l[0])`, "index on null absent empty"},
	"Written":   {"map[string]int", `X["a"] = 1`, "map-write on null absent"},
	"Asserted":  {"any", `use(X.(string))`, "assert on null absent retyped"},
	"NonNil":    {"any", `if X != nil { use(X.(string)) }`, "assert on retyped"},
	"CommaOk":   {"any", `if v, ok := X.(string); ok { use(v) }`, "safe"},
	"Present":   {"map[string]any", `if v, ok := X["k"]; ok { use(v.(bool)) }`, "assert .k on null retyped"},
	"Split":     {"string", `use(strings.Split(X, ":")[1])`, "split-index on null absent empty"},
	"OnePiece":  {"string", `use(strings.Split(X, ":")[0])`, "safe"},
	"Parsed":    {"string", `n, _ := strconv.Atoi(X); use(n)`, "parse"},
	"Divisor":   {"int", `use(8 / X)`, "divide on null absent empty"},
}

const readsPrelude = `package p

import ("encoding/json"; "errors"; "log"; "net/http"; "reflect"; "strconv"; "strings")

type Ref struct{ Name string; Next *Ref }

func (r *Ref) GetNext() *Ref { if r == nil { return nil }; return r.Next }
func nameOf(r *Ref) string { return r.Name }
func isSet(r *Ref) bool { return r != nil }
func require(r *Ref) (*Ref, error) { if r == nil { return nil, errors.New("none") }; return r, nil }
func use[T any](v T) { _ = any(v) == nil }

func fetch() (s Server) {
	response, _ := http.Get("http://127.0.0.1/v1/servers/1")
	_ = json.NewDecoder(response.Body).Decode(&s)
	return s
}
`

var kindNames = map[flow.UseKind]string{
	flow.Escape: "escape", flow.Parse: "parse", flow.Deref: "deref", flow.MapWrite: "map-write", flow.Assert: "assert",
	flow.Index: "index", flow.SplitIndex: "split-index", flow.Divide: "divide", flow.Abort: "abort",
}

func describeUse(u flow.Use) string {
	text := kindNames[u.Kind]
	if below := u.Place().Path[1:]; len(below) > 0 {
		text += " " + strings.TrimPrefix(below.String(), "$")
	}
	if !u.Kind.Panics() {
		return text
	}
	text += " on"
	names := []string{"null", "absent", "retyped", "empty"}
	for i, event := range []finding.Event{finding.Null, finding.Absent, finding.Retyped, finding.EmptyArray} {
		if u.Exposed.Has(event) {
			text += " " + names[i]
		}
	}
	return text
}

func describeField(root *flow.Place, field string) string {
	summary := "unused"
	unsafe := map[string]bool{}
	root.Walk(func(place *flow.Place) {
		if len(place.Path) == 0 || place.Path[0].Key != field {
			return
		}
		for _, u := range place.Uses {
			summary = "safe"
			if kindNames[u.Kind] != "" {
				unsafe[describeUse(u)] = true
			}
		}
	})
	if len(unsafe) == 0 {
		return summary
	}
	return strings.Join(slices.Sorted(maps.Keys(unsafe)), "; ")
}

func TestUsesAndTheChangesThatReachThem(t *testing.T) {
	t.Parallel()
	fields, functions := "", ""
	for name, read := range reads {
		fields += name + " " + read.goType + "\n"
		code := strings.ReplaceAll(read.code, "X", "s."+name)
		functions += fmt.Sprintf("func read%s() { s := fetch(); use(s.ID); %s }\n", name, code)
	}
	text := readsPrelude + "type Server struct {\nID int\n" + fields + "}\n" + functions
	p := programtest.Load(t, moduletest.Files{"p.go": text})
	result := flow.Analyse(t.Context(), p, wire.NewMappers(p))
	if len(result.Origins) != 1 || len(result.Unfinished) > 0 {
		t.Fatalf("%d origins and %d unfinished entry points, want 1 and 0", len(result.Origins), len(result.Unfinished))
	}
	for name, read := range reads {
		if got := describeField(result.Origins[0].Root, name); got != read.want {
			t.Errorf("%s: got %q, want %q", read.code, got, read.want)
		}
	}
}

const requests = `package p

import ("encoding/json"; "fmt"; "io"; "net/http"; "os"; "path")

type ( Joined struct{ A int }; Formatted Joined; Pathed Joined; Strict Joined; Config Joined )

func do(method, url string, into any) error {
	request, _ := http.NewRequest(method, url, nil)
	response, _ := http.DefaultClient.Do(request)
	body, _ := io.ReadAll(response.Body)
	return json.Unmarshal(body, into)
}

func joined(id string) { var v Joined; do("GET", "/vms/"+id, &v) }
func formatted(id int) { var v Formatted; do("PUT", fmt.Sprintf("/disks/%d/size", id), &v) }
func pathed(id string) { var v Pathed; do("GET", path.Join("nets", id), &v) }

func strict() {
	response, _ := http.Get("/plans")
	decoder := json.NewDecoder(response.Body)
	decoder.DisallowUnknownFields()
	decoder.Decode(new(Strict))
}

func configured() { data, _ := os.ReadFile("config"); json.Unmarshal(data, new(Config)) }
`

func TestOriginsKnowTheirRequests(t *testing.T) {
	t.Parallel()
	p := programtest.Load(t, moduletest.Files{"p.go": requests})
	got := map[string]string{}
	for _, origin := range flow.Analyse(t.Context(), p, wire.NewMappers(p)).Origins {
		name := strings.TrimPrefix(origin.Root.Type.String(), moduletest.Path+".")
		texts := slices.Compact(slices.Sorted(slices.Values(origin.Texts())))
		got[name] = urltext.Show(fmt.Sprint(texts, " strict=", origin.Root.Strict))
	}
	want := map[string]string{
		"Joined":    "[/vms/{} GET] strict=false",
		"Formatted": "[/disks/{}/size PUT] strict=false",
		"Pathed":    "[/nets/{} GET] strict=false",
		"Strict":    "[/plans] strict=true",
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	result := flow.Analyse(cancelled, p, wire.NewMappers(p))
	if result.Entries == 0 || len(result.Unfinished) != result.Entries {
		t.Errorf("once cancelled, %d of %d entry points are unfinished, want all", len(result.Unfinished), result.Entries)
	}
}
