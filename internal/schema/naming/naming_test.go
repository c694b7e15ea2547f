package naming

import (
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"host_name": "host name", "hostName": "host name", "X-Rate-Limit": "x rate limit",
		"DNSName": "dns name", "serverIDs": "server ids", "ipv4": "ipv4", "--": "",
	} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWordList(t *testing.T) {
	list := NewWordList("page size")
	for name, want := range map[string][3]bool{
		"pageSize": {true, true, true}, "disk_size": {true, true, false},
		"page_title": {false, true, false}, "pages": {false, false, false},
	} {
		if got := [3]bool{list.Ends(name), list.In(name), list.Covers(name)}; got != want {
			t.Errorf("%s: ends, in and covers are %v, want %v", name, got, want)
		}
	}
}

func TestIsDataKey(t *testing.T) {
	data := []string{
		"17", "7f7aee1e-e45d-469a-95b5-8cca54af7f60", "2026-01-05", "10.0.0.1", "ada@example.test", "i-0abc1234",
		"a.example.com", "us-east-1", "europe-west4-b", "qZxKpLwTfRbNvYcHdJsMgA", "cus_NffrFeUfNV2Hib",
		"kv/", "f:spec", strings.Repeat("name", 30),
	}
	names := []string{
		"", "id", "ipv4", "sha256", "x509", "ed25519_key", "isDnsForIpV6OnByDefault", "spec.replicas",
		"members@odata.count", "availability_zone", "DescribeInstancesResponse",
	}
	for _, key := range slices.Concat(data, names) {
		if got := IsDataKey(key); got != slices.Contains(data, key) {
			t.Errorf("%q: got %t", key, got)
		}
	}
}

func TestRoleOf(t *testing.T) {
	for key, want := range map[string]Role{
		"id": OwnID, "@id": OwnID, "UUID": OwnID, "name": OwnName, "server_id": OtherID, "serverId": OtherID,
		"RequestId": NoRole, "slug": Handle, "displayName": Handle, "volume_type": Kind, "__typename": Kind,
		"description": NoRole, "owner": NoRole, "status": Label, "engine": Label,
	} {
		if got := RoleOf(key); got != want {
			t.Errorf("%s: got role %d, want %d", key, got, want)
		}
	}
}
