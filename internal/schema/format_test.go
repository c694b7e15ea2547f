package schema

import "testing"

func TestFormats(t *testing.T) {
	for text, want := range map[string]Format{
		"2026-01-05T10:00:00.5+01:00":          Timestamp,
		"2026-01-05T10:00:00":                  LocalTime,
		"7f7aee1e-e45d-469a-95b5-8cca54af7f60": UUID,
		"-1.5":                                 Numeric,
		"12e45":                                Text,
		"10.0.0.0/8":                           CIDR,
		"de:00:00:1a:2b:3c":                    Text,
		"https://acme.test/vms/1/disks/2":      URL,
		"arn:aws:iam::1:role/a":                ARN,
		"urn:acme:vm:17":                       URN,
		"/subscriptions/a/resourceGroups/b":    ResourcePath,
		"projects/a/zones/b/sslCerts/c":        LowerPath,
		"/home/ann/notes/today":                Text,
	} {
		if got := FormatOf(text, false); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
