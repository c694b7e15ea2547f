package state_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

func raw(instance string) string {
	return `{"version":4,"lineage":"l","resources":[{"module":"module.m","mode":"managed","type":"acme_vm","name":"a",
"provider":"module.m.provider[\"example.test/acme/acme\"].west","instances":[{` + instance + `}]}]}`
}

func shown(values string) string {
	return `{"format_version":"1.0","terraform_version":"1.11.4","values":{"root_module":{"child_modules":[{"resources":[{
"address":"module.m.acme_vm.a[0]","mode":"managed","type":"acme_vm","provider_name":"example.test/acme/acme",
"values":` + values + `,"sensitive_values":{"keys":true}}]}]}}}`
}

func plan(values string) string {
	return `{"format_version":"1.2","variables":{"canary":{}},"planned_values":{},"prior_state":` + shown(values) + `}`
}

func checkpoint(outputs string) string {
	return `{"version":3,"checkpoint":{"stack":"canary","latest":{"resources":[{"urn":"u","type":"acme:index:VM","outputs":` + outputs + `}]}}}`
}

const block = `"parameter":[{"type":"string","value":"x"}]`

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"a plan": {
			Document: plan(`{"id":1«,"size":1¦»}`),
			Want:     "field-removed $.size",
		},
		"a checkpoint": {
			Document: checkpoint(`{"id":1«,"size":1¦»}`),
			Want:     "field-removed $.outputs.size",
		},
		"dynamic values in each form": {
			Document: "«" + raw(`"attributes":{"body":{"value":{"n":1},"type":["object",{"n":"number"}]},"input":{"value":"x","type":"string"},`+block+`}`) +
				"¦" + shown(`{"body":{"n":1},"input":"x",`+block+`}`) + "»",
		},
		"inside a dynamic value": {
			Document: raw(`"attributes":{"body":{"value":{"n":«1¦true»},"type":["object",{}]}}`),
			Want:     "type-changed $.body.n",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		`{"serial":1,"lineage":"l","encrypted_data":"canary","encryption_version":"v0"}`: "encrypted",

		`{"format_version":"1.2","planned_values":{},"variables":{"canary":{"value":1}}}`: "from no state",

		raw(`"attributes_flat":{"id":"canary"}`): "flat form",

		`{"version":3,"lineage":"l"}`: "has version 3",
	})
}

func TestASnapshotHoldsNoneOfTheUsersKeys(t *testing.T) {
	for _, text := range []string{
		plan(`{"id":1,"keys":{"canary":1}}`),
		raw(`"attributes":{"tags":{"canary":"a","other":null}}`),
		checkpoint(`{"id":1,"canary":"canary"}`),
		checkpoint(`{"key":{"4dabf18193072939515e22adb298388d":"x","plaintext":{"canary":1}}}`),
	} {
		if recorded := formattest.Snapshot(t, text); bytes.Contains(recorded, []byte("canary")) {
			t.Errorf("the snapshot of %s is:\n%s", text, recorded)
		}
	}
}

func TestAnInstanceIsTheSameInEachForm(t *testing.T) {
	const values = `{"name":"web","keys":[{"pem":"secret"}],"disk":[{"gb":null}]}`
	gb := schema.Path{schema.Field("disk"), schema.Field("gb")}
	for _, text := range []string{
		raw(`"index_key":0,"attributes":` + values + `,"sensitive_attributes":[[{"value":"keys"}]]`),
		shown(values),
	} {
		instances, err := state.Instances(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		i := instances[0]
		got := fmt.Sprintln(i.Address, i.Provider, i.ProviderSource, i.Secrets())
		if got != "module.m.acme_vm.a[0] acme example.test/acme/acme [secret]\n" {
			t.Errorf("got %s", got)
		}
		if !i.Holds(gb[:1]) || i.Holds(gb) || !i.Lacks(gb) {
			t.Errorf("it is wrong about what %s holds", text)
		}
	}
}

func TestAnInstanceKnowsItsProvidersConfigurationAndItsIdentity(t *testing.T) {
	const reference = `module.m.provider[\"example.test/acme/acme\"].west`
	for written, alias := range map[string]string{
		`provider[\"example.test/acme/acme\"]`:          "",
		`provider[\"example.test/acme/acme\"].west`:     "west",
		`module.m.provider[\"example.test/acme/acme\"]`: "module.m",
		reference:            "module.m.west",
		"provider.acme":      "",
		"provider.acme.west": "west",
	} {
		text := raw(`"attributes":{},"identity":{"uid":"1"},"identity_schema_version":2`)
		instances, err := state.Instances(strings.NewReader(strings.Replace(text, reference, written, 1)))
		if err != nil {
			t.Fatal(err)
		}
		got := instances[0]
		if got.Alias != alias || got.Provider != "acme" || string(got.Identity) != `{"uid":"1"}` || got.IdentityVersion != 2 {
			t.Errorf("%s: got the alias %q of %q, and the identity %s", written, got.Alias, got.Provider, got.Identity)
		}
	}
}
