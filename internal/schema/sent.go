package schema

import (
	"slices"
	"strings"
)

// Sent is the shape of a request's body, with those of the earlier writes to the
// same thing. Requests and responses wrap a resource in different envelopes, so
// a member is known only by its key and its parent's.
type Sent struct {
	Previous *Sent
	// objects counts the objects under each key; the root's is "".
	objects map[string]int
	members map[sentKey]*sentMember
}

type sentKey struct{ parent, key string }

type sentMember struct {
	// filled counts the times that it had a value that was filled.
	filled int
	values []Observation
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

// NewSent returns a write that holds nothing yet. previous may be nil.
func NewSent(previous *Sent) *Sent {
	return &Sent{Previous: previous, objects: map[string]int{"": 1}, members: map[sentKey]*sentMember{}}
}

// After returns the same write, as the one after previous. s may be nil.
func (s *Sent) After(previous *Sent) *Sent {
	if s == nil {
		return previous
	}
	return &Sent{previous, s.objects, s.members}
}

// Read adds the members of a body. One that breaks off has sent what came before.
func (s *Sent) Read(tokens Tokens) {
	s.objects[""] = 0
	if token, _, err := tokens.Next(); err == nil && token <= OpenArray {
		s.container(tokens, token, sentKey{}, 1)
	}
}

// Name adds a key of a form or a query, whose value is text.
func (s *Sent) Name(parent, key string) {
	member := s.member(sentKey{bareKey(parent), bareKey(key)})
	member.filled, s.objects[bareKey(parent)] = 1, 1
}

func (s *Sent) member(at sentKey) *sentMember {
	if s.members[at] == nil {
		s.members[at] = &sentMember{}
	}
	return s.members[at]
}

// container reads the object or array at a key, and reports whether it held anything.
func (s *Sent) container(tokens Tokens, opened Token, at sentKey, depth int) (filled bool) {
	if opened == OpenObject {
		s.objects[at.key]++
	}
	for ; depth <= MaxDepth; filled = true {
		token, spelling, err := tokens.Next()
		child := at
		if err == nil && token != Close && opened == OpenObject {
			child = sentKey{at.key, bareKey(string(spelling))}
			token, spelling, err = tokens.Next()
		}
		if err != nil || token == Close {
			break
		}
		value := valueOf(token, spelling)
		if token <= OpenArray {
			value.Empty = !s.container(tokens, token, child, depth+1)
		}
		member := s.member(child)
		if opened == OpenObject && value.filled() {
			member.filled++
		}
		if len(member.values) < maxEnumSize && !slices.Contains(member.values, value) {
			member.values = append(member.values, value)
		}
	}
	return filled
}

func valueOf(token Token, spelling []byte) (value Observation) {
	switch {
	case token == NumberToken:
		value.Shape = numberLook(spelling).unpack()
	case token == TextToken && len(spelling) == 0:
		value.Shape = Shape{Type: String, Empty: true}
	case token == TextToken:
		value.Shape = (Shape{Type: String, format: classify(spelling)})
		if isWord(spelling) {
			value.Word = string(spelling)
		}
	default:
		value.Type = [...]Types{OpenObject: Object, OpenArray: Array, BoolToken: Bool, NullToken: Null}[token]
	}
	return value
}

// bareKey spells keys alike that differ in case or punctuation.
func bareKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// SentKey names, for Sent, the value at a path of a response.
type SentKey struct{ at sentKey }

// SentKeyOf returns the last two keys of path.
func SentKeyOf(path Path) SentKey {
	var at sentKey
	for _, step := range slices.Backward(path) {
		switch {
		case step.Kind != FieldStep:
		case at.key == "":
			at.key = bareKey(step.Key)
		default:
			at.parent = bareKey(step.Key)
			return SentKey{at}
		}
	}
	return SentKey{at}
}

// Of says how fully the writes held the key, and lists the values that they gave it, the latest first.
func (s *Sent) Of(key SentKey) (level Echo, values Observations) {
	const mostWrites = 16
	some, all := false, true
	for writes := 0; s != nil && writes < mostWrites; s, writes = s.Previous, writes+1 {
		at := key.at
		if s.objects[at.parent] == 0 {
			at.parent = "" // the response's envelope
		}
		member := s.members[at]
		if member == nil {
			all = false
			continue
		}
		some = some || member.filled > 0
		all = all && member.filled >= s.objects[at.parent]
		values = append(values, member.values...)
	}
	switch {
	case some && all:
		return AlwaysSent, values
	case some:
		return PartlySent, values
	}
	return Unsent, values
}

// filled leaves out null, "" and [], but not {}, which often switches something on.
func (l Shape) filled() bool { return l.Type != Null && (!l.Empty || l.Type == Object) }

// echoOf returns, among the answers that followed a write, the lowest level at which
// the node at path had a value, and whether it had one though a write gave it null.
func echoOf(n *Node, path Path) (lowest Echo, despiteNull bool) {
	var last *Sent
	var key SentKey
	for _, s := range n.Seen.Observations {
		if s.At.Sent == nil || s.At.Sent == last || !s.filled() {
			continue
		}
		if last == nil {
			key = SentKeyOf(path)
			lowest = AlwaysSent
		}
		last = s.At.Sent
		level, values := last.Of(key)
		// What comes back in another type than it was sent in is no echo.
		if len(values) > 0 && !slices.ContainsFunc(values, func(v Observation) bool { return v.Type.Kinds() == s.Type.Kinds() }) {
			level = Unsent
		}
		lowest = min(lowest, level)
		despiteNull = despiteNull || len(values) > 0 && values[0].Type == Null
	}
	return lowest, despiteNull
}
