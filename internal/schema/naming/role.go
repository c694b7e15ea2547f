package naming

import (
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/ascii"
)

var (
	// identifierWords end the keys of ids.
	identifierWords = NewWordList(`id ids uuid guid arn urn`)
	// handleWords end the keys of the names by which a URL may address an object.
	handleWords = NewWordList(`name slug login username key handle label path code`)
	// kindWords end the keys that say which variant an object is.
	kindWords = NewWordList(`type typename kind`)
	// stageWords end the keys that say where in its life an object is.
	stageWords = NewWordList(`status state phase stage lifecycle`)
	// personalWords mark the keys whose values repeat because they are the account's, and not because they are an enum.
	personalWords = NewWordList(`name names user username login owner author by initials id ids code slug
		city country host region zone location value values alias label labels tag tags ref branch`)
	// freeTextWords end the keys whose values people type, or that are opaque.
	freeTextWords = NewWordList(`name names title description desc comment comments message note notes summary
		label labels tag tags text body content reason error detail details version revision bio alias cursor etag`)
)

// Role is what a key's name suggests that its value says of the object.
type Role uint8

// The roles. From Handle on, each identifies the object more surely than the one before.
const (
	// NoRole is free text, or something personal.
	NoRole Role = iota
	// Label is any other key. Its value may name a variant or a stage.
	Label
	// Kind is a label whose key announces a variant, such as "type".
	Kind
	// Handle is a name by which a URL may address the object, such as "slug".
	Handle
	// OtherID is an id that may be the object's or another's, such as "server_id".
	OtherID
	// OwnName is the key "name".
	OwnName
	// OwnID is a key such as "id" or "_id".
	OwnID
)

// RoleOf goes by the key's last word alone.
func RoleOf(key string) Role {
	start := lastWordStart(key)
	last := strings.ToLower(key[start:])
	isAlone := start <= 1                          // one character may come before it, as in @id
	isOfRequest := strings.Contains(key, "equest") // request_id and RequestId identify the call
	switch {
	case identifierWords[last] && isAlone:
		return OwnID
	case last == "name" && isAlone:
		return OwnName
	case identifierWords[last] && !isOfRequest:
		return OtherID
	case handleWords[last]:
		return Handle
	case kindWords[last]:
		return Kind
	case personalWords[last] || freeTextWords[last]:
		return NoRole
	}
	return Label
}

// lastWordStart saves splitting the whole key, since RoleOf runs for every new path.
func lastWordStart(key string) int {
	start := len(key)
	for start > 0 && ascii.IsLetter(key[start-1]) {
		atCamelHump := start < len(key) && ascii.IsUpper(key[start]) && isSmall(key[start-1])
		if atCamelHump {
			break
		}
		start--
	}
	return start
}

// IsKind reports whether a key is named like one that holds an object's variant.
func IsKind(key string) bool { return RoleOf(key) == Kind }

// IsStage reports whether a key is named like one that holds an object's stage of life.
func IsStage(key string) bool { return stageWords.Ends(key) }

// IsPersonal reports whether a key is named like one whose value belongs to the account, such as "created_by".
func IsPersonal(key string) bool { return personalWords.In(key) }

// IsIdentity reports whether a key is named like one that holds a name or the thing's own id.
func IsIdentity(key string) bool {
	role := RoleOf(key)
	return role == Handle || role == OwnName || role == OwnID
}

// IsFreeText reports whether the value at path is, by its key, text that people choose.
// Any format that it shows is then chance.
func IsFreeText(path schema.Path) bool { return freeTextWords.Ends(path.Key()) }

// IsIdentifier reports whether the value at path is, by its key, an id.
func IsIdentifier(path schema.Path) bool { return identifierWords.Ends(path.Key()) }
