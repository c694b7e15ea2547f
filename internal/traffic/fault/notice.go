package fault

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic"
)

// OfUnknownShape returns the fault that any member of a short answer mentions. It is for an answer
// that has nothing in common with what its endpoint is known to give.
func OfUnknownShape(e traffic.Exchange) Kind {
	body := Parse(e)
	if body == nil || len(e.Body) > longestNotice {
		return None
	}
	// Only the top counts, since a known object may have been moved below a new key.
	for _, member := range body.Root.Children {
		said := member.Text
		if said == "true" {
			said = member.Key // as in "maintenance": true
		}
		if worded := ofWording(said); worded != None {
			return worded
		}
	}
	isError := func(member *edit.Value) bool { return errorWords.Ends(member.Key) && !isBlank(member) }
	if slices.ContainsFunc(body.Root.Children, isError) {
		return OnlyError
	}
	return None
}

// longestNotice is the longest text or JSON that is taken for a notice because of a word in it.
const longestNotice = 1 << 10

// pageTopic matches a sign-in form, or a page that says the API is down.
var pageTopic = lazy.Regexp(`(?i)type=["']?password|maintenance|\b(?:log ?in|sign[ -]?in|back soon)\b`)

// IsNotice reports whether a page, or a short text, says that the API is down or wants a sign-in.
func IsNotice(e traffic.Exchange) bool {
	kind := e.BodyKind()
	isShortText := kind == schema.TextBody && len(e.Body) <= longestNotice
	if kind != schema.HTMLBody && !isShortText {
		return false
	}
	return pageTopic().Match(e.Body) || ofWording(string(e.Body)) != None
}
