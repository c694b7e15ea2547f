package infer

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// maxFields is the most named keys of one object. With more it is a map, whatever its keys look like.
const maxFields = 2000

// noKey is the spelling of no key. The empty string would not do, since it is a valid key.
const noKey = "\x00"

// cursor is the Inferrer's bookkeeping on one node.
type cursor struct {
	node *schema.Node
	seen *schema.Tally

	// Keys mostly come in the same order each time. Remembering that order saves hashing each key.
	firstMember, nextMember *cursor
	// object is the parent that nextMember and lastObject refer to.
	object *cursor
	// key is the node's key in its object, and spelledKey is that as it was last written, escapes and all.
	key, spelledKey string
	role            naming.Role

	// objects counts this node's objects. lastObject is the parent's count when it last had this key,
	// which shows up a key that one object has twice.
	objects, lastObject int
	// words caches what is known of each of the tally's words.
	words []wordInfo
	slots slots
	// path is only kept if the options override some map.
	path schema.Path
}

// ForgetPositions implements schema.Cursor.
func (c *cursor) ForgetPositions() { c.slots = slots{} }

// joinObject forgets what a member knew of another object. A merge can move a node from one tree to another,
// while its old sibling stays behind.
func (c *cursor) joinObject(object *cursor) {
	if c.object != object {
		c.object = object
		c.nextMember = nil
		c.lastObject = 0
	}
}

// cursorOf takes a node that an Inferrer has made.
func cursorOf(n *schema.Node) *cursor { return n.Seen.Cursor.(*cursor) }

func (in *Inferrer) newNode(path schema.Path) *cursor {
	in.paths++
	// One allocation serves all three.
	all := &struct {
		node   schema.Node
		tally  schema.Tally
		cursor cursor
	}{}
	all.node.Seen = &all.tally
	all.tally = schema.Tally{Open: in.options.NoEnums, Keys: in.options.keyingAt(path), Cursor: &all.cursor}
	all.cursor = cursor{node: &all.node, seen: &all.tally, spelledKey: noKey, path: path}
	return &all.cursor
}

// child finds or makes the node one step below parent.
func (in *Inferrer) child(parent *cursor, step schema.Step) *cursor {
	if known := parent.node.Child(step); known != nil {
		return cursorOf(known)
	}
	var path schema.Path
	if in.options.overridesKeying() {
		path = parent.path.With(step)
	}
	child := in.newNode(path)
	parent.node.SetChild(step, child.node)
	return child
}

// member finds or makes the node for one key of an object: a field, or the values of a map if the key is data.
func (in *Inferrer) member(object *cursor, spelledKey []byte) *cursor {
	keys := object.seen.Keys
	isData := keys == schema.KeyedByData || keys == schema.Undecided && naming.HasFormat(spelledKey)
	if isData {
		return in.child(object, schema.AnyValue)
	}
	if known := object.node.Fields[string(spelledKey)]; known != nil && cursorOf(known).spelledKey == string(spelledKey) {
		return cursorOf(known)
	}
	field := in.field(object, string(in.tokens.Unescape(spelledKey)))
	if field == nil {
		return in.child(object, schema.AnyValue)
	}
	field.spelledKey = field.key // which saves a copy, unless the key has escapes
	if field.key != string(spelledKey) {
		field.spelledKey = string(spelledKey)
	}
	return field
}

// field finds or makes the field called key. It returns nil if the key is data.
func (in *Inferrer) field(object *cursor, key string) *cursor {
	if known := object.node.Fields[key]; known != nil {
		return cursorOf(known)
	}
	mayBeMap := object.seen.Keys != schema.KeyedByName
	if in.options.HoldsSecret(key) || mayBeMap && naming.IsDataKey(key) {
		return nil
	}
	if mayBeMap && len(object.node.Fields) >= maxFields {
		in.foldCrowded(object)
		return nil
	}
	field := in.child(object, schema.Field(key))
	field.key = key
	field.role = naming.RoleOf(key)
	if field.role < naming.Handle && in.options.isUsers(key) {
		// A report names the labels that explain a difference, so a key of the user's must not become one.
		field.role = naming.NoRole
	}
	return field
}

// foldCrowded makes a map of an object with too many keys, in the middle of a sample.
func (in *Inferrer) foldCrowded(object *cursor) {
	in.tape.flush()
	in.paths -= countNodes(object.node)
	object.node.FoldFields()
	object.seen.Keys = schema.KeyedByData
	object.firstMember = nil
	// The cursors below point at nodes that have been merged away, so they start afresh.
	object.node.Values.Walk(func(path schema.Path, n *schema.Node) {
		folded := cursorOf(n)
		*folded = cursor{node: n, seen: n.Seen, spelledKey: noKey, path: folded.path}
		if path.EndsInField() {
			folded.key = path.Key()
			folded.role = naming.RoleOf(folded.key)
		}
	})
	in.paths += countNodes(object.node)
}

func countNodes(root *schema.Node) int {
	count := 0
	root.Walk(func(schema.Path, *schema.Node) { count++ })
	return count
}
