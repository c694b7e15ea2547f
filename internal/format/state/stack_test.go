package state_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/formattest"
)

const dynamic = "pulumi-python:dynamic:Resource"

func stack(resources ...string) string {
	return `{"version":3,"deployment":{"resources":[` + strings.Join(resources, ",") + `]}}`
}

func resource(token, name, inputs, outputs string) string {
	return fmt.Sprintf(`{"urn":"urn:pulumi:dev::app::%s::%s","type":%[1]q,"inputs":{%[3]s},"outputs":{%s}}`,
		token, name, inputs, outputs)
}

func secret(ciphertext string) string {
	return `{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","ciphertext":"` + ciphertext + `"}`
}

func mesh(name, code, outputs string) string {
	return resource(dynamic, name, `"__provider":`+code+`,"version":"1.2"`, `"__provider":`+code+`,`+outputs)
}

var dns = resource(dynamic, "dns", `"__provider":"two","zone":"a"`, `"__provider":"two","zone":"a"`)

func TestDynamicResources(t *testing.T) {
	web := mesh("web", `"one"`, `"version":"1.2"`)
	formattest.Run(t, map[string]formattest.Case{
		"another provider's resource": {Document: stack(web + "«¦," + dns + "»")},
		"an edit to the code":         {Document: stack(mesh("web", `"«one¦10.0.0.1»"`, `"ip":1`), dns)},
		"code that becomes secret":    {Document: stack(mesh("web", `«"one"¦`+secret("a")+`»`, `"ip":1`))},
		"secret code, and a new resource": {
			Document: stack(mesh("web", secret("«a¦b»"), `"ip":1`) + "«¦," + mesh("db", secret("c"), `"port":1`) + "»"),
		},
		"a change with an edit": {
			Document: stack(mesh("web", `"«one¦three»"`, `"ip":«1¦null»`), dns),
			Want:     "became-null $.outputs.ip",
		},
		"a change in another stack": {
			Document: strings.Replace(stack(mesh("web", secret("a"), `"ip":«1¦null»`)), ":dev:", ":«dev¦prod»:", 1),
			Want:     "became-null $.outputs.ip",
		},
		"a new resource of the same provider": {
			Document: stack(web + "«¦," + mesh("db", `"one"`, `"version":null`) + "»"),
			Want:     "became-null $.outputs.version",
		},
	})
}

func TestKindOf(t *testing.T) {
	for token, isShared := range map[string]bool{
		dynamic:                               true,
		"pulumi-nodejs:dynamic/mesh:Resource": true,
		"pulumi-nodejs:dynamic/mesh:Gateway":  false,
		"acme:dynamic:Resource":               false,
	} {
		if got := state.KindOf(token, "urn:pulumi:dev::app::"+token+"::web"); (got != token) != isShared {
			t.Errorf("%s is of the kind %s", token, got)
		}
	}
}

func TestASnapshotWithOneContractForAllDynamicResources(t *testing.T) {
	const recorded = `{"drift":"snapshot","format":2,"probe":"p","kind":"state","contracts":{"resource ` + dynamic + `":{
"$":{"type":"object"},"$.inputs":{"type":"object"},"$.outputs":{"type":"object"},
"$.inputs.__provider":{"type":"string","format":"text"},"$.outputs.__provider":{"type":"string","format":"text"},
"$.inputs.version":{"type":"string","format":"text"},"$.outputs.ip":{"type":"integer"}}}}`
	for outputs, want := range map[string]string{`"ip":1`: "", `"ip":null`: "became-null $.outputs.ip"} {
		known, err := snapshot.Decode([]byte(recorded))
		if err != nil {
			t.Fatal(err)
		}
		observed := formattest.Read(t, stack(mesh("web", secret("a"), outputs), dns))
		differences := diff.Compare(known.Clone(), observed.Clone()).Differences
		if got := formattest.Harmful(diff.Group("p", differences)); got != want {
			t.Errorf("with %s: got %q, want %q", outputs, got, want)
		}
		if got := len(accept.All(known, observed).Contracts); got != 2 {
			t.Errorf("recorded again, it has %d contracts", got)
		}
	}
}

func TestOutputsKeyedByValue(t *testing.T) {
	const plugin = "acme:index:Mesh"
	for document, want := range map[string]string{
		resource(dynamic, "a", `"tier":"canary"`, `"canary":"canary"`):                             "keyed-by-value $.outputs",
		resource(dynamic, "a", `"size":8`, `"8":8,"canary":`+secret("a")):                          "keyed-by-value $.outputs",
		resource(dynamic, "a", ``, `"canary-1":"canary-1"`):                                        "keyed-by-value $.outputs",
		resource(dynamic, "a", `"token":`+secret("a"), `"canary":"canary"`):                        "keyed-by-value $.outputs",
		resource(plugin, "a", `"tier":"canary"`, `"canary":"canary"`):                              "key-equals-value $.outputs",
		resource(dynamic, "canary", `"__provider":"canary"`, `"canary":"canary","id":1`):           "",
		resource(dynamic, "a", `"name":"name"`, `"name":"name"`):                                   "",
		resource(dynamic, "a", `"env":"canary"`, `"tags":{"canary":"canary","canary2":"canary2"}`): "",
		resource("pulumi:pulumi:Stack", "a", ``, `"canary-1":"canary-1"`):                          "",
	} {
		instances, err := state.Instances(strings.NewReader(stack(document)))
		findings := diff.MiskeyedFindings("p", state.Miskeyed(instances))
		if got := formattest.Harmful(findings); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", document, got, err, want)
		}
		said := formattest.Snapshot(t, stack(document))
		for _, f := range findings {
			said = append(said, f.Message...)
		}
		if bytes.Contains(said, []byte("canary")) {
			t.Errorf("%s shows in:\n%s", document, said)
		}
	}
}

func TestTheUsersOwnKeyMayEqualItsValue(t *testing.T) {
	const tags = `"tags":{"team":"a"«¦,"prod":"prod"»}`
	const routes = `"routes":{"a":"b"«¦,"prod":"prod"»}`
	formattest.Run(t, map[string]formattest.Case{
		"in tags":             {Document: stack(resource(dynamic, "a", ``, tags))},
		"in Terraform's tags": {Document: raw(`"attributes":{` + tags + `}`)},
		"in an input":         {Document: stack(resource(dynamic, "a", routes, routes))},
		"as a name":           {Document: stack(resource(dynamic, "a", `"name":"«web¦name»"`, `"name":"«web¦name»"`))},
	})
}

func TestAcceptedOutputsStayAcceptedUntilMended(t *testing.T) {
	broken := func(name string) string { return resource(dynamic, name, ``, `"1.2":"1.2"`) }
	known := formattest.Read(t, stack(broken("a")))
	accept.WaiveMiskeyed(known, diff.MiskeyedFindings("p", known.Miskeyed))
	known, err := snapshot.Reload(known)
	if err != nil {
		t.Fatal(err)
	}
	observed := formattest.Read(t, stack(broken("a"), broken("b")))
	known = accept.All(known, observed)
	open, waived := accept.SplitMiskeyed(known, observed.Miskeyed)
	if len(open) != 1 || len(waived) != 1 || !strings.HasSuffix(open[0].Address, "::b") {
		t.Errorf("open: %v, accepted: %v", open, waived)
	}
	if left := accept.All(known, formattest.Read(t, stack(dns))).Waived; len(left) > 0 {
		t.Errorf("once mended, it keeps %v", left)
	}
}
