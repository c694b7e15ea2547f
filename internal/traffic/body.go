package traffic

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/support/stream"
)

// MaxBody is the largest response body, after decompression.
const MaxBody = 256 * stream.MiB

// sniffLength is how much of a body tells its kind.
const sniffLength = 512

const byteOrderMark = "\xef\xbb\xbf"

// Body is one response body, read.
type Body struct {
	// Contract has no ID, and only that one sample.
	*schema.Contract
	// Names are the ids and names near the top of the body.
	Names []infer.Name
}

// ReadBody streams one response body through inferrer, as the given sample.
// A body that is cut short or cannot be decoded is a fact about the contract;
// an error means that the body could not be read, or is past a limit.
func ReadBody(source io.Reader, contentType string, inferrer *infer.Inferrer, sample infer.Sample) (Body, error) {
	limited := stream.Limit(source, MaxBody, "the response body")
	buffered := bufio.NewReader(limited)
	head, err := buffered.Peek(sniffLength)
	if err != nil && !errors.Is(err, io.EOF) && !isCut(err) {
		return Body{}, err
	}
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		head = head[len(byteOrderMark):]
		_, _ = buffered.Discard(len(byteOrderMark)) // already buffered
	}

	body := Body{Contract: &schema.Contract{}}
	kind := opaqueKind(head, contentType)
	if kind == schema.EmptyBody && isCut(err) {
		kind = schema.CutBody
	}
	defer inferrer.Release()
	root := inferrer.NewRoot()
	switch {
	case kind == schema.XMLBody:
		sample.Tokens = codec.NewXML(buffered)
		body.Names, err = inferrer.Add(root, sample)
	case looksLikeJSON(head, contentType):
		body.Names, err = inferJSON(buffered, contentType, inferrer, root, sample)
	default:
		err = errUndecodable
	}
	switch {
	case err == nil && kind == schema.XMLBody:
		body.Markup = root
		kind = schema.DecodedBody
	case err == nil:
		body.Root = root
		kind = schema.DecodedBody
	case isCut(err):
		kind = schema.CutBody
	case !isMalformed(err):
		return Body{}, stream.Cause(err)
	}
	body.Count(sample.At, sample.Interaction, kind)
	body.SawSize(limited.Count())
	return body, nil
}

var errUndecodable = errors.New("the body is not one JSON value")

func isMalformed(err error) bool {
	return errors.Is(err, stream.ErrNotJSON) || errors.Is(err, errUndecodable) || errors.Is(err, codec.ErrNotXML)
}

// inferJSON takes more than one value only if the media type announces JSON Lines.
func inferJSON(
	source io.Reader, contentType string, inferrer *infer.Inferrer, root *schema.Node, sample infer.Sample,
) ([]infer.Name, error) {
	decoder := codec.NewJSON(source)
	sample.Tokens = decoder
	manyValues := strings.Contains(contentType, "ndjson") || strings.Contains(contentType, "jsonl")
	for {
		names, err := inferrer.Add(root, sample)
		if err != nil {
			return nil, err
		}
		more, err := decoder.More()
		if !more {
			return names, err
		}
		if !manyValues {
			return nil, errUndecodable
		}
	}
}

// opaqueKind says what a body that starts with head is, should it turn out not to be decodable.
func opaqueKind(head []byte, contentType string) schema.Bodies {
	head = bytes.TrimSpace(head)
	switch {
	case len(head) == 0:
		return schema.EmptyBody
	case head[0] != '<':
		return schema.TextBody
	case codec.IsXML(head, contentType):
		return schema.XMLBody
	}
	return schema.HTMLBody
}

func isCut(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

// looksLikeJSON goes by content, as an SDK's decoder does; only a bare scalar,
// which plain text can resemble, needs the media type to vouch for it.
func looksLikeJSON(head []byte, contentType string) bool {
	head = bytes.TrimLeft(head, " \t\r\n")
	if len(head) == 0 {
		return false
	}
	return head[0] == '{' || head[0] == '[' || strings.Contains(strings.ToLower(contentType), "json")
}

// PlainBody undoes the compression of a body that was recorded as sent.
func PlainBody(body []byte) ([]byte, error) {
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
