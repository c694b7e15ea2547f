package infer

import (
	"fmt"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// Inferrer merges values into raw nodes, token by token. It is for one goroutine.
type Inferrer struct {
	options Options
	// paths counts the nodes that have been made, against schema.MaxPaths.
	paths int
	tape  tape

	// The rest describes the sample that is being read.
	tokens codec.Tokens
	markup bool
	// depth counts the open objects and arrays, and lists the open arrays and embedded documents.
	depth, lists int
	names        []Name
}

// Sample is one body, and where it came from.
type Sample struct {
	codec.Tokens
	At *schema.Context
	// Interaction numbers it in its file, from 1.
	Interaction int
}

var (
	errTooDeep      = schema.LimitError(fmt.Sprintf("the body nests deeper than the limit of %d levels", schema.MaxDepth))
	errTooManyPaths = schema.LimitError(fmt.Sprintf("the body has more than the limit of %d distinct paths; "+
		"list the objects that are keyed by data under `maps`", schema.MaxPaths))
)

// New returns an Inferrer that follows options.
func New(options Options) *Inferrer {
	return &Inferrer{options: options, tape: tape{contexts: map[contextKey]*schema.Context{}}}
}

// Options returns the options that the Inferrer follows.
func (in *Inferrer) Options() Options { return in.options }

// NewRoot returns a node that has seen nothing yet.
func (in *Inferrer) NewRoot() *schema.Node { return in.newNode(nil).node }

// Release stops counting the paths of the roots made so far.
func (in *Inferrer) Release() { in.paths = 0 }

// Add merges the sample's next value into root, which comes from NewRoot. It returns the names near the value's top,
// which are valid until the next call. After an error root holds part of that value, and must be dropped.
func (in *Inferrer) Add(root *schema.Node, sample Sample) ([]Name, error) {
	in.tokens = sample.Tokens
	in.markup = sample.Markup()
	in.depth = 0
	in.lists = 0
	in.names = in.names[:0]
	in.tape.start(sample.At, sample.Interaction)
	if err := in.readNext(cursorOf(root)); err != nil {
		return nil, err
	}
	in.tape.flush()
	return in.names, nil
}

func (in *Inferrer) readNext(at *cursor) error {
	token, spelling, err := in.tokens.Next()
	if err != nil {
		return err
	}
	return in.readValue(at, token, spelling, 0)
}

// readValue reads the value that starts with token. repeat is repeatBit if its object has had the key before.
func (in *Inferrer) readValue(at *cursor, token codec.Token, spelling []byte, repeat packedShape) error {
	switch token {
	case codec.TextToken:
		return in.readText(at, spelling, repeat)
	case codec.NumberToken:
		in.noteName(at, spelling)
		in.tape.write(at, numberShape(spelling)|repeat)
	case codec.NullToken:
		in.tape.write(at, packedShape(schema.Null)|repeat)
	case codec.BoolToken:
		in.tape.write(at, packedShape(schema.Bool)|repeat)
	default:
		return in.readContainer(at, token, repeat)
	}
	return nil
}

func (in *Inferrer) readContainer(at *cursor, token codec.Token, repeat packedShape) (err error) {
	in.depth++
	if in.depth > schema.MaxDepth {
		return errTooDeep
	}
	var empty bool
	if token == codec.OpenObject {
		in.tape.openObject()
		empty, err = in.readMembers(at)
		in.tape.write(at, packedShape(schema.Object)|bitIf(empty, emptyBit)|repeat)
		in.tape.closeObject()
	} else {
		in.lists++
		empty, err = in.readElements(at)
		in.tape.write(at, packedShape(schema.Array)|bitIf(empty, emptyBit)|repeat)
		in.lists--
	}
	in.depth--
	if err == nil && in.paths > schema.MaxPaths {
		return errTooManyPaths
	}
	return err
}

func (in *Inferrer) readElements(array *cursor) (empty bool, err error) {
	var element *cursor
	for {
		token, spelling, err := in.tokens.Next()
		if err != nil || token == codec.Close {
			return element == nil, err
		}
		in.tape.flushIfLong()
		if element == nil {
			element = in.child(array, schema.AnyElem)
		}
		if err := in.readValue(element, token, spelling, 0); err != nil {
			return false, err
		}
	}
}

func (in *Inferrer) readMembers(object *cursor) (empty bool, err error) {
	object.objects++
	// expected points at the member that came at this place in the previous object.
	expected := &object.firstMember
	for {
		token, key, err := in.tokens.Next()
		if err != nil || token == codec.Close {
			return expected == &object.firstMember, err
		}
		member := *expected
		if member == nil || member.spelledKey != string(key) {
			if object.node.Values != nil {
				in.tape.flushIfLong() // a map can be as long as an array
			}
			member = in.member(object, key)
			member.joinObject(object)
			*expected = member
		}
		repeat := bitIf(member.lastObject == object.objects, repeatBit)
		member.lastObject = object.objects
		expected = &member.nextMember

		token, spelling, err := in.tokens.Next()
		if err != nil {
			return false, err
		}
		if err := in.readValue(member, token, spelling, repeat); err != nil {
			return false, err
		}
	}
}
