package state_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

const providerSchema = `{"format_version":"1.0","provider_schemas":{"example.test/acme/acme":{"resource_schemas":{
"acme_instance":{"block":{"attributes":{"image":{"type":"string"},"machine_type":{"type":"string"}}}},
"acme_db_instance":{"block":{"attributes":{"engine":{"type":"string"},"machine_type":{"type":"string"}}}},
"acme_net_firewall":{"block":{"attributes":{"ipv6_only":{"type":"bool"},"labels":{"type":["map","string"]}},
"block_types":{"access_policy":{"nesting_mode":"list","block":{"attributes":{"from_port":{"type":"number"}}}}}}}}}}}`

func bridged(t *testing.T, token, outputs string) []state.Instance {
	t.Helper()
	instances, err := state.Instances(strings.NewReader(stack(resource(token, "a", `"__defaults":[]`, outputs))))
	if err != nil {
		t.Fatal(err)
	}
	matched, unmatched := state.Bridge(instances, formattest.Read(t, providerSchema))
	if len(matched)+len(unmatched) != 1 {
		t.Fatalf("%s is lost or doubled", token)
	}
	return matched
}

func TestBridgedTypes(t *testing.T) {
	for _, c := range []struct{ token, outputs, want string }{
		{"acme:net/firewall:Firewall", `"id":"1"`, "acme_net_firewall"},
		{"acme:index/netFirewall:NetFirewall", `"ipv6Only":true`, "acme_net_firewall"},
		{"acme:net/firewallV2:FirewallV2", `"ipv6Only":true,"labels":{}`, "acme_net_firewall"},
		{"cloud:net/firewall:Firewall", `"ipv6Only":true`, "acme_net_firewall"},
		{"acme:compute/instance:Instance", `"image":"a","machineType":"b"`, "acme_instance"},
		{"acme:sql/instance:Instance", `"engine":"a","machineType":"b"`, "acme_db_instance"},
		{"acme:instance/server:Server", `"image":"a","machineType":"b"`, "acme_instance"},
		{"acme:sql/instance:Instance", `"machineType":"b"`, ""},
		{"acme:net/firewall:Firewall", `"color":"a"`, ""},
		{"acme-native:net:Firewall", `"ipv6Only":true`, ""},
		{"other:index/instance:Instance", `"image":"a","machineType":"b"`, ""},
	} {
		got := ""
		for _, instance := range bridged(t, c.token, c.outputs) {
			got = instance.Type
		}
		if got != c.want {
			t.Errorf("%s with %s is %q, want %q", c.token, c.outputs, got, c.want)
		}
	}
}

func TestBridgedAttributes(t *testing.T) {
	path := schema.Path{schema.Field("access_policy"), schema.AnyElem, schema.Field("from_port")}
	for outputs, want := range map[string]bool{
		`"accessPolicies":[{"fromPort":1}]`: true,
		`"accessPolicy":{"fromPort":1}`:     true,
		`"accessPolicies":` + secret("a"):   true,
		`"accessPolicies":[{}]`:             false,
	} {
		if got := bridged(t, "acme:net/firewall:Firewall", outputs)[0].Holds(path); got != want {
			t.Errorf("%s: got %t", outputs, got)
		}
	}
}
