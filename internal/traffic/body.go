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
	// Contract is nameless, and has that one sample.
	*schema.Contract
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
	tree := &body.Root
	switch {
	case kind == schema.XMLBody:
		sample.Tokens = codec.NewXML(buffered)
		tree = &body.Markup
		body.Names, err = inferrer.Add(root, sample)
	case looksLikeJSON(head, contentType):
		body.Names, err = inferJSON(buffered, contentType, inferrer, root, sample)
	default:
		err = errUndecodable
	}
	switch {
	case err == nil:
		*tree = root
		kind = schema.DecodedBody
	case isCut(err):
		kind = schema.CutBody
	case !errors.Is(err, stream.ErrNotJSON) && !errors.Is(err, errUndecodable) && !errors.Is(err, codec.ErrNotXML):
		return Body{}, stream.Cause(err)
	}
	body.Count(sample.At, sample.Interaction, kind)
	body.SawSize(limited.Count())
	return body, nil
}

var errUndecodable = errors.New("the body is not one JSON value")

func inferJSON(source io.Reader, contentType string, inferrer *infer.Inferrer, root *schema.Node, sample infer.Sample) ([]infer.Name, error) {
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

// BodyKind tells from its start what the answer's body is. JSON is DecodedBody, though it may turn out broken.
func (e Exchange) BodyKind() schema.Bodies {
	head := bytes.TrimPrefix(e.Body[:min(len(e.Body), sniffLength)], []byte(byteOrderMark))
	kind := opaqueKind(head, e.ResponseHeader.Get("Content-Type"))
	if kind == schema.TextBody && looksLikeJSON(head, "") {
		return schema.DecodedBody
	}
	return kind
}

func isCut(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

// looksLikeJSON goes by content, as an SDK's decoder does; only a bare scalar,
// which plain text can resemble, needs the media type to vouch for it.
func looksLikeJSON(head []byte, contentType string) bool {
	head = bytes.TrimLeft(head, " \t\r\n")
	return len(head) > 0 && (head[0] == '{' || head[0] == '[' || strings.Contains(strings.ToLower(contentType), "json"))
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
