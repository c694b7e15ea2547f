package fault

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// This file finds the errors that come with a status of 2xx, by the keys of their bodies.

var (
	// errorWords are in the key of an error, and messageWords end the key of its text.
	errorWords   = naming.NewWordList(`error errors err errcode errmsg errno fault exception`)
	messageWords = naming.NewWordList(`message msg detail`)
	// envelopeWords make up the other keys that surround an error. Any further key is taken for a real answer.
	envelopeWords = naming.NewWordList(`code status ok success result type title reason description messages details
		request trace correlation id timestamp time path instance documentation docs help more info url uri
		retry after http jsonrpc extensions meta`)
	// statusWords end the keys that say whether the call worked, and failedStatus matches how they say no.
	statusWords  = naming.NewWordList(`ok success status code result`)
	failedStatus = lazy.Regexp(`^(?i:false|error|fail(?:ed|ure)?|[45]\d\d)$`)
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
	said := strings.Join(body.Root.Texts(schema.String), " ")
	return cmp.Or(ofWording(said), OnlyError)
}

// schemaKeyword shows that a member called "error" is the description of one.
var schemaKeyword = lazy.Regexp(`"(?:properties|\$ref|allOf|oneOf|anyOf|content|schema)"\s*:|` +
	`"type"\s*:\s*"(?:object|string|array)"`)

// OfDocument is OfBody for what may be a part of a model, or the answer to a GraphQL query.
func OfDocument(e traffic.Exchange) Kind {
	body := Parse(e)
	if body == nil || schemaKeyword().Match(e.Body) {
		return None
	}
	if kind := OfBody(e); kind != None {
		return kind
	}
	hasErrors := slices.ContainsFunc(body.Root.Children, func(member *edit.Value) bool {
		return member.Key == "errors" && member.Type == schema.Array && !isBlank(member)
	})
	if hasKey(body.Root, "data") && hasErrors {
		return GraphQLErrors
	}
	return None
}

func hasKey(object *edit.Value, key string) bool {
	return slices.ContainsFunc(object.Children, func(member *edit.Value) bool { return member.Key == key })
}

// isError reports whether a body is an error and nothing else. It takes the last segment of the URL,
// since the answer to GET /errors is no error.
func isError(body *edit.Body, segment string) bool {
	if body.XML {
		return slices.ContainsFunc(body.Root.Children, func(top *edit.Value) bool {
			return errorWords.In(top.Key) && !strings.EqualFold(top.Key, segment)
		})
	}
	tellsOfError := func(member *edit.Value) bool { return reportsError(member, segment) }
	return isEnvelope(body.Root) && slices.ContainsFunc(body.Root.Children, tellsOfError)
}

// reportsError judges one member of an envelope.
func reportsError(member *edit.Value, segment string) bool {
	isNamedError := errorWords.In(member.Key)
	switch {
	case !isNamedError && statusWords.Ends(member.Key):
		return failedStatus().MatchString(member.Text)
	case strings.EqualFold(member.Text, "ok"):
		return false
	case !isNamedError && messageWords.Ends(member.Key):
		return ofWording(member.Text) != None
	}
	listsErrors := member.Type == schema.Array && strings.EqualFold(member.Key, segment)
	return isNamedError && !isBlank(member) && !listsErrors
}

// isEnvelope reports whether an object holds nothing but what may surround an error.
func isEnvelope(object *edit.Value) bool {
	if object.Type != schema.Object {
		return false
	}
	isForeign := func(word string) bool { return !errorWords[word] && !messageWords[word] && !envelopeWords[word] }
	isRPC := hasKey(object, "jsonrpc") // where the id is the request's
	for _, member := range object.Children {
		isOwnID := member.Key == "id" && !isRPC
		isResult := member.Key == "result" && len(member.Children) > 0
		isPayload := isOwnID || isResult || slices.ContainsFunc(naming.Words(member.Key), isForeign)
		if isPayload && !isBlank(member) {
			return false
		}
	}
	return true
}

// isBlank reports whether a value is only nulls, zeros and empty things.
func isBlank(v *edit.Value) bool {
	if v.Type == schema.Object || v.Type == schema.Array {
		return !slices.ContainsFunc(v.Children, func(child *edit.Value) bool { return !isBlank(child) })
	}
	return v.Type == schema.Null || slices.Contains([]string{"", "0", "false"}, v.Text)
}

// IsLoneMessage reports whether a body holds nothing but a message, which may or may not be an error.
func IsLoneMessage(e traffic.Exchange) bool {
	body := Parse(e)
	if body == nil || !isEnvelope(body.Root) {
		return false
	}
	return slices.ContainsFunc(body.Root.Children, func(member *edit.Value) bool {
		return messageWords.Ends(member.Key) && member.Type == schema.String
	})
}
