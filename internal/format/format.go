// Package format tells a document's format by its content, and reads it into
// the model. Each format is one package below this one, and one row in formats.
package format

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/drift/drift/internal/format/crd"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/har"
	"github.com/drift/drift/internal/format/openapi"
	"github.com/drift/drift/internal/format/pulumi"
	"github.com/drift/drift/internal/format/samples"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/format/stored"
	"github.com/drift/drift/internal/format/terraform"
	"github.com/drift/drift/internal/format/tflog"
	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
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
	crd.Format,
	pulumi.Format,
	samples.XMLFormat,
}

// A format's telltale key is nearly always near the start, but a tool that
// sorts keys can put it after megabytes of definitions.
var windows = []stream.Size{32 * stream.KiB, 512 * stream.KiB, 16 * stream.MiB}

var notXML = regexp.MustCompile(`(?i)\.(?:json|jsonl|ndjson|har|ya?ml|tfstate)(?:\.gz)?$`)

// UnknownError says that a document is of no format that drift reads.
type UnknownError struct {
	// Binary tells a file that is not even text.
	Binary bool
}

func (e UnknownError) Error() string {
	cause := "this text is in no format that drift reads"
	if e.Binary {
		cause = "this is binary data, or UTF-16 without a byte-order mark"
	}
	return cause + "; `drift diff --help` lists the formats"
}

// Read reads a document of any format. label names its contract, if it is
// plain JSON. The sets are not yet settled.
func Read(source io.Reader, label schema.ID, options document.Options) ([]*schema.Set, error) {
	text, err := stream.Text(source)
	if err != nil {
		return nil, err
	}
	var head bytes.Buffer
	format, err := identify(text, &head)
	if err != nil {
		return nil, err
	}
	if format.Name == samples.XMLFormat.Name && notXML.MatchString(options.File) {
		return nil, UnknownError{} // most likely an error page that was saved in place of the answer
	}
	return format.Read(&document.Document{Reader: io.MultiReader(&head, text), Label: label, Options: options})
}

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
		if bytes.IndexByte(head.Bytes()[:min(head.Len(), int(stream.KiB))], 0) >= 0 {
			return document.Format{}, UnknownError{Binary: true}
		}
		outline = document.NewOutline(head.Bytes())
		for _, format := range formats {
			if format.Matches(outline) {
				return format, nil
			}
		}
		if err != nil || !outline.Open {
			break
		}
	}
	switch {
	case len(bytes.TrimSpace(outline.Head)) == 0:
		return document.Format{}, errors.New("it is empty, so there is nothing to inspect")
	case samples.Format.Matches(outline):
		return samples.Format, nil
	}
	return document.Format{}, UnknownError{}
}
