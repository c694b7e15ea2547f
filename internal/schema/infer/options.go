package infer

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Options steer inference. The zero value is the default.
type Options struct {
	// Maps and Objects override the decision whether an object's keys are data.
	Maps, Objects []schema.Path
	// NoEnums stops every value from being kept.
	NoEnums bool
	// NoEmbedded leaves JSON inside a string unread.
	NoEmbedded bool
	// Secrets are never kept, even if they come back as a key or a word.
	Secrets []string
	// IsUsers, if set, picks out the words that are the user's. Withheld takes their place.
	IsUsers func(word string) bool
}

// HoldsSecret reports whether text holds one of the secrets.
func (o *Options) HoldsSecret(text string) bool {
	return slices.ContainsFunc(o.Secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

func (o *Options) isUsers(word string) bool { return o.IsUsers != nil && o.IsUsers(word) }

func (o *Options) overridesKeying() bool { return len(o.Maps) > 0 || len(o.Objects) > 0 }

// keyingAt returns what the user has said about the object at path.
func (o *Options) keyingAt(path schema.Path) schema.Keying {
	matches := func(pattern schema.Path) bool { return pattern.Matches(path) }
	switch {
	case slices.ContainsFunc(o.Objects, matches):
		return schema.KeyedByName
	case slices.ContainsFunc(o.Maps, matches):
		return schema.KeyedByData
	}
	return schema.Undecided
}
