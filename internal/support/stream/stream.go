// Package stream reads bytes within limits. It takes text as users save it (gzipped, in UTF-16 or with a byte order
// mark), and JSON or YAML for the libraries that parse them. It rewrites their errors to give a line and a likely
// cause, and never to quote the content, which may be secret.
package stream

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drift/drift/internal/schema"
)

// Size is a number of bytes.
type Size int64

// Units of Size.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// maxUnzipped is the most that a gzipped file may expand to.
const maxUnzipped = 4 * GiB

func (s Size) String() string {
	switch {
	case s >= GiB:
		return fmt.Sprintf("%d GiB", s/GiB)
	case s >= MiB:
		return fmt.Sprintf("%d MiB", s/MiB)
	}
	return fmt.Sprintf("%d KiB", s/KiB)
}

// Limited is a reader that fails, rather than ends, at its limit.
type Limited struct {
	source io.Reader
	limit  Size
	what   string
	count  int64
	err    error
}

// Limit returns a reader that fails with a schema.LimitError about what, once
// it has read more than limit.
func Limit(source io.Reader, limit Size, what string) *Limited {
	return &Limited{source: source, limit: limit, what: what}
}

// Read repeats its first error, which a buffer on top would report only once.
func (l *Limited) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, l.err = l.source.Read(p)
	l.count += int64(n)
	if l.count > int64(l.limit) {
		l.err = schema.LimitError(fmt.Sprintf("%s is larger than the limit of %s", l.what, l.limit))
	}
	return n, l.err
}

// Count returns how many bytes have been read.
func (l *Limited) Count() int64 { return l.count }

// IsGzip reports whether head starts a gzip stream.
func IsGzip(head []byte) bool { return bytes.HasPrefix(head, []byte{0x1f, 0x8b}) }

// Text returns source as UTF-8, whether it is gzipped, is UTF-16 or has a byte order mark.
func Text(source io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(source, int(64*KiB))
	source = buffered
	head, _ := buffered.Peek(2) // an error comes again when the text is read
	if IsGzip(head) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged (%w); copy the file again", err)
		}
		source = Limit(unzipped, maxUnzipped, "the decompressed file")
	}
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop)), nil
}

// ReadFile returns the text of a file of at most limit bytes.
func ReadFile(name string, limit Size) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := Text(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(Limit(text, limit, "the file"))
}
