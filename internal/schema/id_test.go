package schema

import (
	"errors"
	"testing"
)

func TestAnIdentitySurvivesBeingStored(t *testing.T) {
	vms := Call{Method: "GET", Route: "/vms/{id}"}
	for text, id := range map[string]ID{
		"GET /vms/{id} 200":               vms.Answered(200),
		"GET /vms/{id} 2XX":               vms.Answered(2),
		"GET /vms/{id} default":           vms.Answered(DefaultStatus),
		"POST / (ListVms) 400":            Call{"POST", "/", "ListVms"}.Answered(400),
		"file copy (1)":                   FileSort.Of("copy (1)"),
		"resource acme_vm":                ResourceSort.Of("acme_vm"),
		`resource "(0"`:                   ResourceSort.Of("(0"),
		`crd "a/b (c)"/v1`:                {Sort: CRDSort, Subject: "a/b (c)", Version: "v1"},
		"provider":                        {Sort: ProviderSort},
		"provider (acme/acme)":            {Sort: ProviderSort, Provider: "acme/acme"},
		"function parse (hashicorp/time)": {Sort: FunctionSort, Subject: "parse", Provider: "hashicorp/time"},
		"crd vms.acme.test/v1":            {Sort: CRDSort, Subject: "vms.acme.test", Version: "v1"},
		"output":                          {Subject: "output"},
	} {
		var read ID
		if err := read.UnmarshalText([]byte(text)); err != nil || read != id || id.String() != text {
			t.Errorf("%q is read as %#v (%v), and %#v printed as %q", text, read, err, id, id)
		}
	}
}

func FuzzID(f *testing.F) {
	for _, text := range []string{"POST / (List) 2XX in sqs", `crd "a/b"/v1 (c)`, "crd /0", "file a (1)"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read, again ID
		err := errors.Join(read.UnmarshalText([]byte(text)), again.UnmarshalText([]byte(read.String())))
		if err != nil || again != read {
			t.Errorf("%q is read as %#v, and once stored as %#v (%v)", text, read, again, err)
		}
	})
}
