// Package format tells a document's format by its content, and reads it into contracts.
//
// It takes the bytes of one file, download or command output, which may be compressed or in UTF-16. It gives sets of
// contracts, which the caller joins with those of other documents and then finishes. It assumes nothing about the
// input: a document that it cannot read is an error, never an empty set.
//
// To add a format, write a package below this one that exports a document.Format, and add that to the list in this
// file.
package format

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/drift/drift/internal/format/cloudformation"
	"github.com/drift/drift/internal/format/crd"
	"github.com/drift/drift/internal/format/discovery"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/graphql"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/openapi"
	"github.com/drift/drift/internal/format/pulumi"
	"github.com/drift/drift/internal/format/samples"
	"github.com/drift/drift/internal/format/smithy"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/format/stored"
	"github.com/drift/drift/internal/format/terraform"
	"github.com/drift/drift/internal/format/tflog"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
)

// formats are tried in order. Plain JSON is what is left when none matches.
var formats = []document.Format{
	stored.Format,
	vcr.Format,
	har.Format,
	tflog.Format,
	terraform.Format,
	state.Format,
	openapi.Format,
	discovery.Format,
	smithy.Format,
	cloudformation.Format,
	graphql.Introspection,
	graphql.Format,
	crd.Format,
	pulumi.Format,
	samples.XMLFormat,
}

// Models returns the formats in which vendors publish a model of their API.
func Models() []document.Name {
	return []document.Name{
		openapi.Format.Name, discovery.Format.Name, smithy.Format.Name, cloudformation.Format.Name,
		graphql.Format.Name, graphql.Introspection.Name,
	}
}

// IsModel reports whether a format is among Models. A file in GraphQL may be a part of a model, or hold only queries.
func IsModel(name document.Name) bool { return slices.Contains(Models(), name) }

// windows are how much of a document is looked at, one after another, to tell its format. The key that tells is
// nearly always near the start, but a tool that sorts keys can put it after megabytes of definitions.
var windows = []stream.Size{32 * stream.KiB, 512 * stream.KiB, 16 * stream.MiB}

// StrayError is a failure to read what may never have been meant for drift,
// such as a README among recordings. Any other error is about a real input.
type StrayError struct{ Err error }

func (e StrayError) Error() string { return e.Err.Error() }
func (e StrayError) Unwrap() error { return e.Err }

// ErrUnknown is for text that no format matches.
var ErrUnknown = StrayError{Err: errors.New("this text is in no format that drift reads" + seeHelp)}

const seeHelp = "; `drift diff --help` lists the formats"

var (
	errBinary = StrayError{Err: errors.New("this is binary data, or UTF-16 without a byte-order mark" + seeHelp)}
	errEmpty  = StrayError{Err: errors.New("it is empty, so there is nothing to inspect")}
)

// surelyData tells JSON and XML from other text that starts with a bracket.
var surelyData = lazy.Regexp(`^\s*(?:[\[\s]*\{\s*"|<\?xml)`)

// Read reads a document of any format. label names its contract, if it is plain JSON or XML.
func Read(source io.Reader, label schema.ID, options document.Options) ([]*schema.Set, error) {
	text, err := stream.Text(source)
	if err != nil {
		return nil, err
	}
	var head bytes.Buffer
	format, err := identify(text, &head)
	if errors.Is(err, ErrUnknown) && document.NamedAsGraphQL(options.File) {
		format = graphql.Format
		err = nil // whose parser can say which line is wrong
	}
	if err != nil {
		return nil, err
	}
	if format.Name == samples.XMLFormat.Name && document.NamedAsJSONOrYAML(options.File) {
		return nil, ErrUnknown // most likely an error page that was saved in place of the answer
	}
	isPlain := format.Name == samples.Format.Name || format.Name == samples.XMLFormat.Name
	guessed := isPlain && !surelyData().Match(head.Bytes())
	sets, err := format.Sets(&document.Document{Reader: io.MultiReader(&head, text), Label: label, Options: options})
	guessedWrong := err != nil && guessed
	if guessedWrong || errors.Is(err, tflog.ErrNoTraffic) || errors.Is(err, graphql.ErrSyntax) {
		return nil, StrayError{Err: err}
	}
	return sets, err
}

// Exchanges returns the requests and responses of a cassette or an HTTP archive as they were recorded, secrets
// included.
func Exchanges(source io.Reader) ([]traffic.Exchange, error) {
	text, err := stream.Text(source)
	if err != nil {
		return nil, err
	}
	var head bytes.Buffer
	format, err := identify(text, &head)
	if err != nil {
		return nil, err
	}
	if format.Exchanges == nil {
		return nil, errNoRecording
	}
	return format.Exchanges(&document.Document{Reader: io.MultiReader(&head, text)})
}

// Replayable is Exchanges for a replay: its bodies are not compressed, and a file that is no recording has none.
func Replayable(source io.Reader) ([]*traffic.Exchange, error) {
	recorded, err := Exchanges(source)
	if errors.Is(err, errNoRecording) || errors.As(err, new(StrayError)) {
		return nil, nil
	}
	var exchanges []*traffic.Exchange
	for _, e := range recorded {
		if plain, err := traffic.PlainBody(e.Body); err == nil && e.ResponseHeader.Get("Content-Encoding") != "" {
			e.Body = plain
			e.ResponseHeader.Del("Content-Encoding")
		}
		exchanges = append(exchanges, &e)
	}
	return exchanges, err
}

var errNoRecording = errors.New("this is neither a cassette nor an HTTP archive")

// Identify names a document's format, and is empty if it has none.
func Identify(source io.Reader) document.Name {
	text, err := stream.Text(source)
	if err != nil {
		return ""
	}
	format, _ := identify(text, &bytes.Buffer{}) // nameless on failure
	return format.Name
}

// identify leaves what it consumed of text in head.
func identify(text io.Reader, head *bytes.Buffer) (document.Format, error) {
	var outline *document.Outline
	for _, window := range windows {
		head.Grow(int(window) - head.Len() + bytes.MinRead) // rather than by doubling
		_, err := io.CopyN(head, text, int64(window)-int64(head.Len()))
		if err != nil && !errors.Is(err, io.EOF) {
			return document.Format{}, document.ExplainRead(err)
		}
		if isBinary(head.Bytes()) {
			return document.Format{}, errBinary
		}
		outline = document.NewOutline(head.Bytes())
		for _, format := range formats {
			if format.Matches(outline) {
				return format, nil
			}
		}
		atEnd := err != nil
		if atEnd || !outline.Open {
			break
		}
	}
	return identifyRest(outline)
}

func isBinary(head []byte) bool {
	return bytes.IndexByte(head[:min(len(head), int(stream.KiB))], 0) >= 0
}

// identifyRest is for a document that none of formats matches. It is plain JSON, or else the error says what it is.
func identifyRest(outline *document.Outline) (document.Format, error) {
	if err := foreignError(outline); err != nil {
		return document.Format{}, err
	}
	switch {
	case len(bytes.TrimSpace(outline.Head)) == 0:
		return document.Format{}, errEmpty
	case samples.Format.Matches(outline):
		return samples.Format, nil
	}
	if advice := stream.OpeningSlip(outline.Head); advice != "" {
		return document.Format{}, StrayError{Err: errors.New("this text is in no format that drift reads: " + advice)}
	}
	return document.Format{}, ErrUnknown
}

// IsDescription reports whether a body describes an API, as /openapi/v2 does. Such an answer
// has a key for every operation and type, and so is no contract.
func IsDescription(body []byte) bool {
	// Most answers have none of these words, and need not be parsed.
	mayBe := bytes.Contains(body, []byte("swagger")) || bytes.Contains(body, []byte("openapi")) ||
		bytes.Contains(body, []byte("discovery#"))
	if !mayBe {
		return false
	}
	name := Identify(bytes.NewReader(body))
	return name == openapi.Format.Name || name == discovery.Format.Name
}
