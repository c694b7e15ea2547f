package urn_test

import (
	"testing"

	"github.com/drift/drift/internal/support/urn"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]urn.URN{
		"urn:pulumi:dev::app::a:b:C::web": {Stack: "dev", Project: "app", Type: "a:b:C", Name: "web"},
		"urn:pulumi:dev::app::x:y:Z$a:b/c:C::w$::b": {
			Stack: "dev", Project: "app", Parents: "x:y:Z$", Type: "a:b/c:C", Name: "w$::b",
		},
		"urn:pulumi:dev::app":       {},
		`acme_vm.a["a::b::c::d::"]`: {},
	} {
		if got, ok := urn.Parse(text); got != want || ok != (want != urn.URN{}) {
			t.Errorf("%s: got %+v, %t", text, got, ok)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("urn:pulumi:dev::app::a:b:C$d:e:F::name::more")
	f.Fuzz(func(t *testing.T, text string) {
		u, ok := urn.Parse(text)
		if ok && "urn:pulumi:"+u.Stack+"::"+u.Project+"::"+u.Parents+u.Type+"::"+u.Name != text {
			t.Errorf("%q has the parts %+v", text, u)
		}
	})
}
