package schema

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Limits on what inference accepts.
const (
	// MaxDepth is the deepest nesting of arrays and objects.
	MaxDepth = 1000
	// MaxPaths is the most distinct paths that one Inferrer records.
	MaxPaths = 500_000
	// maxFields is the most named keys of one object; with more it is a map.
	maxFields = 2000
)

// Hidden, as a string, stands in for a value whose type must not be looked at.
const (
	Hidden        = "\x00hidden"
	escapedHidden = `\u0000hidden`
)

// LimitError says that input went past a stated limit.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Options steer inference. The zero value is the default.
type Options struct {
	// Maps and Objects override the decision whether an object's keys are data.
	Maps, Objects []Path
	// NoEnums stops every value from being kept.
	NoEnums bool
	// Secrets are never kept, even if they come back as a key or a word.
	Secrets []string
}

func (o *Options) holdsSecret(text string) bool {
	return slices.ContainsFunc(o.Secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

// Inferrer merges values into nodes, token by token. Its memory grows
// with the number of distinct paths, not with the input. The nodes are raw
// until their Set is settled.
type Inferrer struct {
	options Options
	tokens  Tokens
	depth   int
	paths   int
}

// cursor is the Inferrer's bookkeeping on a node.
type cursor struct {
	// Keys mostly come in the same order each time, so a node remembers its
	// first member and its next sibling, which saves hashing the key.
	first, next *Node
	spelledKey  string
	// lastObject numbers the parent object that last had this key, so that a
	// duplicate key cannot make up for a missing one.
	lastObject int
	// path is only kept when the configuration overrides some map.
	path Path
}

// NewInferrer returns an Inferrer that follows options.
func NewInferrer(options Options) *Inferrer { return &Inferrer{options: options} }

// Options returns the options that the Inferrer follows.
func (in *Inferrer) Options() Options { return in.options }

// NewRoot returns a node that has seen nothing yet.
func (in *Inferrer) NewRoot() *Node { return in.newNode(nil) }

func (in *Inferrer) newNode(path Path) *Node {
	in.paths++
	return &Node{Seen: &Tally{open: in.options.NoEnums, keys: in.options.keyingAt(path), cursor: cursor{path: path}}}
}

// Add merges the next value of tokens into root. After an error root holds
// part of that value, and must be dropped.
func (in *Inferrer) Add(root *Node, tokens Tokens) error {
	in.tokens, in.depth = tokens, 0
	return in.next(root)
}

func (in *Inferrer) next(n *Node) error {
	token, spelling, err := in.tokens.Next()
	if err != nil {
		return err
	}
	return in.value(n, token, spelling)
}

func (in *Inferrer) value(n *Node, token Token, spelling []byte) error {
	switch token {
	case TextToken:
		in.text(n, spelling)
	case NumberToken:
		n.number(spelling)
	case NullToken:
		n.saw(Null)
	case BoolToken:
		n.saw(Bool)
	default:
		return in.container(n, token)
	}
	return nil
}

func (in *Inferrer) container(n *Node, token Token) (err error) {
	if in.depth++; in.depth > MaxDepth {
		return LimitError(fmt.Sprintf("the JSON nests deeper than the limit of %d levels", MaxDepth))
	}
	if token == OpenObject {
		err = in.members(n)
	} else {
		err = in.elements(n)
	}
	if in.depth--; err == nil && in.paths > MaxPaths {
		return LimitError(fmt.Sprintf("the JSON has more than the limit of %d distinct paths; list the objects that are keyed by data under `maps`", MaxPaths))
	}
	return err
}

func (in *Inferrer) elements(n *Node) error {
	n.saw(Array)
	for count := 0; ; count++ {
		token, spelling, err := in.tokens.Next()
		if err != nil {
			return err
		}
		if token == Close {
			if count == 0 {
				n.EmptyArray = true
				n.Seen.EmptyArrays++
			}
			return nil
		}
		if n.Elem == nil {
			in.addChild(n, AnyElem)
		}
		if err := in.value(n.Elem, token, spelling); err != nil {
			return err
		}
	}
}

func (in *Inferrer) members(n *Node) error {
	n.saw(Object)
	seen := n.Seen
	object := seen.types[typeIndex(Object)]
	expected := &seen.first
	for {
		token, key, err := in.tokens.Next()
		if err != nil {
			return err
		}
		if token == Close {
			break
		}
		member := *expected
		if member == nil || member.Seen.spelledKey != string(key) || seen.keys == keyedByData {
			member = in.member(n, key)
			*expected = member
		}
		if member.Seen.lastObject != object {
			member.Seen.lastObject = object
			member.Seen.Present++
		}
		expected = &member.Seen.next
		if err := in.next(member); err != nil {
			return err
		}
	}
	if expected == &seen.first {
		seen.EmptyObjects++
	}
	return nil
}

// member finds or makes the node for one key of n.
func (in *Inferrer) member(n *Node, key []byte) *Node {
	if keys := n.Seen.keys; keys == keyedByName || keys == undecided && !isFormatted(key) {
		if field := n.Fields[string(key)]; field != nil && field.Seen.spelledKey == string(key) {
			return field
		}
		if field := in.namedMember(n, string(in.tokens.Unescape(key))); field != nil {
			field.Seen.spelledKey = string(key)
			return field
		}
	}
	if n.Values == nil {
		in.addChild(n, AnyValue)
		n.Values.Seen.spelledKey = noKey
	}
	return n.Values
}

// noKey is no key's spelling, as the empty string could be.
const noKey = "\x00"

func (n *Node) saw(t Types) {
	n.Types |= t
	n.Seen.types[typeIndex(t)]++
}

// isFormatted is the part of IsData that needs no copy of the key.
func isFormatted(key []byte) bool { return len(key) > 0 && classify(key) != textID }

// namedMember returns the field called name, or nil if name is data.
func (in *Inferrer) namedMember(n *Node, name string) *Node {
	if field := n.Fields[name]; field != nil {
		return field
	}
	if in.options.holdsSecret(name) || n.Seen.keys != keyedByName && IsData(name) {
		return nil
	}
	if len(n.Fields) >= maxFields && n.Seen.keys != keyedByName {
		in.paths -= n.size()
		n.foldFields()
		n.Seen.keys = keyedByData
		n.Values.Walk(func(_ Path, folded *Node) { folded.Seen.cursor = cursor{path: folded.Seen.path, spelledKey: noKey} })
		in.paths += n.size()
		return nil
	}
	return in.addChild(n, Field(name))
}

func (in *Inferrer) addChild(n *Node, step Step) *Node {
	var path Path
	if len(in.options.Maps)+len(in.options.Objects) > 0 {
		path = n.Seen.path.With(step)
	}
	child := in.newNode(path)
	n.SetChild(step, child)
	return child
}

func (n *Node) size() int {
	size := 0
	n.Walk(func(Path, *Node) { size++ })
	return size
}

func (in *Inferrer) text(n *Node, s []byte) {
	if string(s) == escapedHidden {
		n.Sensitive = true
		return
	}
	n.saw(String)
	seen := n.Seen
	if len(s) == 0 {
		n.EmptyString = true
		seen.EmptyStrings++
		return
	}
	id := classify(s)
	if id == textID && len(s) > 10 && isDigit(s[0]) && bytes.IndexByte(s, '\\') >= 0 {
		// Some encoders escape the + of a time zone or the / of a prefix.
		id = classify(in.tokens.Unescape(s))
	}
	if seen.formats[id]++; seen.formats[id] == 1 {
		n.Format = n.Format.union(formats[id])
	}
	if !seen.open {
		seen.sawWord(s, &in.options)
	}
}

func (n *Node) number(token []byte) {
	digits := token
	if token[0] == '-' {
		digits = token[1:]
	}
	if len(skipDigits(digits)) > 0 {
		n.saw(Number)
		return
	}
	n.saw(Integer)
	width := Int32
	const alwaysFitInt32 = 9
	if len(digits) > alwaysFitInt32 {
		width = widthOf(digits, token[0] == '-')
	}
	n.Seen.widths[width]++
	n.Width = max(n.Width, width)
}

// widthOf compares digits as text, which JSON's ban on leading zeros allows.
func widthOf(digits []byte, negative bool) Width {
	for width, limit := range [...]string{"2147483648", "9223372036854775808"} {
		if len(digits) < len(limit) || len(digits) == len(limit) && (string(digits) < limit || negative && string(digits) == limit) {
			return Width(width)
		}
	}
	return BigInt
}
