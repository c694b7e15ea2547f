package schema

import (
	"iter"
	"slices"
	"strings"
)

// Sent is the shape of a request's body, with those of the earlier writes to the same thing. It tells whether a
// field is missing from a response only because the test no longer sends it.
type Sent struct {
	Previous *Sent
	// IsSelection is set if these are the names in a GraphQL query, which gets each key that it asks for.
	IsSelection bool
	// objects counts the objects under each key. The key of the root is "".
	objects map[string]int
	members map[SentKey]*sentMember
}

type sentMember struct {
	// present counts the objects that had the key, and filled those in which it had a filled value.
	present, filled int
	// values are the distinct shapes and words that it had.
	values Observations
}

// SentKey names a value by its key and its parent's key alone, since requests and responses wrap a resource in
// different envelopes. Letter case, _ and - do not count. The zero value is the root.
type SentKey struct{ parent, key string }

// SentKeyOf returns the name of the value at a path of a response.
func SentKeyOf(path Path) SentKey {
	var at SentKey
	for _, step := range slices.Backward(path) {
		if step.Kind != FieldStep {
			continue
		}
		if at.key != "" {
			at.parent = BareKey(step.Key)
			break
		}
		at.key = BareKey(step.Key)
	}
	return at
}

// Member returns the name of a member of the object at k.
func (k SentKey) Member(key string) SentKey { return SentKey{parent: k.key, key: BareKey(key)} }

// anyKey stands for all members of an object together, as the values of a map do.
const anyKey = "\x00*"

// AnyMember returns the name under which all members of the object at k are listed.
func (k SentKey) AnyMember() SentKey { return SentKey{parent: k.key, key: anyKey} }

// SentKeyOfValues is SentKeyOf, but for the values of a map it names those and not the map.
func SentKeyOfValues(path Path) SentKey {
	for _, step := range slices.Backward(path) {
		if step.Kind == ValueStep {
			return SentKeyOf(path).AnyMember()
		}
		if step.Kind == FieldStep {
			break
		}
	}
	return SentKeyOf(path)
}

// BareKey returns a key in lower case, without _ and -.
func BareKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// NewSent returns a write that holds nothing yet. previous may be nil.
func NewSent(previous *Sent) *Sent {
	return &Sent{Previous: previous, objects: map[string]int{}, members: map[SentKey]*sentMember{}}
}

// After returns the same write, as the one after previous. s may be nil.
func (s *Sent) After(previous *Sent) *Sent {
	if s == nil {
		return previous
	}
	later := *s
	later.Previous = previous
	return &later
}

// AddObject counts an object. Its members are added one by one.
func (s *Sent) AddObject(at SentKey) { s.objects[at.key]++ }

// AddMember adds the value of one member of an object.
func (s *Sent) AddMember(at SentKey, value Observation) {
	s.member(at).present++
	if value.Filled() {
		s.member(at).filled++
	}
	s.AddElement(at, value)
}

// AddElement adds one element of the array at a key.
func (s *Sent) AddElement(at SentKey, value Observation) {
	member := s.member(at)
	if len(member.values) < MaxEnumSize && !slices.Contains(member.values, value) {
		member.values = append(member.values, value)
	}
}

// AddKey adds a key of a form or a GraphQL query, whose value has no shape to speak of.
func (s *Sent) AddKey(at SentKey) {
	s.member(at).present = 1
	s.member(at).filled = 1
	s.objects[at.parent] = 1
}

func (s *Sent) member(at SentKey) *sentMember {
	if s.members[at] == nil {
		s.members[at] = &sentMember{}
	}
	return s.members[at]
}

// Of says how fully the writes gave the key a filled value, and lists all values that they gave it, the latest first.
func (s *Sent) Of(key SentKey) (level Echo, values Observations) {
	for member := range s.membersAt(key) {
		values = append(values, member.values...)
	}
	return s.level(key, func(m sentMember) int { return m.filled }), values
}

// Has says how fully the writes had the key, even if only with null, "" or [].
func (s *Sent) Has(key SentKey) Echo {
	return s.level(key, func(m sentMember) int { return m.present })
}

func (s *Sent) level(key SentKey, count func(sentMember) int) Echo {
	inSome := false
	inAll := true
	for member, objects := range s.membersAt(key) {
		inSome = inSome || count(member) > 0
		inAll = inAll && count(member) >= max(objects, 1)
	}
	switch {
	case inSome && inAll:
		return AlwaysSent
	case inSome:
		return PartlySent
	}
	return Unsent
}

// membersAt yields what each write had under a key, the latest first, and how many objects could have had the key.
func (s *Sent) membersAt(key SentKey) iter.Seq2[sentMember, int] {
	const mostWrites = 16 // so that a test with thousands of writes does not take quadratic time
	return func(yield func(sentMember, int) bool) {
		write := s
		for count := 0; write != nil && count < mostWrites; count++ {
			at := key
			if write.objects[at.parent] == 0 && at.key != anyKey {
				at.parent = "" // the parent is the response's envelope
			}
			var member sentMember
			if known := write.members[at]; known != nil {
				member = *known
			}
			if !yield(member, write.objects[at.parent]) {
				return
			}
			write = write.Previous
		}
	}
}

// Echo says how far a value depends on having been sent.
type Echo uint8

// The levels. A request has one for each key; a node has the lowest at which it had a value.
const (
	Unsent Echo = iota
	PartlySent
	AlwaysSent
)

var echoNames = []string{"never", "partly", "always"}

// MarshalText writes the level's name.
func (e Echo) MarshalText() ([]byte, error) { return []byte(echoNames[e]), nil }

// UnmarshalText reads what MarshalText wrote.
func (e *Echo) UnmarshalText(text []byte) error {
	i, err := indexOfName(echoNames, text)
	*e = Echo(i)
	return err
}
