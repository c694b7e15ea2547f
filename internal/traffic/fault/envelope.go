package fault

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

var (
	errorWords   = naming.NewWordList(`error errors err errcode errmsg errno fault exception`)
	messageWords = naming.NewWordList(`message msg detail`)
	// envelopeWords make up the other keys that surround an error.
	envelopeWords = naming.NewWordList(`code status ok success result type title reason description messages details
		request trace correlation id timestamp time path instance documentation docs help more info url uri
		retry after http jsonrpc extensions meta`)
	failedStatus = regexp.MustCompile(`^(?i:false|error|fail(?:ed|ure)?|[45]\d\d)$`)
	statusWords  = naming.NewWordList(`ok success status code result`)
)

// Parse returns the top of a body that is short enough to be an error, or nil.
func Parse(e traffic.Exchange) *edit.Body {
	if len(e.Body) >= LongestError {
		return nil
	}
	return edit.Parse(bytes.TrimPrefix(e.Body, []byte("\uFEFF")))
}

// OfBody returns the fault that a success reports if its body is an error and nothing else. Unlike Of it
// needs no known wording, so the caller should first see whether the endpoint always answers like that.
func OfBody(e traffic.Exchange) Kind {
	body := Parse(e)
	if body == nil || !isError(body, path.Base(route.PathOf(e.URL))) {
		return None
	}
	return cmp.Or(ofWording(strings.Join(body.Root.Texts(schema.String), " ")), OnlyError)
}

// schemaKeyword shows that a member called "error" is the description of one.
var schemaKeyword = regexp.MustCompile(`"(?:properties|\$ref|allOf|oneOf|anyOf|content|schema)"\s*:|` +
	`"type"\s*:\s*"(?:object|string|array)"`)

// OfDocument is OfBody for what may be a part of a model, or the answer to a GraphQL query.
func OfDocument(e traffic.Exchange) Kind {
	body := Parse(e)
	if body == nil || schemaKeyword.Match(e.Body) {
		return None
	}
	if kind := OfBody(e); kind != None {
		return kind
	}
	hasData := slices.ContainsFunc(body.Root.Children, func(member *edit.Value) bool { return member.Key == "data" })
	hasErrors := slices.ContainsFunc(body.Root.Children, func(member *edit.Value) bool {
		return member.Key == "errors" && member.Type == schema.Array && !isHollow(member)
	})
	if hasData && hasErrors {
		return GraphQLErrors
	}
	return None
}

// isError takes the last segment of the URL, since an endpoint may list errors.
func isError(body *edit.Body, segment string) bool {
	if body.XML {
		return slices.ContainsFunc(body.Root.Children, func(top *edit.Value) bool {
			return errorWords.In(top.Key) && !strings.EqualFold(top.Key, segment)
		})
	}
	if !isEnvelope(body.Root) {
		return false
	}
	return slices.ContainsFunc(body.Root.Children, func(member *edit.Value) bool {
		switch {
		case statusWords.Ends(member.Key) && !errorWords.In(member.Key):
			return failedStatus.MatchString(member.Text)
		case strings.EqualFold(member.Text, "ok"):
			return false
		case messageWords.Ends(member.Key) && !errorWords.In(member.Key):
			return ofWording(member.Text) != None
		}
		listsErrors := member.Type == schema.Array && strings.EqualFold(member.Key, segment)
		return errorWords.In(member.Key) && !isHollow(member) && !listsErrors
	})
}

// isEnvelope reports whether an object holds nothing but what may surround an error.
func isEnvelope(object *edit.Value) bool {
	isForeign := func(word string) bool { return !errorWords[word] && !messageWords[word] && !envelopeWords[word] }
	// In JSON-RPC, the id is the request's.
	isRPC := slices.ContainsFunc(object.Children, func(member *edit.Value) bool { return member.Key == "jsonrpc" })
	return object.Type == schema.Object && !slices.ContainsFunc(object.Children, func(member *edit.Value) bool {
		isPayload := member.Key == "id" && !isRPC || member.Key == "result" && len(member.Children) > 0
		return !isHollow(member) && (isPayload || slices.ContainsFunc(naming.Words(member.Key), isForeign))
	})
}

// isHollow reports whether a value is only nulls, zeros and empty things.
func isHollow(v *edit.Value) bool {
	if v.Type == schema.Object || v.Type == schema.Array {
		return !slices.ContainsFunc(v.Children, func(child *edit.Value) bool { return !isHollow(child) })
	}
	return v.Type == schema.Null || slices.Contains([]string{"", "0", "false"}, v.Text)
}

// IsLoneMessage reports whether a body holds nothing but a message, which may or may not be an error.
func IsLoneMessage(e traffic.Exchange) bool {
	body := Parse(e)
	return body != nil && isEnvelope(body.Root) && slices.ContainsFunc(body.Root.Children, func(member *edit.Value) bool {
		return messageWords.Ends(member.Key) && member.Type == schema.String
	})
}

// OfStranger returns the fault that any member of a short answer mentions. It is for one
// that has nothing in common with what its endpoint is known to give.
func OfStranger(e traffic.Exchange) Kind {
	body := Parse(e)
	if body == nil || len(e.Body) > longestNotice {
		return None
	}
	// Only the top counts, since a known object may have been moved below a new key.
	for _, member := range body.Root.Children {
		said := member.Text
		if said == "true" {
			said = member.Key
		}
		if worded := ofWording(said); worded != None {
			return worded
		}
	}
	isError := func(member *edit.Value) bool { return errorWords.Ends(member.Key) && !isHollow(member) }
	if slices.ContainsFunc(body.Root.Children, isError) {
		return OnlyError
	}
	return None
}

// longestNotice is the longest text or JSON that is taken for a notice because of a word in it.
const longestNotice = 1 << 10

var pageTopic = regexp.MustCompile(`(?i)type=["']?password|maintenance|\b(?:log ?in|sign[ -]?in|back soon)\b`)

// IsNotice reports whether a page, or a short text, says that the API is down or wants a sign-in.
func IsNotice(e traffic.Exchange) bool {
	kind := e.BodyKind()
	if kind != schema.HTMLBody && (kind != schema.TextBody || len(e.Body) > longestNotice) {
		return false
	}
	return pageTopic.Match(e.Body) || ofWording(string(e.Body)) != None
}
