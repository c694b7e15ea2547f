package schema

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Default is a value in canonical JSON, or the digest of one that is secret. It is empty for none.
type Default string

// digestPrefix starts no JSON value.
const digestPrefix = "sha256:"

// IsConcealed reports whether only a digest is kept.
func (d Default) IsConcealed() bool { return strings.HasPrefix(string(d), digestPrefix) }

// Concealed returns the default without its value.
func (d Default) Concealed() Default {
	if d == "" || d.IsConcealed() {
		return d
	}
	return Default(fmt.Sprintf("%s%.4x", digestPrefix, sha256.Sum256([]byte(d))))
}

// Is reports whether both are the same value, though either may be concealed.
func (d Default) Is(other Default) bool {
	if d.IsConcealed() || other.IsConcealed() {
		return d.Concealed() == other.Concealed()
	}
	return d == other
}
