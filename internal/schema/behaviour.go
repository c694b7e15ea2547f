package schema

import "slices"

// A shape says what one answer looks like. This file has what it cannot say: how an answer relates to the write
// before it, and which error it is. A recording gives behaviours, and a snapshot keeps them as habits.

// BehaviourKind says what an answer did.
type BehaviourKind uint8

// The kinds of behaviour.
const (
	// ReadBack means that a written value came back as it was sent. NotReadBack means that it never did.
	ReadBack BehaviourKind = iota + 1
	NotReadBack
	// ReturnedUnsent means that an object came back with a value that its write had left out or empty.
	ReturnedUnsent
	// Listed means that a list held an object that the test had created. NotListed means that it never did.
	Listed
	NotListed
	// GaveCode means that an error named its kind.
	GaveCode
)

// Behaviour is one thing that the answers of a contract did in one test.
type Behaviour struct {
	Kind BehaviourKind
	// Keys lead to the value. They may be the user's data, and are never stored.
	Keys *Keys
	// Code is the error's code, for GaveCode.
	Code string
	// Observation points to the first such answer, and counts them.
	Observation
}

// Keys lead from the top of a body to a value, with nothing for the lists on the way. The top is nil.
type Keys struct {
	Parent *Keys
	Last   string
}

// Find returns the path and the node that describe the value in a finished tree. Where the value is a list, they are
// those of its elements. The node is nil if the tree has none.
func (k *Keys) Find(root *Node) (Path, *Node) {
	var path Path
	n := root
	if k != nil {
		path, n = k.Parent.Find(root)
		step := Field(k.Last)
		if n.Child(step) == nil {
			step = AnyValue
		}
		path = append(path, step)
		n = n.Child(step)
	}
	for n.Child(AnyElem) != nil {
		path = append(path, AnyElem)
		n = n.Elem
	}
	return path, n
}

// FindField is Find, but where the value is a list it returns that. k is not nil.
func (k *Keys) FindField(root *Node) (Path, *Node) {
	path, _ := k.Find(root)
	path = path.WithoutElems()
	return path, root.At(path)
}

// Habits is what a snapshot keeps of the behaviours at one path.
type Habits struct {
	// ReadsBack are the tests that wrote the value and read it back. It is empty if any did not, and Altered is set.
	ReadsBack Tests `json:"reads_back,omitzero"`
	Altered   bool  `json:"altered,omitzero"`
	// Unsent marks a value that some test wrote, and that also came back where none had.
	Unsent bool `json:"unsent,omitzero"`
	// Lists are the tests that found all that they had created among these elements.
	Lists Tests `json:"lists,omitzero"`
	// Codes has the tests that got each error code.
	Codes map[string]Tests `json:"codes,omitzero"`
}

func (h Habits) isEmpty() bool {
	return h.ReadsBack == nil && !h.Altered && !h.Unsent && h.Lists == nil && h.Codes == nil
}

// Writers lists the tests that read back the node's value, or a part of it.
func (n *Node) Writers() (tests Tests) {
	n.Walk(func(_ Path, below *Node) { tests = append(tests, below.Support().ReadsBack...) })
	return tests.Union(nil)
}

// Merge returns the habits of both.
func (h Habits) Merge(other Habits) Habits {
	merged := Habits{
		Altered: h.Altered || other.Altered,
		Unsent:  h.Unsent || other.Unsent,
		Lists:   h.Lists.Union(other.Lists),
	}
	if !merged.Altered {
		merged.ReadsBack = h.ReadsBack.Union(other.ReadsBack)
	}
	if h.Codes != nil || other.Codes != nil {
		merged.Codes = map[string]Tests{}
		for _, codes := range []map[string]Tests{h.Codes, other.Codes} {
			for code, tests := range codes {
				merged.Codes[code] = merged.Codes[code].Union(tests)
			}
		}
	}
	return merged
}

// CodesOf lists the error codes that a test got, sorted.
func (h Habits) CodesOf(test TestID) (codes []string) {
	for code, tests := range h.Codes {
		if tests.Has(test) {
			codes = append(codes, code)
		}
	}
	slices.Sort(codes)
	return codes
}

// WithTests returns the habits with each list of tests edited.
func (h Habits) WithTests(edit func(Tests) Tests) Habits {
	edited := func(tests Tests) Tests {
		if tests == nil {
			return nil
		}
		return edit(tests).Union(nil)
	}
	result := Habits{ReadsBack: edited(h.ReadsBack), Altered: h.Altered, Unsent: h.Unsent, Lists: edited(h.Lists)}
	for code, tests := range h.Codes {
		if kept := edited(tests); kept != nil {
			result = result.Merge(Habits{Codes: map[string]Tests{code: kept}})
		}
	}
	return result
}

// Redirect is where a client ended up by following one.
type Redirect struct {
	Status Status
	// IsPage means that the body was HTML, and Signature has the keys of any other.
	IsPage    bool
	Signature Signature
}
