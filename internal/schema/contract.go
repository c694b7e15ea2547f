package schema

import (
	"maps"
	"slices"
	"strings"
)

// Kind says what sort of thing a Set describes.
type Kind string

// The kinds of Set.
const (
	Responses Kind = "responses"
)

// Set is all that one probe, file or folder yields of one kind.
type Set struct {
	Kind Kind
	// Probe names the probe that a stored set came from.
	Probe     string
	Contracts map[string]*Contract
}

// Contract is a named tree, such as the body of an endpoint under one status.
type Contract struct {
	Name string
	Traits
	// Root is nil when no body was ever JSON.
	Root *Node
	// Seen counts responses by their kind of body. It is never stored.
	Seen map[Bodies]int
}

// Traits is what a contract says apart from its tree.
type Traits struct {
	// Opaque lists the kinds of body seen that were not JSON.
	Opaque Bodies `json:"opaque,omitzero"`
	// Deprecated records a Deprecation or Sunset header.
	Deprecated bool `json:"deprecated,omitzero"`
	// SizeOver is the highest size limit, in bytes, that a sample went past.
	SizeOver int64 `json:"size_over,omitzero"`
}

// MessageLimit is gRPC's default limit, which a provider's reply must fit.
const MessageLimit = 4 << 20

// Bodies is a set of the kinds of body that are not JSON.
type Bodies uint8

// JSONBody is the absence of any opaque body.
const JSONBody Bodies = 0

// The kinds of opaque body.
const (
	EmptyBody Bodies = 1 << iota
	CutBody
	HTMLBody
	XMLBody
	TextBody
	// UnrecordedBody is one that the recording left out, so it proves nothing.
	UnrecordedBody
)

var bodyNames = []string{"empty", "cut", "html", "xml", "text", "unrecorded"}

func (b Bodies) String() string { return joinFlags(uint8(b), bodyNames) }

// MarshalText writes the set as "empty|html".
func (b Bodies) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *Bodies) UnmarshalText(text []byte) error {
	flags, err := splitFlags(string(text), bodyNames)
	*b = Bodies(flags)
	return err
}

// NewSet returns an empty set.
func NewSet(kind Kind) *Set { return &Set{Kind: kind, Contracts: map[string]*Contract{}} }

// Sorted returns the contracts in order of name.
func (s *Set) Sorted() []*Contract {
	return slices.SortedFunc(maps.Values(s.Contracts), func(a, b *Contract) int { return strings.Compare(a.Name, b.Name) })
}

// Add puts c in the set, merged with any contract of the same name.
func (s *Set) Add(c *Contract) {
	if known := s.Contracts[c.Name]; known != nil {
		known.Merge(c)
	} else {
		s.Contracts[c.Name] = c
	}
}

// Merge adds the contracts of other, which it uses up.
func (s *Set) Merge(other *Set) {
	for _, c := range other.Contracts {
		s.Add(c)
	}
}

// Settle settles every tree in the set.
func (s *Set) Settle(options Options) {
	for _, c := range s.Contracts {
		c.Root.Settle(options)
	}
}

// HasTree reports whether any contract has a shape to compare.
func (s *Set) HasTree() bool {
	for _, c := range s.Contracts {
		if c.Root != nil {
			return true
		}
	}
	return false
}

// Count records n responses with the given kind of body.
func (c *Contract) Count(body Bodies, n int) {
	if c.Seen == nil {
		c.Seen = map[Bodies]int{}
	}
	c.Opaque |= body
	c.Seen[body] += n
}

// SawSize records the size of one sample.
func (c *Contract) SawSize(bytes int64) {
	if bytes > MessageLimit {
		c.SizeOver = MessageLimit
	}
}

// Merge adds the samples of other, which it uses up.
func (c *Contract) Merge(other *Contract) {
	c.Root = Union(c.Root, other.Root)
	c.Opaque |= other.Opaque
	c.Deprecated = c.Deprecated || other.Deprecated
	c.SizeOver = max(c.SizeOver, other.SizeOver)
	for body, n := range other.Seen {
		c.Count(body, n)
	}
}

// Clone returns a deep copy.
func (c *Contract) Clone() *Contract {
	return &Contract{Name: c.Name, Traits: c.Traits, Root: c.Root.Clone(), Seen: maps.Clone(c.Seen)}
}
