package bind

import "testing"

func TestTemplatesMatchTheEndOfARoute(t *testing.T) {
	for _, tc := range []struct {
		code, seen string
		matching   int
		allows     bool
	}{
		{"v1/servers/%d", "/v1/servers/{id}", 2, true},
		{"servers/\x00", "/api/v1/servers/{id}", 1, false},
		{"{{ComputeBasePath}}projects/{{project}}/disks", "/compute/v1/projects/{id}/disks", 2, true},
		{"/v1/servers/:id.json", "/v1/servers/{id}.json", 2, true},
		{"/v1/servers%s", "/v1/servers", 2, true},
		{"/v1/Servers", "/v1/servers", 2, false},
		{"/v1/zones/primary", "/v1/zones/{id}", 2, false},
		{"/v1/servers/%s", "/v1/servers/actions", 0, true},
		{"/v1/servers/%s", "/v1/servers", 0, false},
		{"/v1/servers/%s", "/v1/volumes/{id}", 0, false},
	} {
		code := templateOf(tc.code)
		seen := templateOf(tc.seen)
		if code.matchEnd(seen) != tc.matching || code.allows(seen) != tc.allows {
			t.Errorf("%+v: matches in %d segments, and allows is %t", tc, code.matchEnd(seen), code.allows(seen))
		}
	}
}
