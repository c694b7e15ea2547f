package schema

import "testing"

func objectOf(fields map[string]Facts) *Node {
	object := &Node{Facts: Facts{Types: Object}}
	for key, facts := range fields {
		object.SetChild(Field(key), &Node{Facts: facts})
	}
	return object
}

func TestUnion(t *testing.T) {
	for name, tc := range map[string]struct{ a, b, want Facts }{
		"null":            {Facts{Types: Bool}, Facts{Types: Null}, Facts{Types: Bool | Null}},
		"a fraction":      {Facts{Types: Integer, Width: Int64}, Facts{Types: Number}, Facts{Types: Number}},
		"a wider integer": {Facts{Types: Integer}, Facts{Width: Int64}, Facts{Types: Integer, Width: Int64}},
		"two formats":     {Facts{Format: UUID}, Facts{Format: Date}, Facts{Format: Text}},
		"a wider format":  {Facts{Format: IntegerText}, Facts{Format: Numeric}, Facts{Format: Numeric}},
		"an empty string": {Facts{Format: UUID}, Facts{EmptyString: true}, Facts{Format: UUID, EmptyString: true}},
	} {
		for _, sides := range [][2]Facts{{tc.a, tc.b}, {tc.b, tc.a}} {
			if got := Union(&Node{Facts: sides[0]}, &Node{Facts: sides[1]}).Facts; got != tc.want {
				t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
			}
		}
	}
}

func TestAKeyThatOneObjectLacksIsOptional(t *testing.T) {
	union := Union(objectOf(map[string]Facts{"a": {}, "both": {}}), objectOf(map[string]Facts{"b": {}, "both": {}}))
	union = Union(union, &Node{Facts: Facts{Types: Null}})
	for key, want := range map[string]bool{"a": true, "b": true, "both": false} {
		if union.Fields[key].Optional != want {
			t.Errorf("%s: optional is not %t", key, want)
		}
	}
}

func TestFoldingACloneLeavesTheOriginal(t *testing.T) {
	original := objectOf(map[string]Facts{"a": {Types: Bool, Optional: true}, "b": {Types: Null}})
	folded := original.Clone()
	folded.FoldFields()
	if !folded.IsMap() || folded.Values.Facts != (Facts{Types: Bool | Null}) {
		t.Errorf("the map is %+v", folded)
	}
	if original.Fields["a"].Types != Bool {
		t.Errorf("the original has become %+v", original.Fields["a"])
	}
}

func TestResolve(t *testing.T) {
	ref := func(name string) *Node { return &Node{Facts: Facts{Declaration: Declaration{Ref: name}}} }
	set := NewSet(OpenAPI)
	set.Definitions = map[string]*Node{"flag": {Facts: Facts{Types: Bool}}, "alias": ref("flag"), "loop": ref("loop")}
	for name, want := range map[string]Types{"flag": Bool, "alias": Bool, "loop": 0, "unknown": 0} {
		use := ref(name)
		use.Optional = true
		if got := set.Resolve(use); got.Types != want || !got.Optional {
			t.Errorf("%s: got %+v", name, got.Facts)
		}
	}
}
