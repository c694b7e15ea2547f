package probe

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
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
	open := func(reference string) ([]byte, error) { return r.openRemote(ctx, probe, reference) }
	return r.get(ctx, probe, nil, func(body []byte) error {
		return read(Document{Reader: bytes.NewReader(body), Open: open})
	})
}

// get hands over a whole body. If within is set, a redirect may not leave the folder of that URL.
func (r *Runner) get(ctx context.Context, probe *config.Probe, within *url.URL, read func(body []byte) error) error {
	client, err := r.newClient(ctx, probe)
	if err != nil {
		return err
	}
	defer client.close()
	// A bare URL has no credentials to guard, and releases redirect to a CDN.
	hasCredentials := len(probe.HTTP.Headers) > 0 || probe.HTTP.TLS.Cert != "" || !probe.HTTP.Auth.Unset() ||
		client.origin.User != nil
	client.mayLeaveOrigin = !hasCredentials
	client.within = within
	req, err := client.build(&probe.HTTP.Request, http.Header{}, nil)
	if err != nil {
		return err
	}
	return client.send(ctx, req, func(response *http.Response) error { return readDownload(response, read) })
}

// readDownload tells a document that cannot be read from an answer that may be better the next time.
func readDownload(response *http.Response, read func(body []byte) error) error {
	body, err := io.ReadAll(stream.Limit(response.Body, maxDocument, "the download"))
	if err != nil {
		return err
	}
	answer := traffic.Exchange{Status: response.StatusCode, ResponseHeader: response.Header, Body: body}
	switch answer.BodyKind() {
	case schema.EmptyBody:
		return fault.Error{Kind: fault.Empty, Status: answer.Status}
	case schema.HTMLBody:
		return fault.Error{Kind: fault.Page, Status: answer.Status}
	}
	err = read(body)
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(fault.Error)), !hasFraming(response), fault.IsNotice(answer):
		return doubtfulError{err}
	}
	return finalError(err.Error())
}

func urlProbe(address string) *config.Probe {
	return &config.Probe{HTTP: &config.HTTP{Request: config.Request{URL: address}}}
}
