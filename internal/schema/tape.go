package schema

// An object may give its type or its id last, so the context of a value is not
// known when the value is read. Values therefore go on a tape, which is turned
// into sightings at the end of the sample, or earlier if it grows long. An object
// that is still open then is taken with the labels that it has shown so far.
const maxTape = 1 << 12

// So that memory does not grow with the input, an answer's objects are told
// apart by id only up to a number, and by label up to a larger one.
const (
	maxIdentified = 256
	maxContexts   = 2048
)

type tape struct {
	entries []entry
	frames  []frame
	labels  []label
	// top indexes the frame of the innermost open object. Frame 0 is the answer's.
	top         int32
	interaction int32

	contexts map[contextKey]*Context
	slots    map[slotKey]*slot
	// Samples mostly repeat their order of values, so each slot remembers the
	// one that came after it, which saves looking that up.
	previous *slot
}

type entry struct {
	node  *Node
	look  Look
	frame int32
}

// frame is one object on the tape.
type frame struct {
	context       *Context
	parent, depth int32
	// lastLabel starts a list through the tape's labels; 0 ends it.
	lastLabel int32
	// labels is the sum of their digests.
	labels Digest
	id     Digest
	idRank role
}

type label struct {
	node     *Node
	word     uint8
	previous int32
}

type contextKey struct {
	parent *Context
	// digest covers the depth, the labels and the id.
	digest Digest
}

type slotKey struct {
	node    *Node
	context *Context
	look    Look
}

// slot says where in its node a sighting is.
type slot struct {
	slotKey
	index int
	next  *slot
}

func (t *tape) start(at *Context, interaction int) {
	t.entries, t.frames, t.labels = t.entries[:0], append(t.frames[:0], frame{context: at}), append(t.labels[:0], label{})
	t.top, t.interaction = 0, int32(interaction)
}

// forget lets go of every node.
func (t *tape) forget() { t.slots, t.previous = map[slotKey]*slot{}, &slot{} }

func (t *tape) write(n *Node, look Look) {
	if t.entries = append(t.entries, entry{n, look, t.top}); len(t.entries) >= maxTape {
		t.flush()
	}
}

func (t *tape) open() {
	t.frames = append(t.frames, frame{parent: t.top, depth: t.frames[t.top].depth + 1})
	t.top = int32(len(t.frames) - 1)
}

func (t *tape) close() { t.top = t.frames[t.top].parent }

func (t *tape) label(n *Node, word uint8) {
	f := &t.frames[t.top]
	t.labels = append(t.labels, label{n, word, f.lastLabel})
	f.lastLabel, f.labels = int32(len(t.labels)-1), f.labels+n.Seen.words[word-1].label
}

func (t *tape) identify(id Digest, rank role) {
	if f := &t.frames[t.top]; rank > f.idRank {
		f.id, f.idRank = id, rank
	}
}

func (t *tape) flush() {
	for i := range t.frames {
		if f := &t.frames[i]; f.context == nil {
			f.context = t.contextOf(f)
		}
	}
	for _, e := range t.entries {
		key, at := slotKey{e.node, t.frames[e.frame].context, e.look}, t.previous.next
		if at == nil || at.slotKey != key {
			at = t.slotFor(key)
			t.previous.next = at
		}
		sighting := &e.node.Seen.Sightings[at.index]
		sighting.Count++
		sighting.Last, t.previous = t.interaction, at
	}
	t.keepOpenFrames()
}

func (t *tape) keepOpenFrames() {
	depth := t.frames[t.top].depth
	open := make([]frame, 0, 8)
	for i := t.top; i > 0; i = t.frames[i].parent {
		open = append(open, t.frames[i])
	}
	for _, f := range open {
		t.frames[f.depth] = frame{context: f.context, parent: f.depth - 1, depth: f.depth}
	}
	t.entries, t.frames, t.labels, t.top = t.entries[:0], t.frames[:depth+1], t.labels[:1], depth
}

func (t *tape) slotFor(key slotKey) *slot {
	at := t.slots[key]
	if at == nil {
		at = &slot{slotKey: key, index: len(key.node.Seen.Sightings)}
		t.slots[key] = at
		sighting := Sighting{At: key.context, Look: key.look, First: t.interaction}
		if key.look.word > 0 {
			sighting.Word = key.node.Seen.words[key.look.word-1].text
		}
		key.node.saw(sighting)
	}
	return at
}

func (t *tape) contextOf(f *frame) *Context {
	parent := t.frames[f.parent].context
	if parent.contexts >= maxIdentified {
		f.id = 0
	}
	if f.labels == 0 && f.id == 0 {
		return parent
	}
	key := contextKey{parent, f.labels + f.id + Digest(f.depth)}
	if known := t.contexts[key]; known != nil {
		return known
	}
	if parent.contexts >= maxContexts {
		return parent
	}
	parent.contexts++
	context := &Context{Answer: parent.Answer, Parent: parent, Depth: int(f.depth), Subject: parent.Subject}
	if f.id != 0 {
		context.Subject = f.id
	}
	for i := f.lastLabel; i > 0; i = t.labels[i].previous {
		seen := t.labels[i].node.Seen
		context.Labels = append(context.Labels, Label{seen.key, seen.words[t.labels[i].word-1].text})
	}
	t.contexts[key] = context
	return context
}
