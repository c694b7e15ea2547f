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
	// maxNames is the most names that are noted of one sample.
	maxNames = 1000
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
	// NoEmbedded leaves JSON inside a string unread.
	NoEmbedded bool
	// Secrets are never kept, even if they come back as a key or a word.
	Secrets []string
	// IsUsers, if set, picks out the words that are the user's. Withheld takes their place.
	IsUsers func(word string) bool
}

func (o *Options) isUsers(word string) bool { return o.IsUsers != nil && o.IsUsers(word) }

// HoldsSecret reports whether text holds one of the secrets.
func (o *Options) HoldsSecret(text string) bool {
	return slices.ContainsFunc(o.Secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

// Inferrer merges values into nodes, token by token. Its memory grows with the
// number of distinct paths and answers, not with the size of the input. The
// nodes are raw until their Set is settled.
type Inferrer struct {
	options Options
	paths   int
	tape    tape

	// The rest describes the sample being read.
	tokens        Tokens
	markup        bool
	depth, arrays int
	names         []Name
}

// cursor is the Inferrer's bookkeeping on a node.
type cursor struct {
	// Keys mostly come in the same order each time, so a node remembers its
	// first member and its next sibling, which saves hashing the key.
	first, next     *Node
	key, spelledKey string
	role            role
	// objects numbers this node's objects, and lastObject the parent object that
	// last had this key, so that a duplicate key cannot make up for a missing one.
	objects, lastObject int
	slots               slots
	// path is only kept when the configuration overrides some map.
	path Path
}

// noKey is no key's spelling, as the empty string could be.
const noKey = "\x00"

// NewInferrer returns an Inferrer that follows options.
func NewInferrer(options Options) *Inferrer {
	return &Inferrer{options: options, tape: tape{contexts: map[contextKey]*Context{}}}
}

// Options returns the options that the Inferrer follows.
func (in *Inferrer) Options() Options { return in.options }

// NewRoot returns a node that has seen nothing yet.
func (in *Inferrer) NewRoot() *Node { return in.newNode(nil) }

// Release stops counting the paths of the roots made so far.
func (in *Inferrer) Release() { in.paths = 0 }

func (in *Inferrer) newNode(path Path) *Node {
	in.paths++
	both := &struct {
		Node
		tally Tally
	}{tally: Tally{open: in.options.NoEnums, keys: in.options.keyingAt(path), cursor: cursor{path: path, spelledKey: noKey}}}
	both.Seen = &both.tally // one allocation for the two
	return &both.Node
}

// Sample is one body, and where it came from.
type Sample struct {
	Tokens
	At *Context
	// Interaction numbers it in its file, from 1.
	Interaction int
}

// Add merges the sample's next value into root, and returns the names near its
// top, which are valid until the next call. After an error root holds part of
// that value, and must be dropped.
func (in *Inferrer) Add(root *Node, sample Sample) ([]Name, error) {
	in.tokens = sample.Tokens
	in.markup = sample.Markup()
	in.depth = 0
	in.arrays = 0
	in.names = in.names[:0]
	in.tape.start(sample.At, sample.Interaction)
	if err := in.whole(root); err != nil {
		return nil, err
	}
	in.tape.flush()
	return in.names, nil
}

func (in *Inferrer) whole(n *Node) error {
	token, spelling, err := in.tokens.Next()
	if err != nil {
		return err
	}
	return in.value(n, token, spelling, 0)
}

func (in *Inferrer) value(n *Node, token Token, spelling []byte, repeat packedLook) error {
	switch token {
	case TextToken:
		return in.text(n, spelling, repeat)
	case NumberToken:
		in.noteName(n, spelling)
		in.tape.write(n, numberLook(spelling)|repeat)
	case NullToken:
		in.tape.write(n, packedLook(Null)|repeat)
	case BoolToken:
		in.tape.write(n, packedLook(Bool)|repeat)
	default:
		return in.container(n, token, repeat)
	}
	return nil
}

func (in *Inferrer) container(n *Node, token Token, repeat packedLook) (err error) {
	in.depth++
	if in.depth > MaxDepth {
		return LimitError(fmt.Sprintf("the body nests deeper than the limit of %d levels", MaxDepth))
	}
	var empty bool
	if token == OpenObject {
		in.tape.open()
		empty, err = in.members(n)
		in.tape.write(n, packedLook(Object)|bitIf(empty, emptyBit)|repeat)
		in.tape.close()
	} else {
		in.arrays++
		empty, err = in.elements(n)
		in.tape.write(n, packedLook(Array)|bitIf(empty, emptyBit)|repeat)
		in.arrays--
	}
	in.depth--
	if err == nil && in.paths > MaxPaths {
		return LimitError(fmt.Sprintf("the body has more than the limit of %d distinct paths; list the objects that are keyed by data under `maps`", MaxPaths))
	}
	return err
}

func (in *Inferrer) elements(n *Node) (empty bool, err error) {
	for empty = true; ; empty = false {
		token, spelling, err := in.tokens.Next()
		if err != nil || token == Close {
			return empty, err
		}
		in.tape.flushIfLong()
		if n.Elem == nil {
			in.addChild(n, AnyElem)
		}
		if err := in.value(n.Elem, token, spelling, 0); err != nil {
			return false, err
		}
	}
}

func (in *Inferrer) members(n *Node) (empty bool, err error) {
	seen := n.Seen
	seen.objects++
	for expected := &seen.first; ; {
		token, key, err := in.tokens.Next()
		if err != nil || token == Close {
			return expected == &seen.first, err
		}
		member := *expected
		if member == nil || member.Seen.spelledKey != string(key) {
			if n.Values != nil {
				in.tape.flushIfLong() // a map can be as long as an array
			}
			member = in.member(n, key)
			*expected = member
		}
		repeat := bitIf(member.Seen.lastObject == seen.objects, repeatBit)
		member.Seen.lastObject = seen.objects
		expected = &member.Seen.next
		token, spelling, err := in.tokens.Next()
		if err == nil {
			err = in.value(member, token, spelling, repeat)
		}
		if err != nil {
			return false, err
		}
	}
}

// member finds or makes the node for one key of n.
func (in *Inferrer) member(n *Node, key []byte) *Node {
	if keys := n.Seen.keys; keys == keyedByName || keys == undecided && !isFormatted(key) {
		if field := n.Fields[string(key)]; field != nil && field.Seen.spelledKey == string(key) {
			return field
		}
		if field := in.namedMember(n, string(in.tokens.Unescape(key))); field != nil {
			field.Seen.spelledKey = field.Seen.key
			if field.Seen.key != string(key) {
				field.Seen.spelledKey = string(key)
			}
			return field
		}
	}
	if n.Values == nil {
		in.addChild(n, AnyValue)
	}
	return n.Values
}

// isFormatted is the part of IsData that needs no copy of the key.
func isFormatted(key []byte) bool { return len(key) > 0 && classify(key) != textID }

// namedMember returns the field called name, or nil if name is data.
func (in *Inferrer) namedMember(n *Node, name string) *Node {
	if field := n.Fields[name]; field != nil {
		return field
	}
	if in.options.HoldsSecret(name) || n.Seen.keys != keyedByName && isDataKey(name) {
		return nil
	}
	if len(n.Fields) >= maxFields && n.Seen.keys != keyedByName {
		in.foldCrowded(n)
		return nil
	}
	field := in.addChild(n, Field(name))
	field.Seen.key = name
	field.Seen.role = roleOf(name)
	if field.Seen.role < handleRole && in.options.isUsers(name) {
		field.Seen.role = noRole // a report names the labels that explain a difference
	}
	return field
}

// foldCrowded makes a map of an object with too many keys, in the middle of a sample.
func (in *Inferrer) foldCrowded(n *Node) {
	in.tape.flush()
	in.paths -= n.size()
	n.foldFields()
	n.Seen.keys = keyedByData
	n.Seen.first = nil
	n.Values.Walk(func(path Path, folded *Node) {
		folded.Seen.cursor = (cursor{path: folded.Seen.path, spelledKey: noKey})
		if len(path) > 0 && path[len(path)-1].Kind == FieldStep {
			folded.Seen.key = path.Key()
			folded.Seen.role = roleOf(path.Key())
		}
	})
	in.paths += n.size()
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

func (in *Inferrer) text(n *Node, s []byte, repeat packedLook) error {
	look := packedLook(String) | repeat
	seen := n.Seen
	switch {
	case len(s) == 0:
		in.tape.write(n, look|emptyBit)
		return nil
	case string(s) == escapedHidden:
		n.Sensitive = true
		in.tape.write(n, repeat)
		return nil
	}
	in.noteName(n, s)
	if !seen.open {
		if number := seen.sawWord(s, &in.options); number > 0 {
			in.word(n, s, number, look)
			return nil
		}
	}
	if mayHoldJSON(s) && !in.options.NoEmbedded {
		if inside := in.tokens.Inside(s); inside != nil {
			seen.sawSpecimen(digestOfBytes(s))
			in.tape.write(n, look|packedLook(jsonID)<<formatShift)
			return in.embedded(n, inside)
		}
	}
	in.tape.write(n, look|in.lookOfText(seen, s))
	return nil
}

// word works out a word's look only once.
func (in *Inferrer) word(n *Node, s []byte, number uint8, look packedLook) {
	w := &n.Seen.words[number-1]
	if w.look == 0 || w.text == Withheld {
		w.look = packedLook(String) | in.lookOfText(n.Seen, s)
	}
	if role := n.Seen.role; role == labelRole || role == kindRole {
		in.tape.label(n, number)
	}
	in.tape.write(n, look|w.look|packedLook(number)<<wordShift)
}

func (in *Inferrer) lookOfText(seen *Tally, s []byte) packedLook {
	format := in.formatOf(s)
	if format != textID && !seen.varied {
		seen.sawSpecimen(digestOfBytes(s))
	}
	return packedLook(format)<<formatShift | bitIf(isMasked(s), maskedBit)
}

func (in *Inferrer) formatOf(s []byte) formatID {
	id := classify(s)
	switch {
	case id == textID && len(s) > 10 && (isDigit(s[0]) || s[0] == '\\') && bytes.IndexByte(s, '\\') >= 0:
		// Some encoders escape the + of a time zone, and every /.
		return classify(in.tokens.Unescape(s))
	case in.markup:
		return classifyMarkup(s, id)
	}
	return id
}

func mayHoldJSON(s []byte) bool {
	return s[0] == '{' || s[0] == '[' || s[0] == '%' && bytes.HasPrefix(s, []byte("%7B"))
}

func (in *Inferrer) embedded(n *Node, inside Tokens) error {
	if n.Format != "" && n.Format != JSONText {
		return nil // not every sample holds some
	}
	if n.Embedded == nil {
		in.addChild(n, Embedded)
	}
	outer := in.tokens
	markup := in.markup
	in.tokens = inside
	in.markup = false
	in.arrays++ // its names are not those of the response
	err := in.whole(n.Embedded)
	in.arrays--
	in.tokens = outer
	in.markup = markup
	return err
}

// noteName notes a value that, by its key, identifies its object.
func (in *Inferrer) noteName(n *Node, s []byte) {
	if n.Seen.role >= handleRole {
		in.addName(n.Seen.role, s)
	}
}

func (in *Inferrer) addName(role role, s []byte) {
	const deepest, deepestOwn = 4, 3
	digest := digestOfBytes(s)
	if role >= otherID {
		in.tape.identify(digest, role)
	}
	if in.depth <= deepest && len(in.names) < maxNames {
		near := in.arrays == 0 && in.depth <= deepestOwn
		in.names = append(in.names, Name{digest, near, near && (role > otherID || role == otherID && in.depth == 1)})
	}
}

func numberLook(token []byte) packedLook {
	digits := token
	if token[0] == '-' {
		digits = token[1:]
	}
	const alwaysFitInt32 = 9
	if len(skipDigits(digits)) > 0 {
		return packedLook(Number)
	}
	look := packedLook(Integer) | packedLook(spanOf(digits, token[0] == '-'))<<spanShift
	if len(digits) > alwaysFitInt32 {
		look |= packedLook(widthOf(digits, token[0] == '-')) << widthShift
	}
	return look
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
