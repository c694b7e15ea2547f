package codec

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

var (
	// prolog matches the declarations and comments before a document's type or its top element.
	prolog = lazy.Regexp(`(?s)^(?:\s|<\?.*?\?>|<!--.*?-->)*`)
	// pageStart matches how a page goes on after that.
	pageStart = lazy.Regexp(`^<(?:!doctype\s+)?html(?:[\s>]|$)`)
)

// IsXML reports whether a body that starts with head is XML, and not HTML. The
// media type only decides what the content leaves open, since servers get it wrong.
func IsXML(head []byte, contentType string) bool {
	head = bytes.ToLower(bytes.TrimSpace(head))
	top := head[len(prolog().Find(head)):]
	if pageStart().Match(top) || !bytes.HasPrefix(head, []byte("<")) {
		return false
	}
	saysXML := bytes.HasPrefix(head, []byte("<?xml")) || bytes.Contains(head, []byte("xmlns"))
	if saysXML || strings.Contains(contentType, "xml") {
		return true
	}
	return !strings.Contains(contentType, "html") && !strings.HasPrefix(http.DetectContentType(top), "text/html")
}

// laterVersion captures the last digit of the version in a declaration of XML 1.1.
var laterVersion = lazy.Regexp(`^\W*<\?xml\s+version\s*=\s*["']1\.([1-9])["']`)

// AsVersion10 makes a document declare XML 1.0, the only version that the library takes. No offset changes.
// Version 1.1 differs only in the control characters that it allows.
func AsVersion10(source io.Reader) io.Reader {
	const longestStart = 48
	buffered := bufio.NewReader(source)
	head, _ := buffered.Peek(longestStart) // a source that fails does so again when it is read
	match := laterVersion().FindSubmatchIndex(head)
	if match == nil {
		return buffered
	}
	start := string(head[:match[2]]) + "0"
	_, _ = buffered.Discard(len(start)) // already buffered
	return io.MultiReader(strings.NewReader(start), buffered)
}

// XML yields one document as an object whose only key is the root element's name.
// An element with children or attributes is an object, and any other is its text.
// Namespaces are left out, as SDKs ignore them.
type XML struct {
	decoder *xml.Decoder
	queue   []xmlToken
	// pending is an element that has not yet shown whether it has children.
	pending *xml.StartElement
	text    []byte
	depth   int
}

type xmlToken struct {
	token Token
	text  string
}

// NewXML returns the tokens of the document in source.
func NewXML(source io.Reader) *XML {
	return &XML{decoder: NewXMLDecoder(source), queue: []xmlToken{{token: OpenObject}}}
}

// NewXMLDecoder returns a decoder that knows the encodings which a document can declare.
func NewXMLDecoder(source io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(AsVersion10(source))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil // its declaration could be read, so it has been converted
		}
		return charset.NewReaderLabel(label, input)
	}
	return decoder
}

// ErrNotXML is a document that is not well formed.
var ErrNotXML = errors.New("this is not valid XML")

// Next implements Tokens.
func (x *XML) Next() (Token, []byte, error) {
	for len(x.queue) == 0 {
		token, err := x.decoder.Token()
		if err != nil {
			return 0, nil, explainXML(err)
		}
		x.take(token)
	}
	next := x.queue[0]
	x.queue = x.queue[1:]
	return next.token, []byte(next.text), nil
}

// explainXML drops the library's wording, which quotes the content. An error of the source is passed on.
// The library has no types for a cut document or an unknown encoding, so those are told by their text.
func explainXML(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) || isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return io.ErrUnexpectedEOF
	case isSyntax || strings.HasPrefix(err.Error(), "xml: "):
		return ErrNotXML
	}
	return err
}

// Line returns the line that has been reached.
func (x *XML) Line() int {
	line, _ := x.decoder.InputPos()
	return line
}

// take queues the tokens that one of the decoder's gives, if any.
func (x *XML) take(token xml.Token) {
	switch t := token.(type) {
	case xml.StartElement:
		if x.pending != nil {
			x.emit(TextToken, x.pending.Name.Local)
			x.openObject(attributesOf(x.pending))
		}
		x.pending = &t
		x.text = x.text[:0]
		x.depth++
	case xml.CharData:
		if x.pending != nil {
			x.text = append(x.text, t...)
		}
	case xml.EndElement:
		if x.pending != nil {
			x.leaf(x.pending, string(bytes.TrimSpace(x.text)))
		} else {
			x.emit(Close, "")
		}
		x.pending = nil
		x.depth--
		if x.depth == 0 {
			x.emit(Close, "")
		}
	}
}

func (x *XML) leaf(element *xml.StartElement, text string) {
	x.emit(TextToken, element.Name.Local)
	attributes := attributesOf(element)
	if slices.ContainsFunc(attributes, isNil) {
		x.emit(NullToken, "")
		return
	}
	if len(attributes) == 0 {
		x.emit(TextToken, text)
		return
	}
	x.openObject(attributes)
	if text != "" {
		x.emit(TextToken, schema.TextKey)
		x.emit(TextToken, text)
	}
	x.emit(Close, "")
}

// isNil matches xsi:nil="true", under any prefix.
func isNil(attribute xml.Attr) bool {
	return attribute.Name.Local == "nil" && attribute.Name.Space != "" && attribute.Value == "true"
}

func (x *XML) openObject(attributes []xml.Attr) {
	x.emit(OpenObject, "")
	for _, attribute := range attributes {
		x.emit(TextToken, schema.AttributePrefix+attribute.Name.Local)
		x.emit(TextToken, attribute.Value)
	}
}

func attributesOf(element *xml.StartElement) (attributes []xml.Attr) {
	for _, attribute := range element.Attr {
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			attributes = append(attributes, attribute)
		}
	}
	return attributes
}

func (x *XML) emit(token Token, text string) {
	x.queue = append(x.queue, xmlToken{token: token, text: text})
}

// Unescape implements Tokens; the decoder has done it already.
func (*XML) Unescape(spelling []byte) []byte { return spelling }

// Inside implements Tokens.
func (*XML) Inside(spelling []byte) Tokens { return jsonInside(spelling) }

// Markup implements Tokens.
func (*XML) Markup() bool { return true }
