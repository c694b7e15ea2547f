package probe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/stream"
)

// maxDocument is the largest download, or file that a document refers to.
const maxDocument = 256 * stream.MiB

// IsURL reports whether the name of a file is that of a download.
func IsURL(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://")
}

// shownURL is a URL without the parts that hold credentials.
func shownURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "the URL"
	}
	return parsed.Scheme + "://" + parsed.Host + "/…/" + Stem(filepath.Base(parsed.Path))
}

// Download hands over a URL as a document, such as an OpenAPI description.
func (r *Runner) Download(ctx context.Context, probe *config.Probe, read Consumer) error {
	var doc Document
	if r.config.FollowRefs {
		doc.Open = func(reference string) ([]byte, error) { return r.openRemote(ctx, probe, reference) }
	}
	return r.get(ctx, probe, func(body io.Reader) error {
		doc.Reader = stream.Limit(body, maxDocument, "the download")
		err := read(doc)
		if err != nil && ctx.Err() == nil {
			return finalError(err.Error())
		}
		return err
	})
}

func (r *Runner) get(ctx context.Context, probe *config.Probe, read func(io.Reader) error) error {
	client, err := r.newClient(ctx, probe)
	if err != nil {
		return err
	}
	defer client.close()
	// A bare URL has no credentials to guard, and releases redirect to a CDN.
	client.roaming = len(probe.HTTP.Headers) == 0 && probe.HTTP.TLS.Cert == "" && probe.HTTP.Auth.Unset() && client.origin.User == nil
	req, err := client.build(&probe.HTTP.Request, http.Header{}, nil)
	if err != nil {
		return err
	}
	return client.send(ctx, req, func(response *http.Response) error { return read(response.Body) })
}

func urlProbe(address string) *config.Probe {
	return &config.Probe{HTTP: &config.HTTP{Request: config.Request{URL: address}}}
}

// openRemote resolves a reference against a downloaded document, which can
// therefore never name a local file. Credentials go only to their own origin.
func (r *Runner) openRemote(ctx context.Context, from *config.Probe, reference string) (data []byte, err error) {
	base, baseErr := url.Parse(from.HTTP.URL)
	target, err := url.Parse(reference)
	if cmp.Or(baseErr, err) != nil || !IsURL(base.ResolveReference(target).String()) {
		return nil, errors.New("it is not an HTTP URL")
	}
	target = base.ResolveReference(target)
	probe := urlProbe(target.String())
	if sameOrigin(target, base) {
		probe.HTTP.Headers, probe.HTTP.Auth, probe.HTTP.TLS = from.HTTP.Headers, from.HTTP.Auth, from.HTTP.TLS
	}
	err = r.get(ctx, probe, func(body io.Reader) error {
		text, err := stream.Text(body)
		if err == nil {
			data, err = io.ReadAll(stream.Limit(text, maxDocument, "the document"))
		}
		return err
	})
	return data, err
}

// openBeside resolves a reference against a file in dir.
func (r *Runner) openBeside(ctx context.Context, dir, reference string) ([]byte, error) {
	if IsURL(reference) {
		return r.openRemote(ctx, urlProbe(reference), reference)
	}
	if !filepath.IsAbs(reference) {
		reference = filepath.Join(dir, reference)
	}
	data, err := stream.ReadFile(reference, maxDocument)
	return data, withoutPath(err)
}
