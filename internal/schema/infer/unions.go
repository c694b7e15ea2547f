package infer

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// decideUnion finds the key whose word says which other keys an object has. The children of n must be finished.
func decideUnion(n *schema.Node, at place) {
	if !n.Types.Has(schema.Object) {
		return
	}
	// The top of an answer often has one key, but that is an envelope.
	if len(at.path) > 0 && hasLoneKeys(n) {
		n.EditSupport(func(s *schema.Support) { s.Union = schema.LoneKey })
		return
	}
	key := findDiscriminator(n, at.depth+1)
	if key == "" {
		return
	}
	n.EditSupport(func(s *schema.Support) { s.Union = key })
	if discriminator := n.Discriminator(); discriminator != nil {
		discriminator.Enum = discriminator.AllWords()
	}
}

// hasLoneKeys reports whether each object had exactly one of several keys, each for an object.
func hasLoneKeys(n *schema.Node) bool {
	if len(n.Fields) < 2 || n.Values != nil || n.Seen.Empty(schema.Object) > 0 {
		return false
	}
	members := 0
	for _, field := range n.Fields {
		if field.Types != schema.Object {
			return false
		}
		members += field.Seen.Present()
	}
	return members == n.Seen.Of(schema.Object)
}

// findDiscriminator returns the key of the object at depth whose word best explains why other keys come and go.
// It returns "" if none does.
func findDiscriminator(n *schema.Node, depth int) string {
	candidates := slices.DeleteFunc(n.FieldNames(), func(key string) bool { return !canDiscriminate(key, n.Fields[key]) })
	if len(candidates) == 0 {
		return ""
	}
	varying := varyingKeys(n, 0)
	var best string
	var bestScore int
	for _, key := range candidates {
		score := scoreDiscriminator(key, n.Fields[key], depth, varying)
		if score > bestScore {
			best = key
			bestScore = score
		}
	}
	return best
}

// canDiscriminate reports whether a field always holds one of a few words, which are neither stages nor personal.
func canDiscriminate(key string, field *schema.Node) bool {
	alwaysHasWord := !field.Optional && field.Types == schema.String && !field.Seen.Open
	if !alwaysHasWord || len(field.Seen.Words) < 2 {
		return false
	}
	role := naming.RoleOf(key)
	return role == naming.Kind || role == naming.Label && !naming.IsStage(key) && !naming.IsPersonal(key)
}

// scoreDiscriminator gives two points for each varying key that a field determines, and one for being named like a
// kind, which so only breaks a tie. A field determines a key if each of its words has that key always or never.
//
// Any field that differs between just two objects does that by chance. So one that is not named like a kind scores
// nothing unless it determines several keys and at least half of all, in both directions, with words that repeat.
func scoreDiscriminator(key string, field *schema.Node, depth int, varying []varyingKey) int {
	var owners [][]string // for each determined key, the words that have it
	for _, v := range varying {
		if words := v.ownersUnder(depth, key); words != nil {
			owners = append(owners, words)
		}
	}
	determined := len(owners)
	if determined == 0 {
		return 0
	}
	if naming.IsKind(key) {
		return 2*determined + 1
	}
	determinesMost := determined >= 2 && 2*determined >= len(varying)
	if determinesMost && diverge(owners) && wordsRepeat(field) {
		return 2 * determined
	}
	return 0
}

// wordsRepeat reports whether at least two of a field's words, and at least half, each stand for several objects.
func wordsRepeat(field *schema.Node) bool {
	repeated := 0
	for _, word := range field.Seen.Words {
		uses := field.Seen.Observations.Where(func(o schema.Observation) bool { return o.Word == word.Text })
		if uses.Objects() > 1 {
			repeated++
		}
	}
	return repeated > 1 && 2*repeated >= len(field.Seen.Words)
}

// diverge reports whether two variants each have a key that the other lacks.
// Where one only has more, the word more likely came in with a later release.
func diverge(owners [][]string) bool {
	exceeds := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(word string) bool { return !slices.Contains(b, word) })
	}
	for _, a := range owners {
		for _, b := range owners {
			if exceeds(a, b) && exceeds(b, a) {
				return true
			}
		}
	}
	return false
}

// varyingKey is a key that only some of its parents have.
type varyingKey struct{ parent, field *schema.Node }

// varyingKeys lists the topmost such keys at and a little below an object. level counts the steps taken so far.
func varyingKeys(n *schema.Node, level int) []varyingKey {
	const deepest = 2 // as in {"kind": "a", "spec": {"config": {"x": 1}}}
	var keys []varyingKey
	objects := n.Seen.Of(schema.Object)
	for _, field := range n.Fields {
		if field.Seen.Present() < objects {
			keys = append(keys, varyingKey{parent: n, field: field})
		} else if level < deepest && len(field.Fields) > 0 {
			keys = append(keys, varyingKeys(field, level+1)...)
		}
	}
	return keys
}

// ownersUnder returns the words under key that always come with the varying key.
// It returns nil if some word comes with it only sometimes.
func (v varyingKey) ownersUnder(depth int, key string) (words []string) {
	objects := v.parent.Observations().CountByWord(depth, key, schema.Observation.IsObject)
	for word, present := range v.field.Observations().CountByWord(depth, key, schema.Observation.IsFirst) {
		if word != "" && present < objects[word] {
			return nil
		}
		words = append(words, word)
	}
	return words
}
