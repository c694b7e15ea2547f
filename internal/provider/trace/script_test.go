package trace

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExceptionsAreBlamedOnTheProvidersLine(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"infra/vm.py": "import json\nname = vm['image']['name']\n",
		"vm.ts":       "// vm\n  const name = vm.image.name;\n  return twice;\n  return twice;\n",
	} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	script := Script{Dir: dir, Serialised: "with({ key: \"canary\" }) {\nconst name = vm.image.name;\nreturn twice;\n"}
	const host = "    at /app/node_modules/@pulumi/pulumi/cmd/dynamic-provider/index.js:21:71\n"
	for printed, want := range map[string]string{
		"TypeError: no: TypeError: no\n    at Object.read (<dynamic provider>:2:9)\n    at new Promise (<anonymous>)\n" +
			host: "TypeError: no | vm.ts:2 const name = vm.image.name;",
		"log\r\nError [E_X]: a\r\nb\r\n" +
			"    at async <dynamic provider>:3:1\r\n": "Error [E_X]: a | <dynamic provider>:3 return twice;",
		"Error: 500\n    at settle (C:\\app\\node_modules\\axios\\settle.js:19:12)\n" +
			"    at process.tick (node:internal/process/task_queues:95:5)\n    at async read (file:///app/vm.ts:2:1) {\n" +
			"  code: 1\n}": "Error: 500 | vm.ts:2 const name = vm.image.name; | axios/settle.js:19",
		"Error: no module\n    at <dynamic provider>:1:9\n": "Error: no module | <dynamic provider>:1",
		"Error: only the host\n" + host:                     "Error: only the host",
		`Exception calling application: Traceback (most recent call last):
  File "/venv/lib/python3.11/site-packages/pulumi/dynamic/__main__.py", line 9, in Read
  File "/home/other/project/infra/vm.py", line 2, in read
    name = vm['image']['name']
           ~~~~~~~~~~~^^^^^^^^
  File "/venv/lib/python3.11/site-packages/six.py", line 7, in get
  File "/usr/lib/python3.11/json/decoder.py", line 3, in decode
KeyError: 'name'`: "KeyError: 'name' | infra/vm.py:2 name = vm['image']['name'] | six.py:7",
		"  at the end of the day\nTraceback (most recent call last):": "",
	} {
		var got []string
		for _, e := range Exceptions(printed) {
			got = append(got, e.Text)
			for _, site := range script.Blame(e) {
				got = append(got, strings.TrimSpace(fmt.Sprint(site.File, ":", site.Line, " ", site.Code)))
				if strings.Contains(strings.Join(site.Excerpt, ""), "canary") {
					t.Errorf("%q quotes a captured value", printed)
				}
			}
		}
		if difference := cmp.Diff(want, strings.Join(got, " | ")); difference != "" {
			t.Errorf("%q: %s", printed, difference)
		}
	}
}

func TestABridgedPanicIsBlamedOnTheTerraformProvider(t *testing.T) {
	const bridge = "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/"
	var stack []frame
	for i, function := range []string{
		bridge + "providerserver.recoverPanic", "panic", "example.test/acme/sdk.Name",
		"example.test/acme/terraform-provider-acme/internal/vm.read",
		"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema.(*Resource).read",
		bridge + "tfbridge.(*Provider).Read", "example.test/acme/pulumi-acme/provider.wrapped",
	} {
		stack = append(stack, frame{function: function, file: "/build/a.go", line: i})
	}
	want := []frame{{"read", "internal/vm/a.go", 3}, {"Name", "example.test/acme/sdk/a.go", 2}}
	got := module{path: "example.test/acme/pulumi-acme/provider"}.blame(stack)
	if difference := cmp.Diff(want, got, cmp.AllowUnexported(frame{})); difference != "" {
		t.Error(difference)
	}
}

func FuzzStacks(f *testing.F) {
	f.Add("panic: no\n\ngoroutine 1 [running]:\nmain.read(...)\n\t/app/main.go:3 +0x1\n")
	f.Add("TypeError: no\n    at read (<dynamic provider>:2:9)\n")
	f.Add("Traceback (most recent call last):\n  File \"/app/a.py\", line 2, in read\nKeyError: 'a'\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, printed string) {
		_, sites := new(Program).Panic(FromPanic(printed), "", "")
		for _, e := range Exceptions(printed) {
			sites = append(sites, Script{Dir: dir, Serialised: printed}.Blame(e)...)
		}
		for _, site := range sites {
			if !strings.Contains(printed, strconv.Itoa(site.Line)) && site.Line != math.MaxInt {
				t.Errorf("line %d is not in the stack", site.Line)
			}
		}
	})
}
