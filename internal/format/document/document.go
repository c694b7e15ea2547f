// Package document is what the formats share. A format takes a Document, which is text with the user's settings, and
// is told from others by an Outline of the text's start. It gives sets of contracts. A Document is assumed to be
// decompressed and in UTF-8 already.
package document

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
)

// MaxSize is the largest document of a format that is read whole.
const MaxSize = 256 * stream.MiB

// Name identifies a format.
type Name string

// Format is one outside format.
type Format struct {
	Name Name
	// Matches tells the format by the content of a document.
	Matches func(*Outline) bool
	// Read yields the document's contracts, not yet finished.
	Read func(*Document) ([]*schema.Set, error)
	// Keywords are set for a model in JSON or YAML.
	Keywords *Keywords
	// Exchanges is set for a recording of traffic that can also be read as it is.
	Exchanges func(*Document) ([]traffic.Exchange, error)
}

// Sets reads a document. Those of a model also get its digests.
func (f Format) Sets(doc *Document) ([]*schema.Set, error) {
	if open := doc.Open; f.Keywords != nil && open != nil {
		doc.parts = map[string][]byte{}
		doc.Open = func(reference string) ([]byte, error) {
			data, err := open(reference)
			doc.parts[reference] = data
			return data, err
		}
	}
	sets, err := f.Read(doc)
	if err == nil && f.Keywords != nil {
		sets[0].Digests = f.Keywords.Digests(doc)
	}
	return sets, err
}

// Options are the user's settings for reading documents.
type Options struct {
	Inference infer.Options
	// Routes override how URLs are templated.
	Routes []string
	// Origin says where the document is from.
	traffic.Origin
	// Open reads the file or URL that a $ref names, relative to the document. It may be nil.
	Open Opener
}

// Document is one file, download or command output, as UTF-8 text.
type Document struct {
	io.Reader
	Options
	// Label names the contract of a document that has no names of its own.
	Label schema.ID

	// values are the JSON that has been read, and parts the documents that were opened for it, by name.
	values []jsontext.Value
	parts  map[string][]byte
}

// Name is what a note calls the document.
func (d *Document) Name() string { return cmp.Or(d.File, d.Label.Subject) }

// Bytes reads the whole document.
func (d *Document) Bytes() ([]byte, error) {
	data, err := io.ReadAll(stream.Limit(d, MaxSize, "the document"))
	return data, ExplainRead(err)
}

// ExplainRead rewrites the error of a compressed stream that ends early.
func ExplainRead(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short; save or download it again")
	}
	return err
}

// NewRecorder returns a recorder that follows the document's options.
func (d *Document) NewRecorder() *traffic.Recorder {
	return traffic.NewRecorder(d.Origin, d.Inference, d.Routes)
}

// DecodeJSON decodes the whole document into a T.
func DecodeJSON[T any](d *Document) (*T, error) {
	data, err := d.Bytes()
	if err != nil {
		return nil, err
	}
	d.values = []jsontext.Value{data}
	value := new(T)
	return value, stream.Unmarshal(data, value)
}

// JSON returns the document as JSON values: itself, or each document of its YAML.
func (d *Document) JSON() ([]jsontext.Value, error) {
	data, err := d.Bytes()
	if err != nil {
		return nil, err
	}
	values, err := stream.AsJSON(data)
	d.values = slices.Clone(values)
	return values, err
}

// Context returns a context for samples that answer no request of their own.
func (d *Document) Context() *schema.Context { return schema.ContextOf(&schema.Answer{File: d.File}) }
