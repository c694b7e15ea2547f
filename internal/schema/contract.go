package schema

import (
	"maps"
)

// Contract is a named tree, such as the body of an endpoint under one status.
type Contract struct {
	ID ID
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
	// Version is the version of a resource's schema.
	Version int64 `json:"version,omitzero"`
	// Storage names the version in which a CRD's objects are stored.
	Storage string `json:"storage,omitzero"`
	// Provider is set where a set has more than one.
	Provider string `json:"provider,omitzero"`
}

// Size limits, in bytes.
const (
	// AnnotationLimit is what kubectl apply can keep of a manifest.
	AnnotationLimit = 256 << 10
	// MessageLimit is gRPC's default, which a provider's reply must fit.
	MessageLimit = 4 << 20
	// NearMessageLimit leaves a quarter of that for the rest of the reply.
	NearMessageLimit = 3 << 20
)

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
	return &Contract{ID: c.ID, Traits: c.Traits, Root: c.Root.Clone(), Seen: maps.Clone(c.Seen)}
}
