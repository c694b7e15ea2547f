package traffic

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/codec"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// MaxBody is the largest response body, after decompression.
const MaxBody = 256 * stream.MiB

const byteOrderMark = "\xef\xbb\xbf"

// ReadBody streams one response body into a nameless contract of one sample.
// A body that is cut short or not JSON is a fact about the contract; an error
// means that the body could not be read, or is past a limit.
func ReadBody(body io.Reader, contentType string, options schema.Options) (*schema.Contract, error) {
	const sniffLength = 512
	limited := stream.Limit(body, MaxBody, "the response body")
	buffered := bufio.NewReader(limited)
	head, err := buffered.Peek(sniffLength)
	if err != nil && !errors.Is(err, io.EOF) && !isCut(err) {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		head = head[len(byteOrderMark):]
		_, _ = buffered.Discard(len(byteOrderMark)) // already buffered
	}

	sample := &schema.Contract{}
	kind := opaqueKind(head, contentType)
	if kind == schema.EmptyBody && isCut(err) {
		kind = schema.CutBody
	}
	if looksLikeJSON(head, contentType) {
		root, err := inferBody(buffered, contentType, options)
		var syntax *jsontext.SyntacticError
		switch {
		case err == nil:
			sample.Root, kind = root, schema.JSONBody
		case isCut(err):
			kind = schema.CutBody
		case !errors.As(err, &syntax) && !errors.Is(err, errTrailing):
			return nil, stream.Cause(err)
		}
	}
	sample.Count(kind, 1)
	sample.SawSize(limited.Count())
	return sample, nil
}

var errTrailing = errors.New("more follows the JSON value")

func inferBody(body io.Reader, contentType string, options schema.Options) (*schema.Node, error) {
	inferrer := schema.NewInferrer(options)
	root := inferrer.NewRoot()
	decoder := stream.NewJSON(body)
	manyValues := strings.Contains(contentType, "ndjson") || strings.Contains(contentType, "jsonl")
	for {
		if err := inferrer.Add(root, codec.JSON{Decoder: decoder.Decoder}); err != nil {
			return nil, err
		}
		more, err := decoder.More()
		if !more {
			return root, err
		}
		if !manyValues {
			return nil, errTrailing
		}
	}
}

func isCut(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

// looksLikeJSON goes by content, as an SDK's decoder does; only a bare scalar,
// which plain text can resemble, needs the media type to vouch for it.
func looksLikeJSON(head []byte, contentType string) bool {
	head = bytes.TrimLeft(head, " \t\r\n")
	return len(head) > 0 && (head[0] == '{' || head[0] == '[' || strings.Contains(strings.ToLower(contentType), "json"))
}

func opaqueKind(head []byte, contentType string) schema.Bodies {
	head = bytes.TrimSpace(head)
	switch {
	case len(head) == 0:
		return schema.EmptyBody
	case head[0] != '<':
		return schema.TextBody
	case strings.Contains(contentType, "html") || strings.HasPrefix(http.DetectContentType(head), "text/html"):
		return schema.HTMLBody
	}
	return schema.XMLBody
}

// plainBody undoes the compression of a body that was recorded as sent.
func plainBody(body []byte) ([]byte, error) {
	if !stream.IsGzip(body) {
		return body, nil
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return body, nil //nolint:nilerr // not gzip after all, so judged as it is
	}
	plain, err := io.ReadAll(stream.Limit(unzipped, MaxBody, "the response body"))
	if errors.As(err, new(schema.LimitError)) {
		return nil, err
	}
	return plain, nil
}
