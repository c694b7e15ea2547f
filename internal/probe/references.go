package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// Beside returns the name of the file that a relative reference in this one leads to.
func (f File) Beside(reference string) string {
	if f.checkout != nil {
		return path.Join(path.Dir(f.Name), unescaped(reference))
	}
	return filepath.Join(filepath.Dir(f.Name), unescaped(reference))
}

// unescaped returns the file name in a reference. That is a URL, which has %20 for a space.
func unescaped(reference string) string {
	if plain, err := url.PathUnescape(reference); err == nil {
		return plain
	}
	return reference
}

// OpenFrom returns the opener of a document that has no folder of its own, such as a command's output.
// It is nil unless follow_refs is set.
func (r *Runner) OpenFrom(ctx context.Context, dir string) document.Opener {
	if !r.config.FollowRefs {
		return nil
	}
	return func(reference string) ([]byte, error) { return r.openAnywhere(ctx, dir, reference) }
}

// openAnywhere reads any file or URL, but only if follow_refs is set.
func (r *Runner) openAnywhere(ctx context.Context, dir, reference string) ([]byte, error) {
	switch {
	case !r.config.FollowRefs:
		return nil, document.ErrOutside
	case IsURL(reference):
		return r.openRemote(ctx, urlProbe(reference), reference)
	case filepath.IsAbs(reference):
		return readPart(unescaped(reference))
	}
	return readPart(filepath.Join(dir, unescaped(reference)))
}

// openBeside resolves a reference against a local file.
func (r *Runner) openBeside(ctx context.Context, f File, reference string) ([]byte, error) {
	dir := resolved(filepath.Dir(f.Name))
	if r.config.FollowRefs || strings.Contains(reference, "://") {
		return r.openAnywhere(ctx, dir, reference)
	}
	target := unescaped(reference)
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	target = resolved(target)
	if !isWithin(r.boundsOf(dir, f), target) {
		return nil, document.ErrOutside
	}
	return readPart(target)
}

// boundsOf returns the folder that a file in dir may refer into: its repository, or else the folder that was named.
func (r *Runner) boundsOf(dir string, f File) string {
	if r.config.Checkout != "" && isWithin(resolved(r.config.Checkout), dir) {
		return resolved(r.config.Checkout)
	}
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if disk.Exists(filepath.Join(top, ".git")) {
			return top
		}
	}
	if f.root != "" && isWithin(resolved(f.root), dir) {
		return resolved(f.root)
	}
	return dir
}

// isWithin reports whether a file lies below dir. Git's own files do not count, since they can hold credentials.
func isWithin(dir, name string) bool {
	relative, err := filepath.Rel(dir, name)
	isGits := slices.Contains(strings.Split(filepath.ToSlash(relative), "/"), ".git")
	return err == nil && filepath.IsLocal(relative) && !isGits
}

// readPart reads a file that a document refers to. A pipe or device could block, or never end.
func readPart(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%w; get the description with all of its files", withoutPath(err))
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file; correct the reference")
	}
	data, err := stream.ReadFile(name, maxDocument)
	return data, withoutPath(err)
}

// openRemote resolves a reference against a downloaded document, which can
// therefore never name a local file. Credentials go only to their own origin.
func (r *Runner) openRemote(ctx context.Context, from *config.Probe, reference string) ([]byte, error) {
	base, baseErr := url.Parse(from.HTTP.URL)
	target, err := url.Parse(reference)
	if baseErr != nil || err != nil || !IsURL(base.ResolveReference(target).String()) {
		return nil, errors.New("it is not an HTTP URL")
	}
	target = base.ResolveReference(target)
	if !r.config.FollowRefs && !isBelow(base, target) {
		return nil, document.ErrOutside
	}
	probe := urlProbe(target.String())
	probe.Timeout = from.Timeout
	probe.Retries = from.Retries
	if sameOrigin(target, base) {
		probe.HTTP.Headers = from.HTTP.Headers
		probe.HTTP.Auth = from.HTTP.Auth
		probe.HTTP.TLS = from.HTTP.TLS
	}
	var within *url.URL
	if !r.config.FollowRefs {
		within = base
	}
	var data []byte
	err = r.get(ctx, probe, within, func(body []byte) (err error) {
		data, err = textOfPart(body)
		return err
	})
	if err != nil {
		// It has been tried again already, so the document that refers to it need not be.
		return nil, finalError(err.Error())
	}
	return data, nil
}

// textOfPart returns a downloaded part of a document, unless the server sent an error in its place.
func textOfPart(body []byte) ([]byte, error) {
	if kind := fault.OfDocument(traffic.Exchange{Status: http.StatusOK, Body: body}); kind != fault.None {
		return nil, fault.Error{Kind: kind, Status: http.StatusOK}
	}
	text, err := stream.Text(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(stream.Limit(text, maxDocument, "the document"))
}
