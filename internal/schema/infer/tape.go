package infer

import (
	"cmp"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// tape holds values until their context is known. An object may give its type or its id last, as in
// {"gb": 10, "type": "disk"}, so "gb" cannot be counted as a disk's when it is read. The tape is turned into
// observations at the end of the sample, or earlier if it grows long. An object that is still open then is taken
// with the labels that it has shown so far.
type tape struct {
	entries []entry
	// frames has one frame for each object, after frame 0, which is the answer's.
	frames []frame
	// labels holds the labels of all frames, after label 0, which ends each frame's list.
	labels []label
	// top indexes the frame of the innermost open object.
	top         int32
	interaction int32

	contexts map[contextKey]*schema.Context
}

// These bounds keep memory from growing with the input.
const (
	// maxTape is the number of entries at which the tape is flushed.
	maxTape = 4096
	// maxIdentified is the number of contexts in one answer after which objects are no longer told apart by id.
	maxIdentified = 256
	// maxContexts is the number after which they are no longer told apart by label either.
	maxContexts = 2048
)

// entry is one value.
type entry struct {
	at    *cursor
	shape packedShape
	frame int32
}

// frame is one object.
type frame struct {
	// context is nil until the tape is flushed.
	context       *schema.Context
	parent, depth int32
	// lastLabel starts the list of the object's labels, and labelSum is the sum of their digests.
	lastLabel int32
	labelSum  schema.Digest
	// id is the value that identifies the object best, and idRole the role of its key.
	id     schema.Digest
	idRole naming.Role
}

// label is a word under a key of an object.
type label struct {
	at       *cursor
	word     uint8
	previous int32
}

type contextKey struct {
	parent *schema.Context
	// digest covers the depth, the labels and the id.
	digest schema.Digest
}

func (t *tape) start(at *schema.Context, interaction int) {
	t.entries = t.entries[:0]
	t.frames = append(t.frames[:0], frame{context: at})
	t.labels = append(t.labels[:0], label{})
	t.top = 0
	t.interaction = int32(interaction)
}

func (t *tape) write(at *cursor, shape packedShape) {
	t.entries = append(t.entries, entry{at: at, shape: shape, frame: t.top})
}

func (t *tape) openObject() {
	t.frames = append(t.frames, frame{parent: t.top, depth: t.frames[t.top].depth + 1})
	t.top = int32(len(t.frames) - 1)
}

func (t *tape) closeObject() { t.top = t.frames[t.top].parent }

// addLabel gives the innermost object a label.
func (t *tape) addLabel(at *cursor, word uint8) {
	object := &t.frames[t.top]
	t.labels = append(t.labels, label{at: at, word: word, previous: object.lastLabel})
	object.lastLabel = int32(len(t.labels) - 1)
	object.labelSum += at.words[word-1].label
}

// identify gives the innermost object an id, unless it has a surer one.
func (t *tape) identify(id schema.Digest, role naming.Role) {
	object := &t.frames[t.top]
	if role > object.idRole {
		object.id = id
		object.idRole = role
	}
}

func (t *tape) flushIfLong() {
	if len(t.entries) >= maxTape {
		t.flush()
	}
}

// flush counts each entry in an observation of its node.
func (t *tape) flush() {
	for i := range t.frames {
		object := &t.frames[i]
		if object.context == nil {
			object.context = t.contextOf(object)
		}
	}
	for _, e := range t.entries {
		key := slot{context: t.frames[e.frame].context, shape: e.shape}
		if e.at.slots.current != key {
			e.at.selectSlot(key, t.interaction)
		}
		observation := &e.at.seen.Observations[e.at.slots.offset+e.at.slots.latest]
		observation.Count++
		observation.Last = t.interaction
	}
	t.entries = t.entries[:0]
	t.labels = t.labels[:1]
	t.keepOpenFrames()
}

// keepOpenFrames drops the frames of closed objects. The frame at each depth then has that index.
func (t *tape) keepOpenFrames() {
	depth := t.frames[t.top].depth
	open := make([]frame, 0, depth)
	for i := t.top; i > 0; i = t.frames[i].parent {
		open = append(open, t.frames[i])
	}
	for _, object := range open {
		t.frames[object.depth] = frame{context: object.context, parent: object.depth - 1, depth: object.depth}
	}
	t.frames = t.frames[:depth+1]
	t.top = depth
}

// contextOf finds or makes the context of an object, whose parent has one already.
func (t *tape) contextOf(object *frame) *schema.Context {
	parent := t.frames[object.parent].context
	answer := parent.Answer
	if answer.Contexts >= maxIdentified {
		object.id = 0
	}
	if object.labelSum == 0 && object.id == 0 {
		return parent
	}
	key := contextKey{parent: parent, digest: object.labelSum + object.id + schema.Digest(object.depth)}
	if known := t.contexts[key]; known != nil {
		return known
	}
	if answer.Contexts >= maxContexts {
		return parent
	}
	answer.Contexts++
	context := &schema.Context{
		Answer:  answer,
		Parent:  parent,
		Depth:   int(object.depth),
		Subject: cmp.Or(object.id, parent.Subject),
	}
	for i := object.lastLabel; i > 0; i = t.labels[i].previous {
		at := t.labels[i].at
		word := at.seen.Words[t.labels[i].word-1]
		context.Labels = append(context.Labels, schema.Label{Key: at.key, Word: word.Text})
	}
	t.contexts[key] = context
	return context
}
