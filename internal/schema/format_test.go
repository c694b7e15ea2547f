package schema

import (
	"strings"
	"testing"
)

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

func TestLayouts(t *testing.T) {
	for text, want := range map[string]Format{
		"Mar 4, 2024, 1:02:03\u202fPM":   `layout:Jan 2, 2006, 3:04:05\u202fPM`,
		"Mon Mar  4 10:00:00 +0100 2024": "layout:Mon Jan 2 15:04:05 -0700 2006",
		"04-MAR-2024":                    "layout:2-Jan-2006",
		"Monday, 04-Mar-24 10:00:00 UTC": "layout:Monday, 2-Jan-06 15:04:05 MST",
		"March 2024":                     Text,
		"May 4 2024 report":              Text,
	} {
		if got := FormatOf(text, false); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

// A layout holds nothing of its date, such as a digit that no layout has.
func FuzzLayout(f *testing.F) {
	f.Add("Mar 4, 2024, 1:02:03\u202fPM")
	f.Add("Monday, 04-March-24 10:00:00 +01:00")
	f.Fuzz(func(t *testing.T, text string) {
		layout, isDate := FormatOf(text, false).Layout()
		if isDate && strings.ContainsAny(layout, "89") {
			t.Errorf("%q has the layout %q", text, layout)
		}
	})
}
