package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/config"
)

// client sends the requests of one probe, and only to that probe's origin.
type client struct {
	runner  *Runner
	http    *http.Client
	origin  *url.URL
	auth    authorizer
	timeout config.Duration
	probe   *config.Probe
	// mayLeaveOrigin lets redirects lead anywhere, for a request with no credentials.
	mayLeaveOrigin bool
	// within, if set, keeps redirects in the folder of that URL.
	within *url.URL
}

func (r *Runner) newClient(ctx context.Context, probe *config.Probe) (*client, error) {
	origin, err := url.Parse(probe.HTTP.URL)
	if err != nil {
		return nil, errors.New("its url cannot be parsed")
	}
	c := &client{runner: r, origin: origin, timeout: cmp.Or(probe.Timeout, r.config.Timeout), probe: probe}
	transport := r.transport
	if probe.HTTP.TLS != (config.TLS{}) {
		transport = transport.Clone()
		transport.TLSClientConfig, err = r.TLSConfig(probe.HTTP.TLS)
		if err != nil {
			return nil, fmt.Errorf("%s: tls: %w", probe.HTTP.Where(), err)
		}
	}
	c.http = &http.Client{Transport: transport, CheckRedirect: c.checkRedirect}
	tokenClient := &http.Client{Transport: transport, Timeout: time.Duration(c.timeout)}
	c.auth, err = newAuthorizer(ctx, probe.HTTP.Auth, origin.User, tokenClient)
	return c, err
}

func (c *client) close() {
	if c.http.Transport != c.runner.transport {
		c.http.CloseIdleConnections()
	}
}

// hasFraming reports whether a response says where its body ends. If not, a broken connection looks like that end.
func hasFraming(response *http.Response) bool {
	comesInPieces := len(response.TransferEncoding) > 0 || response.ProtoMajor > 1
	return response.ContentLength >= 0 || comesInPieces || response.Uncompressed
}

// send tries a request until read has consumed an answer. The timeout covers
// the body too, so a server that drips cannot hold a probe.
func (c *client) send(ctx context.Context, req request, read func(*http.Response) error) error {
	renewable := c.auth.renew != nil
	return c.runner.Retry(ctx, c.probe, func() error {
		err := c.attempt(ctx, req, read)
		if !renewable || !refusesCredentials(err) {
			return err
		}
		// A token can be revoked before it expires. Getting one more is no retry.
		renewable = false
		c.auth.renew()
		return c.attempt(ctx, req, read)
	})
}

func (c *client) attempt(ctx context.Context, req request, read func(*http.Response) error) error {
	if err := c.runner.throttle(ctx, req.url.Hostname()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.timeout))
	defer cancel()
	outgoing, err := http.NewRequestWithContext(ctx, req.method, req.url.String(), strings.NewReader(req.body))
	if err != nil {
		return finalError("its url cannot be requested")
	}
	outgoing.Header = req.header.Clone()
	outgoing.Host = cmp.Or(req.header.Get("Host"), outgoing.Host)
	if err := c.auth.sign(outgoing); err != nil {
		return err
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return c.explain(err)
	}
	defer response.Body.Close()
	isAnswer := response.StatusCode/100 == 2 || slices.Contains(req.expect, response.StatusCode)
	if !isAnswer {
		return newStatusError(response)
	}
	return c.explain(read(response))
}
