package probe

import (
	"net/url"
	"testing"
)

func TestIsBelow(t *testing.T) {
	base := &url.URL{Scheme: "https", Host: "api.test", Path: "/specs/v1/api.yaml"}
	for reference, want := range map[string]bool{
		"parts/vm.yaml":                      true,
		"/specs/v1/vm.yaml":                  true,
		"https://API.test:443/specs/v1/a":    true,
		"../vm.yaml":                         false,
		"%2e%2e/vm.yaml":                     false,
		"..%5Cvm.yaml":                       false,
		"/specs/v10/vm.yaml":                 false,
		"http://api.test/specs/v1/vm.yaml":   false,
		"https://other.test/specs/v1/a.yaml": false,
	} {
		target, err := base.Parse(reference)
		if err != nil {
			t.Fatal(err)
		}
		if got := isBelow(base, target); got != want {
			t.Errorf("%s: got %t", reference, got)
		}
	}
}
