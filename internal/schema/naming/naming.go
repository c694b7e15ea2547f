// Package naming judges keys and URL segments by their spelling.
package naming

import "github.com/drift/drift/internal/schema"

// WordList is a set of lower-case words.
type WordList = schema.Vocabulary

// The judgements of a name.
var (
	NewWordList  = schema.NewVocabulary
	Words        = schema.Words
	IsData       = schema.IsData
	IsFreeText   = schema.IsFreeText
	IsIdentifier = schema.IsIdentifier
	IsKind       = schema.NamesKind
	IsStage      = schema.NamesStage
	IsIdentity   = schema.NamesIdentity
)
