package trace

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBlame(t *testing.T) {
	const path = "example.test/acme/terraform-provider-acme/v2"
	const own = path + "/internal/vm.(*vm).Read(0x1)\n\t/home/builder/src/internal/vm/read.go:7 +0x1d\n"
	const sdk = "example.test/sdk.Get[...]({0x1})\n\t/home/builder/go/pkg/mod/example.test/sdk@v1.2.3/get.go:9\n"
	const server = "google.golang.org/grpc.(*Server).handleStream()\n\tserver.go:1\n"
	ownLine := frame{function: "(*vm).Read", file: "internal/vm/read.go", line: 7}
	sdkLine := frame{function: "Get[...]", file: "example.test/sdk@v1.2.3/get.go", line: 9}
	for name, test := range map[string]struct {
		module module
		frames string
		want   []frame
	}{
		"in the provider":           {module{path: path}, own + server, []frame{ownLine}},
		"in its SDK":                {module{path: path}, sdk + own + server, []frame{ownLine, sdkLine}},
		"with no build information": {module{}, sdk + own + server, []frame{ownLine, sdkLine}},
		"only in plumbing":          {module{path: path}, server, nil},
		"beside another goroutine":  {module{path: path}, server + "\ngoroutine 2 [select]:\n" + own, nil},
	} {
		text, stack := parsePanic("panic: no\n[signal SIGSEGV]\n\ngoroutine 1 [running]:\n" + test.frames)
		difference := cmp.Diff(test.want, test.module.blame(stack), cmp.AllowUnexported(frame{}))
		if difference != "" || text != "panic: no" {
			t.Errorf("%s: %q -want +got:\n%s", name, text, difference)
		}
	}
}
