package secret

import "github.com/drift/drift/internal/schema"

// The judgements of whether a name or value is a secret's.
var (
	LooksSecret     = schema.LooksSecret
	NamesCredential = schema.NamesCredential
	LooksLikeToken  = schema.LooksLikeToken
)
