package schema

import "hash/maphash"

// Digest stands for a value without holding it. It is only good within one process.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// DigestOf returns the digest of text.
func DigestOf(text string) Digest { return Digest(maphash.String(digestSeed, text)) }

func digestOfBytes(text []byte) Digest { return Digest(maphash.Bytes(digestSeed, text)) }

// Shape is all that inference keeps of one value.
type Shape struct {
	// Type is one type, or none where a key was absent.
	Type   Types
	Width  Width
	Span   Span
	Empty  bool
	Masked bool
	format formatID
	// repeat marks a key's second and later values in one object.
	repeat bool
	// word numbers the string among its node's words, from 1.
	word uint8
}

// Format returns the format of a string with content, and is empty for any other value.
func (l Shape) Format() Format {
	if l.Type != String || l.Empty {
		return ""
	}
	return formats[l.format]
}

// Observation counts the values of one look that a node had in one context.
type Observation struct {
	At *Context
	Shape
	// Word is the string itself, if it could be a member of an enum.
	Word  string
	Count int
	// First and Last number the interactions in the answer's file, from 1.
	First, Last int32
}

// Context is the circumstances of a value: the answer that held it, and what
// the objects around it said of themselves. An object that has no label and no
// id shares the context of its parent.
type Context struct {
	*Answer
	Parent *Context
	// Depth counts the objects from the root down to the one that opened the context.
	Depth  int
	Labels []Label
	// Subject is the id of the nearest object that has one, or else the answer's target.
	Subject Digest
}

// ContextOf returns a context for the whole of an answer.
func ContextOf(answer *Answer) *Context { return &Context{Answer: answer, Subject: answer.Target} }

// Label is a key whose value is a word, and so may name its object's variant or stage of life.
type Label struct{ Key, Word string }

// Word returns what the enclosing object at depth had under key, or "".
func (c *Context) Word(depth int, key string) string {
	c = c.Above(depth)
	if c.Depth == depth {
		for _, label := range c.Labels {
			if label.Key == key {
				return label.Word
			}
		}
	}
	return ""
}

// Above returns the context of the enclosing object at depth.
func (c *Context) Above(depth int) *Context {
	for c.Depth > depth {
		c = c.Parent
	}
	return c
}

// Observations is the evidence for something.
type Observations []Observation

// Where returns those that satisfy keep.
func (all Observations) Where(keep func(Observation) bool) Observations {
	var kept Observations
	for _, s := range all {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// OfType returns those with one of the given types.
func (all Observations) OfType(types Types) Observations {
	return all.Where(func(s Observation) bool { return s.Type.Has(types) })
}

// Values counts the values.
func (all Observations) Values() int {
	total := 0
	for _, s := range all {
		total += s.Count
	}
	return total
}

// Objects counts the independent things behind the values: a server that is
// polled 200 times is one. Values with no id anywhere around them count singly.
func (all Observations) Objects() int {
	subjects := map[Digest]bool{}
	anonymous := 0
	for _, s := range all {
		if s.At.Subject == 0 {
			anonymous += s.Count
		} else {
			subjects[s.At.Subject] = true
		}
	}
	return len(subjects) + anonymous
}

// Tests lists the tests behind the values.
func (all Observations) Tests() Tests {
	var tests Tests
	for i, s := range all {
		if s.At.Test != "" && (i == 0 || all[i-1].At.Test != s.At.Test) {
			tests = append(tests, s.At.Test)
		}
	}
	return tests.Union(nil)
}

// Lacking returns, with no type, the objects among all that did not have
// member. Those objects lie at depth. member may be nil.
func (all Observations) Lacking(member *Node, depth int) Observations {
	present := map[*Context]Observation{}
	for _, s := range member.Observations() {
		if at := s.At.Above(depth); !s.repeat {
			present[at] = present[at].plus(s)
		}
	}
	objects := map[*Context]Observation{}
	var order []*Context
	for _, s := range all {
		if s.Type == Object {
			if objects[s.At].Count == 0 {
				order = append(order, s.At)
			}
			objects[s.At] = objects[s.At].plus(s)
		}
	}
	var lacking Observations
	for _, at := range order {
		object := objects[at]
		with := present[at]
		if object.Count <= with.Count {
			continue
		}
		if with.Count > 0 && with.First == object.First && with.Last < object.Last {
			object.First = object.Last // the key went while the object was polled
		}
		lacking = append(lacking, Observation{At: at, Count: object.Count - with.Count, First: object.First, Last: object.Last})
	}
	return lacking
}

func (s Observation) plus(other Observation) Observation {
	if s.Count == 0 {
		return other
	}
	s.Count = s.Count + other.Count
	s.First = min(s.First, other.First)
	s.Last = max(s.Last, other.Last)
	return s
}

// merged adds up the observations that differ only in their count.
func (all Observations) merged() Observations {
	type key struct {
		at   *Context
		look Shape
		word string
	}
	index := make(map[key]int, len(all))
	kept := all[:0:0]
	for _, s := range all {
		k := key{s.At, s.Shape, s.Word}
		if i, known := index[k]; known {
			kept[i] = kept[i].plus(s)
		} else {
			index[k] = len(kept)
			kept = append(kept, s)
		}
	}
	return kept
}
