package schema

import "hash/maphash"

// Digest stands for a value without holding it. It is only good within one process.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// DigestOf returns the digest of text.
func DigestOf(text string) Digest { return Digest(maphash.String(digestSeed, text)) }

// DigestOfBytes is DigestOf without a copy of the text.
func DigestOfBytes(text []byte) Digest { return Digest(maphash.Bytes(digestSeed, text)) }

// Context is the circumstances of a value: the answer that held it, and what
// the objects around it said of themselves. An object that has no label and no
// id shares the context of its parent.
type Context struct {
	*Answer
	Parent *Context
	// Depth counts the objects from the root down to the one that opened the context.
	Depth  int
	Labels []Label
	// Subject is the id of the nearest object that has one, or else the answer's target.
	Subject Digest
}

// ContextOf returns a context for the whole of an answer.
func ContextOf(answer *Answer) *Context { return &Context{Answer: answer, Subject: answer.Target} }

// Label is a key whose value is a word, and so may name its object's variant or stage of life,
// as in "type": "disk" or "state": "stopped".
type Label struct{ Key, Word string }

// Word returns what the enclosing object at depth had under key, or "".
func (c *Context) Word(depth int, key string) string {
	c = c.Above(depth)
	if c.Depth == depth {
		for _, label := range c.Labels {
			if label.Key == key {
				return label.Word
			}
		}
	}
	return ""
}

// Above returns the context of the enclosing object at depth.
func (c *Context) Above(depth int) *Context {
	for c.Depth > depth {
		c = c.Parent
	}
	return c
}
