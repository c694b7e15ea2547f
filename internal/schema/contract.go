package schema

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/collect"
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
	// Boxed are the paths of nodes whose parent may be only a box around them. See infer.Align.
	Boxed []Path

	// The rest is only known of a contract that was just inferred.

	// Markup is the tree of the XML bodies, until infer.Finish knows that no body was JSON.
	Markup *Node
	// Replies has an entry for each answer and kind of body.
	Replies []Reply
	// Behaviours are what its answers did in each test, apart from their shape.
	Behaviours []Behaviour
	// Named has a bit for each segment of the route that some response gave as an id or name.
	Named uint64
	// NoItems records an answer that only said that the list is empty.
	NoItems bool
	// Dynamic are the paths at which state held a value whose type the provider's schema leaves open.
	Dynamic []Path
	// Warned are the addresses of the resources whose answers announced a removal.
	Warned []string
	// Addresses name the resources in a contract that is of one dynamic resource, since its id has only a mark.
	Addresses []string
	// Likeness is equal for dynamic resources that gave the same code inputs of the same names. It may be empty.
	Likeness string
	// Joined are the other contracts that a comparison has merged into this copy, or renamed to it.
	Joined []ID
	// OtherVersion is set by a comparison that holds this copy against another major version of its API.
	OtherVersion bool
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
	// Deprecated is what a model says of an operation, and Announced what the headers of its answers say.
	Deprecated bool         `json:"deprecated,omitzero"`
	Announced  Announcement `json:"announced,omitzero"`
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
	if len(c.Replies) > 0 {
		last := &c.Replies[len(c.Replies)-1]
		if last.At == reply.At && last.Body == reply.Body {
			last.Observation = last.plus(reply.Observation)
			return
		}
	}
	c.Replies = append(c.Replies, reply)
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

// Tests lists the tests that got this answer.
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
	// One tree cannot describe both JSON and XML, so JSON wins.
	takesOthersTree := other.Root != nil && (c.Root == nil || c.XML && !other.XML)
	switch {
	case takesOthersTree:
		c.Root = other.Root
		c.XML = other.XML
	case c.XML == other.XML:
		c.Root = Union(c.Root, other.Root)
	}
	c.Resources = collect.SortedUnion(c.Resources, other.Resources)
	c.Markup = Union(c.Markup, other.Markup)
	c.Opaque |= other.Opaque
	c.Named |= other.Named
	c.Deprecated = c.Deprecated || other.Deprecated
	c.Announced = c.Announced.Merge(other.Announced)
	c.Warned = slices.Concat(c.Warned, other.Warned)
	c.Addresses = collect.SortedUnion(c.Addresses, other.Addresses)
	c.Paged = c.Paged || other.Paged
	c.Gaps |= other.Gaps
	c.NoItems = c.NoItems || other.NoItems
	c.Behaviours = append(c.Behaviours, other.Behaviours...)
	c.Dynamic = append(c.Dynamic, other.Dynamic...)
	c.SizeOver = max(c.SizeOver, other.SizeOver)
	if len(other.Questions) > 0 {
		c.Questions = SortedQuestions(slices.Concat(c.Questions, other.Questions))
	}
	for _, reply := range other.Replies {
		c.addReply(reply)
	}
}
