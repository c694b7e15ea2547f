package urltext

import (
	"slices"
	"strings"
	"testing"
)

func TestIsRoute(t *testing.T) {
	for text, want := range map[string]bool{
		"/v2/droplets/%d":              true,
		"servers/" + Hole:              true,
		"https://example.test/api/v2/": false,
		"%s/{id}?page=1":               false,
		"application/json":             false,
		"read and/or write":            false,
		"^projects/(.+)$":              false,
		"droplets":                     false,
	} {
		if got := IsRoute(text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}

func TestBuildingTexts(t *testing.T) {
	for want, got := range map[string][]string{
		"/a/{} /b/{}":     Concatenate([]string{"/a/", "/b/" + Hole}, []string{Hole}),
		"{}":              Concatenate([]string{strings.Repeat("a", longest)}, []string{"b"}),
		"vms/{} disks/{}": Format("%s/%05d", [][]string{{"vms", "disks"}}),
		"/nets/{}/dns":    JoinPath([][]string{{"nets"}, {Hole}, {"dns"}}),
	} {
		if shown := Show(strings.Join(got, " ")); shown != want {
			t.Errorf("got %q, want %q", shown, want)
		}
	}
	letters := strings.Split("abcd", "")
	if many := Concatenate(letters, letters); len(many) != mostSpellings+1 || !slices.Contains(many, Hole) {
		t.Errorf("past the bound, got %q", many)
	}
}
