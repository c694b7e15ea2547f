package collect

import (
	"slices"
	"testing"
)

func TestSortedUnionAndDistinct(t *testing.T) {
	items := []int{3, 1, 3, 2}
	if got := SortedUnion(items, []int{0, 2}); !slices.Equal(got, []int{0, 1, 2, 3}) {
		t.Errorf("the union is %v", got)
	}
	if got := Distinct(items); !slices.Equal(got, []int{3, 1, 2}) {
		t.Errorf("the distinct items are %v", got)
	}
	if SortedUnion([]int{}, nil) != nil || Distinct([]int{}) != nil {
		t.Error("an empty result is not nil")
	}
}
