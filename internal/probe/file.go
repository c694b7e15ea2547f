package probe

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/lazy"
)

const standardInput = "standard input"

var serial = lazy.Regexp(`[-_. (]*\d+\)?$`)

// File is one file to read.
type File struct {
	Name string
	// url is set for a download, whose Name then leaves its credentials out.
	url string
	// checkout is set for a file of another repository, whose Name is its path there.
	checkout *Checkout
	// root is the folder that was searched for it, if any.
	root string
	// Relative is its path below the folder or glob that found it. It is
	// empty for a download and for standard input.
	Relative string
	// Named is set if the user asked for this very file.
	Named bool
}

// Named returns the file with this very name, or standard input for "-".
func Named(name string) File {
	if name == "-" {
		return File{Name: standardInput, Named: true}
	}
	return File{Name: name, Relative: filepath.Base(name), Named: true}
}

// IsDownload reports whether the file comes from a URL.
func (f File) IsDownload() bool { return f.url != "" }

// IsOnDisk reports whether the file can be read again at no cost.
func (f File) IsOnDisk() bool { return f.Relative != "" }

// IsDataFile reports whether a file has the extension of a format that drift reads. Such a file is an error
// if it cannot be read, even where a folder or glob found it.
func IsDataFile(name string) bool { return document.DataEnding.MatchString(name) }

// Stem is a file's name without its extension, and without the number or id
// in which samples of one thing differ.
func Stem(relative string) string {
	dir, name := path.Split(document.DataEnding.ReplaceAllString(relative, ""))
	name = serial().ReplaceAllString(name, "*")
	if naming.IsData(name) {
		name = "*"
	}
	return dir + name
}

// Tests names the test that each file is a recording of. The name is the file's own without its extension, so that
// the file can be moved or gzipped. Where two files share that, it is the path. A stream has no name.
func Tests(files []File) []string {
	bare := func(name string) string { return document.DataEnding.ReplaceAllString(name, "") }
	counts := map[string]int{}
	for _, f := range files {
		counts[bare(path.Base(f.Relative))]++
	}
	tests := make([]string, len(files))
	for i, f := range files {
		tests[i] = bare(path.Base(f.Relative))
		if f.Relative == "" || counts[tests[i]] > 1 {
			tests[i] = bare(f.Relative)
		}
	}
	return tests
}

// ReadFile hands over a file's bytes.
func (r *Runner) ReadFile(ctx context.Context, f File, read Consumer) error {
	if f.url != "" {
		return r.Download(ctx, urlProbe(f.url), read)
	}
	if f.Name == standardInput {
		return read(Document{Reader: cancellable{ctx: ctx, source: r.stdin}, Open: r.OpenFrom(ctx, ".")})
	}
	name := f.Name
	open := func(reference string) ([]byte, error) { return r.openBeside(ctx, f, reference) }
	if f.checkout != nil {
		name = filepath.Join(f.checkout.Dir, f.Name)
		open = func(reference string) ([]byte, error) { return r.openInCommit(ctx, f, reference) }
	}
	opened, err := os.Open(name)
	if err != nil {
		return withoutPath(err)
	}
	defer opened.Close()
	return read(Document{Reader: cancellable{ctx: ctx, source: opened}, Open: open})
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// cancellable lets an interrupt end the reading of a long file.
type cancellable struct {
	ctx    context.Context //nolint:containedctx // io.Reader has no other way in
	source io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.source.Read(p)
}
