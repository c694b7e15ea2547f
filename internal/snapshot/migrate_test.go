package snapshot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/recordingtest"
)

func stored(header, contracts string) *schema.Set {
	text := `{"drift": "snapshot", "probe": "p", ` + header + `, "contracts": {` + contracts + `}}`
	set := difftest.Must(snapshot.Decode([]byte(text)))
	infer.Finish(set, infer.Options{})
	return set
}

// An older snapshot raises nothing on the input that it came from, and still finds a change to it.
// Both must hold after it is saved again too, as accepting one finding does.
func TestOlderSnapshots(t *testing.T) {
	const vms = `"GET /vms 200": {"$": {"type": "object"}, "$.id": {"type": "integer"}`
	const marked = `"GET /vms 200": {"format_1": true, "$": {"type": "object"}, "$.id": {"type": "integer"}`
	const key = `, "$.key": {"type": "string", "format": "text"}}`
	recording := func(rest string) string {
		return recordingtest.Cassette(recordingtest.Get("/vms?zone=a", `{"id":«1¦"x"»,`+rest+`}`))
	}
	for name, tc := range map[string]struct{ header, contracts, input string }{
		"format 1":          {`"format": 1, "kind": "responses"`, vms + key, recording(`"key":"********"`)},
		"format 1, resaved": {`"format": 2, "kind": "responses"`, marked + key, recording(`"key":"********"`)},
		"keys that are data": {
			`"format": 1, "kind": "responses"`, vms + `, "$.f:spec": {"type": "boolean"}}`, recording(`"f:spec":true`),
		},
		"boxes in state": {
			`"format": 2, "kind": "state"`,
			`"resource acme_vm": {"$": {"type": "object"},
				"$.id": {"type": "object"}, "$.id.value": {"type": "integer"}, "$.id.type": {"type": "string"},
				"$.name": {"type": "object"}, "$.name.*": {"type": "string", "format": "text"}}`,
			`{"version": 4, "terraform_version": "1.11.4", "serial": 1, "resources": [{"mode": "managed",
				"type": "acme_vm", "name": "a", "instances": [{"attributes": {
				"id": «{"value": 1, "type": "number"}¦{"value": true, "type": "bool"}»,
				"name": {"value": "a b", "type": "string"}}}]}]}`,
		},
		"a CRD without its constraints": {
			`"format": 1, "kind": "crd"`,
			`"crd vms.acme.test": {"storage": "v1"}, "crd vms.acme.test/v1": {"$": {"type": "object"},
				"$.id": {"type": "string", "optional": true, "format": "text"}}`,
			`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
				"metadata": {"name": "vms.acme.test"}, "spec": {"versions": [{"name": "v1", "storage": true, "schema":
				{"openAPIV3Schema": {"properties": {"id": {"type": «"string", "maxLength": 5¦"boolean"»}}}}}]}}`,
		},
		"OpenAPI without its tuples and methods": {
			`"format": 2, "kind": "openapi"`,
			`"GET /vms 200": {"$": {"type": "object", "output": true},
				"$.id": {"type": "integer", "optional": true, "width": "int64"},
				"$.at": {"type": "array", "optional": true}, "$.at[*]": {"type": "boolean"}}`,
			`{"openapi": "3.2.0", "paths": {"/vms": {"query": {}, "get": {"responses": {"200": {"content":
				{"application/json": {"schema": {"properties": {"id": {"type": "«integer¦string»"},
				"at": {"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "boolean"}}}}}}}}}}}}`,
		},
		"retired keys": {
			`"format": 2, "kind": "openapi", "reading": 2`,
			`"GET /vms 200": {"since": 2, "$": {"type": "object", "output": true},
				"$.id": {"type": "integer", "optional": true, "width": "int64", "since": 2}}`,
			`{"openapi": "3.2.0", "paths": {"/vms": {"get": {"responses": {"200": {"content":
				{"application/json": {"schema": {"properties": {"id": {"type": "«integer¦string»"}}}}}}}}}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			same, changed := formattest.Sides(tc.input)
			old := stored(tc.header, tc.contracts)
			for _, baseline := range []*schema.Set{old, difftest.Stored(old)} {
				difftest.Equal(t, difftest.Spell(difftest.Findings(baseline, difftest.Read(same)), finding.Info), nil)
				found := difftest.Findings(baseline, difftest.Read(changed))
				difftest.Equal(t, difftest.Spell(found, finding.Breaking), []string{"type-changed $.id"})
			}
			notes := diff.Compare(old, difftest.Read(same)).Notes
			difftest.Equal(t, strings.Contains(strings.Join(notes, ""), "an earlier drift"), old.PartlyRead)
		})
	}
}

func TestRecordingFillsTheGapsOfFormat1(t *testing.T) {
	old := stored(`"format": 1, "kind": "responses"`, `"GET /vms 200": {"$": {"type": "array"}},
		"GET /zones 200": {"$": {"type": "array"}}`)
	recorded := difftest.Stored(accept.All(old, difftest.Read(recordingtest.HAR(recordingtest.Get("/vms", "[]")))))
	for _, c := range recorded.Contracts {
		isOld := c.ID.Route == "/zones"
		difftest.Equal(t, c.Gaps != 0, isOld)
		difftest.Equal(t, len(c.Questions) == 0, isOld)
	}
}

func TestTheProjectsOwnSnapshotsOpenWhole(t *testing.T) {
	store := snapshot.Store{Dir: filepath.Join("..", "..", "snapshots")}
	difftest.Equal(t, len(store.Probes()) > 0, true)
	for _, probe := range store.Probes() {
		set := difftest.Must(store.Load(probe))
		infer.Finish(set, infer.Options{})
		saved := string(snapshot.Encode(set))
		for line := range strings.Lines(string(difftest.Must(os.ReadFile(store.Path(probe))))) {
			if !strings.HasPrefix(line, `  "format"`) {
				difftest.Contains(t, saved, strings.TrimRight(line, ",\r\n"))
			}
		}
	}
}

func TestKeysInsideASecretStringAreNotStored(t *testing.T) {
	const body = `{"policy":"%7B%22Effect%22%3A%22value-canary%22%7D","SecretString":"{\"key-canary\":1}"}`
	text := string(snapshot.Encode(difftest.Read(body)))
	difftest.Contains(t, text, `"$.policy[json].Effect"`)
	difftest.Equal(t, strings.Contains(text, "canary"), false)
}
