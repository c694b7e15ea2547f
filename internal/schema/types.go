package schema

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Types is a set of JSON types.
type Types uint8

// The JSON types. Numbers are told apart by their token: 1.0 is a Number.
const (
	Object Types = 1 << iota
	Array
	String
	Integer
	Number
	Bool
	Null
)

// Any is every type, for a schema that allows anything.
const Any = Object | Array | String | Number | Bool | Null

var typeNames = []string{"object", "array", "string", "integer", "number", "boolean", "null"}

// Has reports whether t holds any of the given types.
func (t Types) Has(types Types) bool { return t&types != 0 }

// Kinds drops null, and the difference between integers and fractions.
func (t Types) Kinds() Types {
	if t.Has(Integer) {
		t = t&^Integer | Number
	}
	return t &^ Null
}

// IsMixed reports whether t holds more than one kind of value, apart from null.
func (t Types) IsMixed() bool { return bits.OnesCount8(uint8(t.Kinds())) > 1 }

// Normal drops Integer where Number already covers it.
func (t Types) Normal() Types {
	if t.Has(Number) {
		return t &^ Integer
	}
	return t
}

// IsAny reports whether t allows every kind of value.
func (t Types) IsAny() bool { return t.Kinds() == Any.Kinds() }

// Covers reports whether every value of other is also one of t.
func (t Types) Covers(other Types) bool {
	if t.Has(Number) {
		t |= Integer
	}
	return other&^t == 0
}

func (t Types) String() string {
	if t.Normal() == Any {
		return "any"
	}
	return joinFlags(uint8(t.Normal()), typeNames)
}

// MarshalText writes the set as "string|null".
func (t Types) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (t *Types) UnmarshalText(text []byte) error {
	*t = Any
	if string(text) == Any.String() {
		return nil
	}
	flags, err := splitFlags(string(text), typeNames)
	*t = Types(flags)
	return err
}

func indexOfName(names []string, name []byte) (int, error) {
	if i := slices.Index(names, string(name)); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}

func joinFlags(flags uint8, names []string) string {
	var set []string
	for i, name := range names {
		if flags&(1<<i) != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, "|")
}

func splitFlags(text string, names []string) (uint8, error) {
	var flags uint8
	for name := range strings.SplitSeq(text, "|") {
		i, err := indexOfName(names, []byte(name))
		if err != nil {
			return 0, err
		}
		flags |= 1 << i
	}
	return flags, nil
}

// WithIntegers adds Integer to types that have Number, which is the kind of both.
func (t Types) WithIntegers() Types {
	if t.Has(Number) {
		return t | Integer
	}
	return t
}

// OnlyIntegers reports whether there are numbers, and none has a fraction.
func (t Types) OnlyIntegers() bool { return t.Normal().Has(Integer) }
