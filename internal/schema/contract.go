package schema

import (
	"slices"
	"strings"
)

// Contract is a named tree, such as the body of an endpoint under one status.
type Contract struct {
	ID ID
	Traits
	// Root is nil when no body could be decoded.
	Root *Node
	// Questions are what was asked of the call to get this status, sorted. With none, that is unknown.
	Questions []Question

	// Resources are the types whose reads make the call, where a provider was run.
	Resources []string
	// Boxed are the paths of nodes whose parent may be only a box around them. See [Align].
	Boxed []Path

	// The rest is only known of a contract that was just inferred.

	// Markup is the tree of the XML bodies, until it is settled that there are no others.
	Markup *Node
	// Replies has an entry for each answer and kind of body.
	Replies []Reply
	// Named has a bit for each segment of the route that a response gave as a name.
	Named uint64
	// NoItems records an answer that only said that the list is empty.
	NoItems bool
	// Dynamic are the paths at which state held a value whose type the provider's schema leaves open.
	Dynamic []Path
	// Joined are the other contracts that a comparison has merged into this copy.
	Joined []ID
}

// ReaderOf returns the type that an entry of a contract's Resources names.
func ReaderOf(label string) ID {
	if name, isData := strings.CutPrefix(label, "data."); isData {
		return DataSort.Of(name)
	}
	return ResourceSort.Of(label)
}

// Reply counts the responses of one answer that had one kind of body.
type Reply struct {
	Observation
	Body Bodies
}

// Traits is what a contract says apart from its tree.
type Traits struct {
	// Opaque lists the kinds of body seen that could not be decoded.
	Opaque Bodies `json:"opaque,omitzero"`
	// XML means that the tree describes XML.
	XML bool `json:"xml,omitzero"`
	// Paged records a link to a next page, or that the probe pages by itself.
	Paged bool `json:"paged,omitzero"`
	// Gaps are the things that the contract says nothing about.
	Gaps Gaps `json:"-"`
	// Deprecated records a Deprecation or Sunset header.
	Deprecated bool `json:"deprecated,omitzero"`
	// SizeOver is the highest size limit, in bytes, that a sample went past.
	SizeOver int64 `json:"size_over,omitzero"`
	// Version is the version of a resource's schema.
	Version int64 `json:"version,omitzero"`
	// Storage names the version in which a CRD's objects are stored.
	Storage string `json:"storage,omitzero"`
	// Scope says whether a CRD's objects live in a namespace.
	Scope string `json:"scope,omitzero"`
	// Identifier lists the properties that identify a CloudFormation resource.
	Identifier string `json:"identifier,omitzero"`
	// Name is what an operation is called in the SDKs that are generated from its model.
	Name string `json:"name,omitzero"`
	// Bases are the paths of an operation's servers, with spaces between; empty if none is given.
	Bases string `json:"bases,omitzero"`
	// Media is the media type of a declared response, unless that is application/json.
	Media string `json:"media,omitzero"`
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

// Bodies is a set of the kinds of body that drift could not decode.
type Bodies uint8

// DecodedBody is the absence of any opaque body.
const DecodedBody Bodies = 0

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

// SawSize records the size of one sample.
func (c *Contract) SawSize(bytes int64) {
	if bytes > MessageLimit {
		c.SizeOver = MessageLimit
	}
}

// Count records one response. interaction numbers it in its file, from 1.
func (c *Contract) Count(at *Context, interaction int, body Bodies) {
	number := int32(interaction)
	c.addReply(Reply{Observation: Observation{At: at, Count: 1, First: number, Last: number}, Body: body})
}

func (c *Contract) addReply(reply Reply) {
	c.Opaque |= reply.Body
	if last := len(c.Replies) - 1; last >= 0 && c.Replies[last].At == reply.At && c.Replies[last].Body == reply.Body {
		c.Replies[last].Observation = c.Replies[last].plus(reply.Observation)
	} else {
		c.Replies = append(c.Replies, reply)
	}
}

// Responses returns the replies with one of the given kinds of body, or all of them for none.
func (c *Contract) Responses(bodies ...Bodies) Observations {
	var observations Observations
	for _, reply := range c.Replies {
		if len(bodies) == 0 || slices.Contains(bodies, reply.Body) {
			observations = append(observations, reply.Observation)
		}
	}
	return observations
}

// Tests lists those that got this answer.
func (c *Contract) Tests() Tests {
	var tests Tests
	for _, question := range c.Questions {
		if question.Test != "" {
			tests = append(tests, question.Test)
		}
	}
	return tests.Union(nil)
}

// Merge adds the samples of other, which it uses up.
func (c *Contract) Merge(other *Contract) {
	switch {
	case c.Root == nil && other.Root != nil, c.XML && other.Root != nil && !other.XML:
		c.Root = other.Root
		c.XML = other.XML
	case c.XML == other.XML:
		c.Root = Union(c.Root, other.Root)
	}
	c.Resources = sortedUnion(c.Resources, other.Resources)
	c.Markup = Union(c.Markup, other.Markup)
	c.Opaque = c.Opaque | other.Opaque
	c.Named = c.Named | other.Named
	c.Deprecated = c.Deprecated || other.Deprecated
	c.Paged = c.Paged || other.Paged
	c.Gaps |= other.Gaps
	c.NoItems = c.NoItems || other.NoItems
	c.Dynamic = append(c.Dynamic, other.Dynamic...)
	c.SizeOver = max(c.SizeOver, other.SizeOver)
	if len(other.Questions) > 0 {
		c.Questions = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(c.Questions, other.Questions)), Question.Compare))
	}
	for _, reply := range other.Replies {
		c.addReply(reply)
	}
}

// Clone returns a deep copy of a settled contract.
func (c *Contract) Clone() *Contract {
	return &Contract{ID: c.ID, Traits: c.Traits, Root: c.Root.Clone(), Questions: c.Questions, Resources: c.Resources, Replies: slices.Clone(c.Replies)}
}
