package schema

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"math/bits"
	"strconv"
)

// Digests sum up all that a model says apart from its prose, so that a change shows even where no rule is about it.
// There is one for each keyword that drift does not compare, and one under Compared for all the rest.
type Digests map[string]Sum

// Compared is the key of the digest of those keywords that drift does compare.
const Compared = "*"

// Sum is a digest that is the same in every run. Sums are added, so the order of a document does not count.
type Sum uint32

// SumOf returns the digest of some text at a place, which is a digest too.
func SumOf(place Sum, text string) Sum {
	hash := fnv.New64a()
	_, _ = hash.Write(binary.BigEndian.AppendUint32(nil, uint32(place))) // a hash takes every write
	_, _ = io.WriteString(hash, text)
	// Without this mixing, the sums of texts that differ in one letter could cancel out.
	high, low := bits.Mul64(hash.Sum64(), 0x9e3779b97f4a7c15)
	return Sum((high ^ low) >> 32)
}

// MarshalText writes eight hex digits.
func (s Sum) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%08x", uint32(s)), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Sum) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(string(text), 16, 32)
	if err != nil {
		return fmt.Errorf("%q is no digest; restore the snapshot, or record it again", text)
	}
	*s = Sum(number)
	return nil
}

// Plus returns the digests of two documents together. It is nil if both are.
func (d Digests) Plus(other Digests) Digests {
	if other == nil {
		return d
	}
	both := maps.Clone(other)
	for keyword, sum := range d {
		both[keyword] += sum
	}
	return both
}
