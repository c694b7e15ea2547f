package schema

import "strings"

// role is what a key's name suggests that its value says of the object.
type role uint8

// The roles. Those from otherID on identify the object, the surest last.
const (
	noRole role = iota
	// labelRole may name a variant or a stage.
	labelRole
	// kindRole is a label whose key announces a variant.
	kindRole
	// handleRole is a name by which a URL may address the object.
	handleRole
	otherID
	ownName
	ownID
)

var (
	kindWords   = NewVocabulary(`type typename kind`)
	stageWords  = NewVocabulary(`status state phase stage lifecycle`)
	handleWords = NewVocabulary(`name slug login username key handle label path code`)
)

// roleOf runs for every new path, so it goes by the key's last word alone.
func roleOf(key string) role {
	start := len(key)
	for start > 0 && isLetter(key[start-1]) && (start == len(key) || key[start] > 'Z' || key[start-1] <= 'Z') {
		start--
	}
	last := strings.ToLower(key[start:])
	alone := start <= 1
	switch {
	case identifierWords[last] && alone:
		return ownID
	case last == "name" && alone:
		return ownName
	case identifierWords[last] && !strings.Contains(key, "equest"):
		return otherID
	case handleWords[last]:
		return handleRole
	case kindWords[last]:
		return kindRole
	case personalWords[last] || freeTextWords[last]:
		return noRole
	}
	return labelRole
}

// NamesKind reports whether a key is named like one that holds an object's variant.
func NamesKind(key string) bool { return roleOf(key) == kindRole }

// NamesStage reports whether a key is named like one that holds an object's stage of life.
func NamesStage(key string) bool { return stageWords.Ends(key) }

// Identified reports whether the object has an id of its own, or a name and more.
func (n *Node) Identified() bool {
	for key := range n.Fields {
		if role := roleOf(key); role == ownID || role == ownName && len(n.Fields) > 1 {
			return true
		}
	}
	return false
}

// Name is a value by which a later request may address what a response described.
type Name struct {
	Digest Digest
	// Near is set unless it belongs to something listed, and Own if it is the very thing's id or name.
	Near, Own bool
}

// NamesIdentity reports whether a key is named like one that holds a name or the thing's own id.
func NamesIdentity(key string) bool {
	role := roleOf(key)
	return role == handleRole || role >= ownName
}
