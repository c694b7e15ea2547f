package infer

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// Name is an id or name in a response, by which a later request may address what the response described.
type Name struct {
	Digest schema.Digest
	// Near is set if it is close to the top, and in no list.
	Near bool
	// Own is set if it belongs to the very thing that the response describes.
	Own bool
}

const (
	// maxNames bounds the names that are noted of one sample.
	maxNames = 1000
	// deepestName reaches the items of a list in an envelope, as in $.data.servers[*].id.
	deepestName = 4
	// deepestNearName reaches one thing in two envelopes, as in $.data.server.id.
	deepestNearName = 3
)

// noteName notes a value that, by its key, identifies its object.
func (in *Inferrer) noteName(at *cursor, text []byte) {
	if at.role >= naming.Handle {
		in.addName(at.role, text)
	}
}

// addName is apart from noteName so that the compiler inlines the test, which most values fail.
func (in *Inferrer) addName(role naming.Role, text []byte) {
	digest := schema.DigestOfBytes(text)
	if role >= naming.OtherID {
		in.tape.identify(digest, role)
	}
	if in.depth > deepestName || len(in.names) >= maxNames {
		return
	}
	isNear := in.lists == 0 && in.depth <= deepestNearName
	// A key such as server_id is the thing's own only at the very top.
	isOwn := role >= naming.OwnName || role == naming.OtherID && in.depth == 1
	in.names = append(in.names, Name{Digest: digest, Near: isNear, Own: isNear && isOwn})
}
