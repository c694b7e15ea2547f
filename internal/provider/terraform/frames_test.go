package terraform

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBlame(t *testing.T) {
	const module = "example.test/acme/terraform-provider-acme/v2"
	own := Frame{Function: module + "/internal/vm.(*vm).Read", File: "/home/builder/src/internal/vm/read.go", Line: 7}
	sdk := Frame{Function: "example.test/sdk.Get[...]", File: "/home/builder/go/pkg/mod/example.test/sdk@v1.2.3/get.go", Line: 9}
	server := Frame{Function: "google.golang.org/grpc.(*Server).handleStream", File: "server.go", Line: 1}
	ownLine := Frame{Function: "(*vm).Read", File: "internal/vm/read.go", Line: 7}
	sdkLine := Frame{Function: "Get[...]", File: "example.test/sdk@v1.2.3/get.go", Line: 9}
	for name, test := range map[string]struct {
		module      Module
		stack, want []Frame
	}{
		"in the provider":           {Module{path: module}, []Frame{own, server}, []Frame{ownLine}},
		"in its SDK":                {Module{path: module}, []Frame{sdk, own, server}, []Frame{ownLine, sdkLine}},
		"with no build information": {Module{}, []Frame{sdk, own, server}, []Frame{ownLine, sdkLine}},
		"only in plumbing":          {Module{path: module}, []Frame{server}, nil},
	} {
		if difference := cmp.Diff(test.want, test.module.Blame(test.stack)); difference != "" {
			t.Errorf("%s: -want +got:\n%s", name, difference)
		}
	}
}
