package schema

// Shape is all that inference keeps of one value.
type Shape struct {
	// Type is one type, or none where a key was absent.
	Type   Types
	Width  Width
	Span   Span
	Empty  bool
	Masked bool
	// Code is the format of a string with content.
	Code FormatCode
	// Repeat marks a key's second and later values in one object.
	Repeat bool
}

// Format returns the format of a string with content, and is empty for any other value.
func (s Shape) Format() Format {
	if s.Type != String || s.Empty {
		return ""
	}
	return s.Code.Format()
}

// Filled reports whether the value says anything. Null, "" and [] do not, but {} often switches something on.
func (s Shape) Filled() bool { return s.Type != Null && (!s.Empty || s.Type == Object) }

// Observation counts the values of one shape that a node had in one context.
type Observation struct {
	At *Context
	Shape
	// Word is the string itself, if it could be a member of an enum.
	Word  string
	Count int
	// First and Last number the interactions in the answer's file, from 1.
	First, Last int32
}

// IsObject reports whether the values were objects.
func (o Observation) IsObject() bool { return o.Type == Object }

// IsFirst reports whether the values were the first under their key. Counting only those counts the parent objects.
func (o Observation) IsFirst() bool { return !o.Repeat }

// Observations is the evidence for something.
type Observations []Observation

// Where returns those that satisfy keep.
func (all Observations) Where(keep func(Observation) bool) Observations {
	var kept Observations
	for _, o := range all {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// OfType returns those with one of the given types.
func (all Observations) OfType(types Types) Observations {
	return all.Where(func(o Observation) bool { return o.Type.Has(types) })
}

// Values counts the values.
func (all Observations) Values() int {
	total := 0
	for _, o := range all {
		total += o.Count
	}
	return total
}

// Objects counts the independent things behind the values: a server that is
// polled 200 times is one. Values with no id anywhere around them count singly.
func (all Observations) Objects() int {
	subjects := map[Digest]bool{}
	anonymous := 0
	for _, o := range all {
		if o.At.Subject == 0 {
			anonymous += o.Count
		} else {
			subjects[o.At.Subject] = true
		}
	}
	return len(subjects) + anonymous
}

// Sources counts the independent witnesses of the values: their tests, or their objects if those are more.
func (all Observations) Sources() int { return max(len(all.Tests()), all.Objects()) }

// Tests lists the tests behind the values.
func (all Observations) Tests() Tests {
	var tests Tests
	for i, o := range all {
		sameAsPrevious := i > 0 && all[i-1].At.Test == o.At.Test
		if o.At.Test != "" && !sameAsPrevious {
			tests = append(tests, o.At.Test)
		}
	}
	return tests.Union(nil)
}

// CountByWord counts the values that satisfy keep, by the word that their enclosing object at depth had under key.
func (all Observations) CountByWord(depth int, key string, keep func(Observation) bool) map[string]int {
	counts := map[string]int{}
	for _, o := range all {
		if keep(o) {
			counts[o.At.Word(depth, key)] += o.Count
		}
	}
	return counts
}

// Lacking takes the observations of an object at depth, and one of its members, which may be nil.
// It returns an observation with no type for each context in which the member was missing.
func (all Observations) Lacking(member *Node, depth int) Observations {
	present := map[*Context]Observation{}
	for _, o := range member.Observations() {
		if o.IsFirst() {
			at := o.At.Above(depth)
			present[at] = present[at].plus(o)
		}
	}
	objects := map[*Context]Observation{}
	var order []*Context
	for _, o := range all {
		if o.Type == Object {
			if objects[o.At].Count == 0 {
				order = append(order, o.At)
			}
			objects[o.At] = objects[o.At].plus(o)
		}
	}
	var lacking Observations
	for _, at := range order {
		object := objects[at]
		with := present[at]
		if object.Count <= with.Count {
			continue
		}
		missing := Observation{At: at, Count: object.Count - with.Count, First: object.First, Last: object.Last}
		wentWhilePolled := with.Count > 0 && with.First == object.First && with.Last < object.Last
		if wentWhilePolled {
			missing.First = object.Last
		}
		lacking = append(lacking, missing)
	}
	return lacking
}

func (o Observation) plus(other Observation) Observation {
	if o.Count == 0 {
		return other
	}
	o.Count += other.Count
	o.First = min(o.First, other.First)
	o.Last = max(o.Last, other.Last)
	return o
}

// merged adds up the observations that differ only in their count.
func (all Observations) merged() Observations {
	type key struct {
		at    *Context
		shape Shape
		word  string
	}
	index := make(map[key]int, len(all))
	kept := all[:0:0]
	for _, o := range all {
		k := key{at: o.At, shape: o.Shape, word: o.Word}
		if i, known := index[k]; known {
			kept[i] = kept[i].plus(o)
		} else {
			index[k] = len(kept)
			kept = append(kept, o)
		}
	}
	return kept
}
