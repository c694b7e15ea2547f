package schema

import (
	"maps"
	"slices"
)

// LoneKey is the Union of an object whose one key names its variant.
const LoneKey = "*"

// findUnion returns the key whose word says which other keys the object has, or "".
//
// A word determines a key below the object if every variant has that key always
// or never, and some have it and some do not. Any key that differs between two
// objects would do that by chance, so one that is not named like a kind must
// determine several keys, in both directions, with several objects behind each of two words.
func (n *Node) findUnion(depth int, atRoot bool) string {
	if !atRoot && n.hasLoneKeys() {
		return LoneKey
	}
	best, bestScore := "", 0
	var varying []varyingKey
	for _, key := range n.FieldNames() {
		field := n.Fields[key]
		if field.Optional || field.Types != String || field.Seen.open || len(field.Seen.words) < 2 || !canDiscriminate(key) {
			continue
		}
		if varying == nil {
			varying = n.varyingKeys(0)
			if varying == nil {
				return ""
			}
		}
		var owners [][]string
		for _, v := range varying {
			if words := v.determinedBy(depth, key); words != nil {
				owners = append(owners, words)
			}
		}
		determined := len(owners)
		// The name only breaks a tie.
		score := 2 * determined
		switch {
		case determined == 0:
		case NamesKind(key):
			score++
		case determined < 2 || 2*determined < len(varying) || !diverge(owners) || !wordsRepeat(field):
			score = 0
		}
		if score > bestScore {
			best = key
			bestScore = score
		}
	}
	return best
}

func canDiscriminate(key string) bool {
	role := roleOf(key)
	return role == kindRole || role == labelRole && !NamesStage(key) && !personalWords.In(key)
}

// wordsRepeat reports whether two of a field's words each stand for several objects.
func wordsRepeat(field *Node) bool {
	repeated := 0
	for _, w := range field.Seen.words {
		if field.Seen.Observations.Where(func(s Observation) bool { return s.Word == w.text }).Objects() > 1 {
			repeated++
		}
	}
	return repeated > 1 && 2*repeated >= len(field.Seen.words)
}

// hasLoneKeys reports whether each object had exactly one of several keys, each for an object.
func (n *Node) hasLoneKeys() bool {
	if len(n.Fields) < 2 || n.Values != nil || n.Seen.Empty(Object) > 0 {
		return false
	}
	members := 0
	for _, field := range n.Fields {
		members += field.Seen.Present()
		if field.Types != Object {
			return false
		}
	}
	return members == n.Seen.Of(Object)
}

// varyingKey is a key that only some of its parents have.
type varyingKey struct{ parent, field *Node }

// varyingKeys lists the topmost such keys at and a little below the object.
func (n *Node) varyingKeys(below int) []varyingKey {
	const deepest = 2
	var keys []varyingKey
	objects := n.Seen.Of(Object)
	for _, field := range n.Fields {
		if field.Seen.Present() < objects {
			keys = append(keys, varyingKey{n, field})
		} else if below < deepest && len(field.Fields) > 0 {
			keys = append(keys, field.varyingKeys(below+1)...)
		}
	}
	return keys
}

// determinedBy returns the words under key that always have the varying key, or nil if one has it only sometimes.
func (v varyingKey) determinedBy(depth int, key string) (words []string) {
	objects := v.parent.countByWord(depth, key, func(s Observation) bool { return s.Type == Object })
	for word, present := range v.field.countByWord(depth, key, func(s Observation) bool { return !s.repeat }) {
		if word != "" && present < objects[word] {
			return nil
		}
		words = append(words, word)
	}
	return words
}

// diverge reports whether two variants each have a key that the other lacks.
// Where one only has more, the word more likely came in with a later release.
func diverge(owners [][]string) bool {
	exceeds := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(word string) bool { return !slices.Contains(b, word) })
	}
	for _, a := range owners {
		if slices.ContainsFunc(owners, func(b []string) bool { return exceeds(a, b) && exceeds(b, a) }) {
			return true
		}
	}
	return false
}

func (n *Node) countByWord(depth int, key string, keep func(Observation) bool) map[string]int {
	counts := map[string]int{}
	for _, s := range n.Observations() {
		if keep(s) {
			counts[s.At.Word(depth, key)] += s.Count
		}
	}
	return counts
}

// UnionScope is the nearest union around a node.
type UnionScope struct {
	// Key is empty outside any union.
	Key   string
	Depth int
	// Variants are those in which the node's parent is an object or an array.
	Variants []string
}

// Below returns the scope of the children of n, which lies in scope u with depth objects around it.
func (u UnionScope) Below(n *Node, depth int) UnionScope {
	if key := n.Support().Union; key != "" && key != LoneKey && n.Fields[key] != nil {
		return UnionScope{key, depth + 1, n.Fields[key].Enum}
	}
	if u.Key != "" {
		shapes := n.Support().Variants
		u.Variants = slices.DeleteFunc(slices.Sorted(maps.Keys(shapes)), func(variant string) bool {
			return shapes[variant].Types.Kinds() == 0 || n.Types.Has(Object) && !shapes[variant].Types.Has(Object)
		})
	}
	return u
}

// Holds reports whether a observation lies in the given variant.
func (u UnionScope) Holds(s Observation, variant string) bool {
	return s.At.Word(u.Depth, u.Key) == variant
}

// Uniform returns the variants of a node that looks the same in all of them.
func (u UnionScope) Uniform(n *Node) map[string]VariantShape {
	if u.Key == "" {
		return nil
	}
	shapes := map[string]VariantShape{}
	for _, variant := range u.Variants {
		shapes[variant] = VariantShape{n.Types, n.Optional}
	}
	return shapes
}

// DepthBelow returns how many objects are around what lies one step below a node with depth around it.
func DepthBelow(depth int, step Step) int {
	if step.Kind == FieldStep || step.Kind == ValueStep {
		return depth + 1
	}
	return depth
}

// SplitVariants gives each node below a union its shape in each variant: from
// its observations, or for a stored node that does not say, the same in all.
func (n *Node) SplitVariants() {
	if n != nil {
		n.splitChildren(UnionScope{}, 0)
	}
}

func (n *Node) splitChildren(scope UnionScope, depth int) {
	scope = scope.Below(n, depth)
	var objects map[string]int
	if scope.Key != "" && len(n.Fields) > 0 {
		objects = n.countByWord(scope.Depth, scope.Key, func(s Observation) bool { return s.Type == Object })
	}
	for step, child := range n.unsortedChildren {
		switch support := child.Support(); {
		case scope.Key == "" && support.Variants == nil:
		case scope.Key != "" && child.Seen != nil:
			support.Variants = child.shapesIn(scope, step, objects)
			child.SetSupport(support)
		case scope.Key == "" || support.Variants == nil:
			support.Variants = scope.Uniform(child)
			child.SetSupport(support)
		}
		child.splitChildren(scope, DepthBelow(depth, step))
	}
}

func (n *Node) shapesIn(scope UnionScope, step Step, objects map[string]int) map[string]VariantShape {
	present := n.countByWord(scope.Depth, scope.Key, func(s Observation) bool { return !s.repeat })
	shapes := map[string]VariantShape{}
	for _, s := range n.Seen.Observations {
		if word := s.At.Word(scope.Depth, scope.Key); slices.Contains(scope.Variants, word) {
			shapes[word] = VariantShape{(shapes[word].Types | s.Type).Normal(), step.Kind == FieldStep && present[word] < objects[word]}
		}
	}
	return shapes
}

// alignUnions makes two objects unions over one key, if either is one. The
// older side's key stands. depth counts the objects around the two.
func alignUnions(before, after *Node, depth int) {
	was := before.Support().Union
	is := after.Support().Union
	switch {
	case was == is || was == LoneKey || is == LoneKey:
	case was != "" && after.Seen != nil:
		after.adoptUnion(was)
	case was == "" && before.Fields[is] != nil:
		if discriminator := before.Fields[is]; discriminator.Seen == nil && discriminator.Enum == nil {
			// The snapshot does not hold its words, but its shape shows which they were.
			discriminator.Enum = after.variantsLike(before, depth+1)
		}
		before.adoptUnion(is)
	}
}

func (n *Node) adoptUnion(key string) {
	n.editSupport(func(s *Support) { s.Union = "" })
	if field := n.Fields[key]; field != nil && field.AllWords() != nil {
		field.Enum = field.AllWords()
		n.editSupport(func(s *Support) { s.Union = key })
	}
	n.forgetVariants()
}

// forgetVariants clears those that belong to n's union, or to one around it.
func (n *Node) forgetVariants() {
	for _, child := range n.unsortedChildren {
		child.editSupport(func(s *Support) { s.Variants = nil })
		if key := child.Support().Union; key == "" || key == LoneKey {
			child.forgetVariants()
		}
	}
}

// variantsLike lists the variants of the union n, at depth, that have all keys that other requires.
func (n *Node) variantsLike(other *Node, depth int) []string {
	key := n.Support().Union
	like := slices.Clone(n.Fields[key].Enum)
	var narrow func(n, other *Node)
	narrow = func(n, other *Node) {
		objects := n.countByWord(depth, key, func(s Observation) bool { return s.Type == Object })
		for name, required := range other.Fields {
			if required.Optional {
				continue
			}
			present := n.Fields[name].countByWord(depth, key, func(Observation) bool { return true })
			like = slices.DeleteFunc(like, func(word string) bool { return present[word] == 0 && objects[word] > 0 })
			if n.Fields[name] != nil {
				narrow(n.Fields[name], required)
			}
		}
	}
	narrow(n, other)
	if len(like) == 0 {
		return nil
	}
	return like
}
