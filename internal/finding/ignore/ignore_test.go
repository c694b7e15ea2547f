package ignore

import "testing"

func TestCovers(t *testing.T) {
	path := func(text string) Filter { return Filter{Path: NewPattern(text)} }
	rule := Filter{Rule: NewPattern("became-*")}
	both := Filter{Rule: NewPattern("became-null"), Path: NewPattern("$.a")}
	tests := []struct {
		wide, narrow Filter
		want         bool
	}{
		{path("$.a"), path("$.a"), true},
		{path("$.a*"), path("$.a.b"), true},
		{path("$.a.b"), path("$.a*"), false},
		{path("$.a.*"), path("$.a.*.size"), false},
		{rule, both, true},
		{both, rule, false},
		{both, path("$.a"), false},
	}
	for _, test := range tests {
		if got := test.wide.Covers(test.narrow); got != test.want {
			t.Errorf("%s covers %s: got %t", Describe(test.wide), Describe(test.narrow), got)
		}
	}
}
