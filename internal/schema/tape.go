package schema

import "slices"

// An object may give its type or its id last, so the context of a value is not
// known when the value is read. Values therefore go on a tape, which is turned
// into observations at the end of the sample, or earlier if it grows long. An object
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
}

// packedLook is a Shape in one word, which the hot path can keep in a register.
// Its lowest byte is the type.
type packedLook uint32

const (
	emptyBit packedLook = 1 << (8 + iota)
	maskedBit
	repeatBit
	widthShift  = 11
	spanShift   = 13
	formatShift = 16
	wordShift   = 24
)

func (p packedLook) unpack() Shape {
	return Shape{
		Type: Types(p), Empty: p&emptyBit != 0, Masked: p&maskedBit != 0, repeat: p&repeatBit != 0,
		Width: Width(p >> widthShift & 3), Span: Span(p >> spanShift & 7), format: formatID(p >> formatShift), word: uint8(p >> wordShift),
	}
}

func bitIf(condition bool, bit packedLook) packedLook {
	if condition {
		return bit
	}
	return 0
}

type entry struct {
	node  *Node
	look  packedLook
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

func (t *tape) start(at *Context, interaction int) {
	t.entries = t.entries[:0]
	t.frames = append(t.frames[:0], frame{context: at})
	t.labels = append(t.labels[:0], label{})
	t.top, t.interaction = 0, int32(interaction)
}

func (t *tape) write(n *Node, look packedLook) {
	t.entries = append(t.entries, entry{n, look, t.top})
}

func (t *tape) flushIfLong() {
	if len(t.entries) >= maxTape {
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
		key := slot{t.frames[e.frame].context, e.look}
		seen := e.node.Seen
		if seen.slots.current != key {
			e.node.turnTo(key, t.interaction)
		}
		observation := &seen.Observations[seen.slots.offset+seen.slots.latest]
		observation.Count++
		observation.Last = t.interaction
	}
	t.keepOpenFrames()
}

func (t *tape) keepOpenFrames() {
	depth := t.frames[t.top].depth
	if depth == 0 {
		t.entries = t.entries[:0]
		t.frames = t.frames[:1]
		t.labels = t.labels[:1]
		return
	}
	open := make([]frame, 0, depth)
	for i := t.top; i > 0; i = t.frames[i].parent {
		open = append(open, t.frames[i])
	}
	for _, f := range open {
		t.frames[f.depth] = frame{context: f.context, parent: f.depth - 1, depth: f.depth}
	}
	t.entries, t.frames, t.labels, t.top = t.entries[:0], t.frames[:depth+1], t.labels[:1], depth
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

// slot is what tells a node's observations apart.
type slot struct {
	context *Context
	look    packedLook
}

// slots finds the observations that the Inferrer is still adding to: those from offset on.
type slots struct {
	offset int
	// all is searched from the latest hit, and index takes over once that is too long a way.
	all     []slot
	current slot
	latest  int
	index   map[slot]int
}

func (s *slots) find(key slot) int {
	const nearby = 3
	for i := min(len(s.all)-1, s.latest+nearby); i >= max(0, s.latest-nearby); i-- {
		if s.all[i] == key {
			return i
		}
	}
	const mostSearched = 16
	if len(s.all) <= mostSearched {
		return slices.Index(s.all, key)
	}
	if s.index == nil {
		s.index = map[slot]int{}
	}
	for i := len(s.index); i < len(s.all); i++ {
		s.index[s.all[i]] = i
	}
	if i, found := s.index[key]; found {
		return i
	}
	return -1
}

// turnTo finds or starts the node's observation for a slot, and makes it the latest.
func (n *Node) turnTo(key slot, interaction int32) {
	s := &n.Seen.slots
	s.current, s.latest = key, s.find(key)
	if s.latest >= 0 {
		return
	}
	s.latest = len(s.all)
	s.all = append(s.all, key)
	s.offset = len(n.Seen.Observations) - s.latest
	observation := Observation{At: key.context, Shape: key.look.unpack(), First: interaction}
	if observation.word > 0 {
		observation.Word = n.Seen.words[observation.word-1].text
	}
	n.saw(observation)
}
