package report

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Shard is one of several runs that split the probes between them. The zero value is all of them.
type Shard struct{ Index, Count int }

const mostShards = 1000

// UnmarshalText reads "2/5".
func (s *Shard) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d/%d", &s.Index, &s.Count)
	wellFormed := err == nil && s.String() == string(text)
	inRange := 1 <= s.Index && s.Index <= s.Count && s.Count <= mostShards
	if !wellFormed || !inRange {
		return fmt.Errorf("%q is not a shard; write I/N with I from 1 to N, such as 2/5", text)
	}
	return nil
}

// MarshalText writes "2/5".
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Has reports whether the shard runs a probe. It goes by the name alone, so that adding a probe moves no other.
func (s Shard) Has(probe string) bool {
	sum := sha256.Sum256([]byte(probe))
	return s.Count == 0 || binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1)
}
