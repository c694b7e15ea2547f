package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/drift/drift/internal/support/collect"
)

// Set is all that one probe, file or folder yields of one kind.
type Set struct {
	About
	Contracts map[ID]*Contract
	// Definitions are the named types that a Ref points to. Sharing them keeps
	// a recursive or much reused type from being written out.
	Definitions map[string]*Node
	// Tests names the tests that the contracts mention.
	Tests map[TestID]string
	// File is the snapshot that the set was read from, if any.
	File string
	// Notes say what the decoder could not cover. They are never stored.
	Notes []string
	// LacksAnswers means that a log has calls without their responses. It is never stored.
	LacksAnswers bool
	// Queries are the GraphQL documents that were found with the set. They may hold secrets, and are never stored.
	Queries Queries
	// Miskeyed are the resources of a stack whose outputs are keyed by value. They are never stored.
	Miskeyed []Miskeyed
	// Draft is what files gave of a model that is not whole without the others, until Complete has run.
	Draft Draft
}

// Miskeyed is a resource whose provider has returned its outputs under their values, instead of their names.
type Miskeyed struct {
	Type, Address string
	// Lacks are the names of the inputs whose values have become keys, and which the outputs do not have.
	Lacks []string
}

// Draft is a part of a model.
type Draft interface {
	// Join returns both parts as one. other is of the same format.
	Join(other Draft) Draft
	// Fill adds the model's contracts to set.
	Fill(set *Set) error
}

// Complete turns the draft, if there is one, into contracts, once all files have been merged.
func (s *Set) Complete() error {
	draft := s.Draft
	s.Draft = nil
	if draft == nil {
		return nil
	}
	return draft.Fill(s)
}

// About is what a set says apart from its trees.
type About struct {
	// Probe names the probe that a stored set came from.
	Probe string `json:"probe"`
	Kind  Kind   `json:"kind"`
	// Release is the version of what is described, where that is known.
	Release string `json:"release,omitzero"`
	// Commit is the commit that the set was read at, if it came from a repository.
	Commit string `json:"commit,omitzero"`
	// Provider is "namespace/type", or just the type, if there is only one.
	Provider string `json:"provider,omitzero"`
	// Chosen is set if that provider was asked for, so others say nothing by their absence.
	Chosen bool `json:"chosen,omitzero"`
	// Omitted lists the sorts of contract that the source does not cover.
	Omitted []Sort `json:"omitted,omitempty"`
	// BasePaths come before every route of an OpenAPI description.
	BasePaths []string `json:"base_paths,omitempty"`
	// Digests sum up a model, also where it is not compared. An earlier snapshot has none.
	Digests Digests `json:"digests,omitzero"`
	// Waived are the changes that were accepted, and that the trees do not show.
	Waived []Waiver `json:"accepted,omitempty"`
	// Plan is what a live plan was going to change.
	Plan KnownPlan `json:"plan,omitzero"`
	// Operations has, for each type whose calls were recorded from a command, those that gave a sound baseline.
	Operations map[string][]string `json:"operations,omitempty"`
	// Unreadable lists the data sources that all_data found, and that the account could not read.
	Unreadable []string `json:"unreadable,omitempty"`
	// PartlyRead means that the set holds only part of what its schema declares. Where it lacks
	// an operation, an optional key, a type or a constraint, the schema may still have had one.
	PartlyRead bool `json:"-"`
	// LacksDefaults means that the set of a Pulumi package has neither its defaults nor what replaces a resource.
	LacksDefaults bool `json:"-"`
}

// KnownPlan has a digest of each change that a plan had when it was recorded, and of those that were accepted.
type KnownPlan struct {
	Changes  []string `json:"changes,omitempty"`
	Accepted []string `json:"accepted,omitempty"`
}

// IsZero reports whether the plan was empty.
func (p KnownPlan) IsZero() bool { return len(p.Changes) == 0 }

// Waiver accepts one change and leaves the shape as it was.
type Waiver struct {
	Rule     string `json:"rule"`
	Contract ID     `json:"contract"`
	Path     Path   `json:"path"`
	// Type and Enum are what the value became, so that a further change is not accepted too.
	Type Types    `json:"type,omitzero"`
	Enum []string `json:"enum,omitzero"`
	// Fails has digests of the reads that failed when it was accepted, so that no others are accepted too.
	Fails []string `json:"fails,omitzero"`
	// Announced is the removal that was accepted, and Due is set if that was already breaking.
	Announced Announcement `json:"announced,omitzero"`
	Due       bool         `json:"due,omitzero"`
	// Miskeyed has digests of the resources whose outputs were accepted as keyed by value.
	Miskeyed []string `json:"miskeyed,omitzero"`
}

// NewSet returns an empty set.
func NewSet(kind Kind) *Set {
	return &Set{
		About:       About{Kind: kind},
		Contracts:   map[ID]*Contract{},
		Definitions: map[string]*Node{},
		Tests:       map[TestID]string{},
		Queries:     Queries{},
	}
}

// Sorted returns the contracts in order of name.
func (s *Set) Sorted() []*Contract {
	byName := make(map[string]*Contract, len(s.Contracts))
	for id, c := range s.Contracts {
		byName[id.String()] = c
	}
	sorted := make([]*Contract, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sorted = append(sorted, byName[name])
	}
	return sorted
}

// Add puts c in the set, merged with any contract of the same identity.
func (s *Set) Add(c *Contract) {
	if known := s.Contracts[c.ID]; known != nil {
		known.Merge(c)
	} else {
		s.Contracts[c.ID] = c
	}
}

// Merge adds the contracts of other, which it uses up. Samples merge, but one
// contract cannot be declared twice.
func (s *Set) Merge(other *Set) error {
	s.adoptDefinitions(other)
	maps.Copy(s.Tests, other.Tests)
	maps.Copy(s.Queries, other.Queries)
	s.Notes = append(s.Notes, other.Notes...)
	s.Miskeyed = append(s.Miskeyed, other.Miskeyed...)
	s.Digests = s.Digests.Plus(other.Digests)
	s.LacksAnswers = s.LacksAnswers || other.LacksAnswers
	if s.Draft != nil && other.Draft != nil {
		s.Draft = s.Draft.Join(other.Draft)
	}
	s.Draft = cmp.Or(s.Draft, other.Draft)
	s.BasePaths = collect.SortedUnion(s.BasePaths, other.BasePaths)
	for _, c := range other.Sorted() {
		if s.Kind.Declared() && s.Contracts[c.ID] != nil {
			return fmt.Errorf("another file also declares %s; name only one of them", c.ID)
		}
		s.Add(c)
	}
	return nil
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
