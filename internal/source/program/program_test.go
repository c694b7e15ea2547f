package program_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/program/programtest"
	"github.com/drift/drift/internal/support/moduletest"
)

var provider = moduletest.Files{
	"client/client.go": `package client

import ("encoding/json"; "net/http")

type Client struct{}
type VM struct{ Image *string }

func (c *Client) get(path string, into any) {
	response, _ := http.Get(path)
	json.NewDecoder(response.Body).Decode(into)
}

func (c *Client) GetVM() (vm VM) { c.get("/v1/vms/1", &vm); return vm }
func (c *Client) GetDisk() (size int) { c.get("/v1/disks/1", &size); return size }
`,
	"schema/schema.go": `package schema

type Resource struct{ Read func() error }
type Provider struct{ ResourcesMap, DataSourcesMap map[string]*Resource }
`,
	"provider.go": `package p

import ("example.test/p/client"; "example.test/p/schema")

func Provider() *schema.Provider {
	return &schema.Provider{
		ResourcesMap:   map[string]*schema.Resource{"acme_vm": resourceVM()},
		DataSourcesMap: map[string]*schema.Resource{"acme_vm": resourceVM()},
	}
}

func resourceVM() *schema.Resource { return &schema.Resource{Read: readVM} }

func readVM() error { println(describe(new(client.Client).GetVM())); return nil }

func describe(vm client.VM) string { return *vm.Image }

type disk struct{}

func (disk) Metadata(resp *struct{ TypeName string }) { resp.TypeName = "acme_disk" }
func (disk) Read() { println(new(client.Client).GetDisk()) }
`,
	"tagged.go": "//go:build extra\n\npackage p\n\nfunc extra() { println(c.GetVM().BootImage) }\n",
}

func named(p *program.Program, name string) *ssa.Function {
	for _, fn := range p.Functions {
		if fn.Name() == name {
			return fn
		}
	}
	return nil
}

func TestALoadHoldsOnlyWhatLeadsToACall(t *testing.T) {
	t.Parallel()
	w := programtest.Open(t, provider)
	match := func(literal string) int { return strings.Count(literal, "/vms/") }
	focus := w.Locate(t.Context(), []program.Call{{Word: "vms", Match: match}})[0]
	roots := &program.Roots{}
	roots.Include(focus)
	p, err := w.Load(t.Context(), roots)
	if err != nil || p.Broken != nil {
		t.Fatal(err, p.Broken)
	}
	for name, want := range map[string]bool{
		"GetVM": true, "get": true, "readVM": true, "describe": true, "GetDisk": false, "Read": false, "Provider": false,
	} {
		if got := named(p, name) != nil; got != want {
			t.Errorf("%s is loaded: %t, want %t", name, got, want)
		}
	}
	file, line, _ := p.Position(named(p, "describe").Pos())
	if file != "provider.go" || line != moduletest.LineWith(provider["provider.go"], "func describe") {
		t.Errorf("describe has moved to %s:%d", file, line)
	}
	for key, want := range map[string]string{"boot_image": "tagged.go", "zone": ""} {
		if where, found := p.Unloaded(focus, key); where != want || found != (want != "") {
			t.Errorf("%s may be read in %q, want %q", key, where, want)
		}
	}
	if _, found := p.Unloaded(&program.Focus{}, "zone"); !found {
		t.Error("a call that was found nowhere leaves no doubt")
	}
}

func TestAbilitiesAndOwners(t *testing.T) {
	t.Parallel()
	p := programtest.Load(t, provider)
	type facts struct {
		Fetches, Decodes bool
		Owners           []schema.ID
	}
	vm := []schema.ID{schema.ResourceSort.Of("acme_vm"), schema.DataSort.Of("acme_vm")}
	disk := []schema.ID{schema.ResourceSort.Of("acme_disk")}
	for name, want := range map[string]facts{
		"describe": {},
		"GetVM":    {Fetches: true, Decodes: true},
		"readVM":   {Fetches: true, Decodes: true, Owners: vm},
		"Read":     {Fetches: true, Decodes: true, Owners: disk},
	} {
		fn := named(p, name)
		got := facts{Fetches: p.Can(fn, program.Fetches), Decodes: p.Can(fn, program.Decodes), Owners: p.Owners(fn)}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s: -want +got:\n%s", name, difference)
		}
	}
	if difference := cmp.Diff(schema.SortedIDs(slices.Concat(vm, disk)), schema.SortedIDs(p.Types())); difference != "" {
		t.Errorf("types: -want +got:\n%s", difference)
	}
}

func TestAFunctionThatDoesNotCompileIsOpaque(t *testing.T) {
	t.Parallel()
	const text = "\ufeffpackage p\r\n\r\nfunc good() {}\r\nfunc bad() { typo() }\r\n"
	w := programtest.Open(t, moduletest.Files{"p.go": text})
	p, err := w.Load(t.Context(), w.Everything()[0])
	if err != nil {
		t.Fatal(err)
	}
	if named(p, "good") == nil || named(p, "bad") != nil || !strings.Contains(fmt.Sprint(p.Broken), "p.go:4") {
		t.Errorf("the functions are %v, and the fault is %v", p.Functions, p.Broken)
	}
}
