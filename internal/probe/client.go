package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/support/stream"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

const maxRedirects = 10

// client sends the requests of one probe, and only to that probe's origin.
type client struct {
	runner  *Runner
	http    *http.Client
	origin  *url.URL
	auth    authorizer
	timeout config.Duration
	probe   *config.Probe
	// roaming lets redirects leave the origin, for a request with no credentials.
	roaming bool
	// within, if set, keeps them below its folder.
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
	c.auth, err = newAuthorizer(ctx, probe.HTTP.Auth, origin.User, &http.Client{Transport: transport, Timeout: time.Duration(c.timeout)})
	return c, err
}

func (c *client) close() {
	if c.http.Transport != c.runner.transport {
		c.http.CloseIdleConnections()
	}
}

// TLSConfig reads the files of a private authority and of a client certificate.
func (r *Runner) TLSConfig(files config.TLS) (*tls.Config, error) {
	pem := map[string][]byte{}
	for _, name := range []string{files.CA, files.Cert, files.Key} {
		var err error
		pem[name], err = stream.ReadFile(r.config.Resolve(name), stream.MiB)
		if err != nil && name != "" {
			return nil, err
		}
	}
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CA != "" {
		system, _ := x509.SystemCertPool() // nil where there is none
		settings.RootCAs = cmp.Or(system, x509.NewCertPool())
		if !settings.RootCAs.AppendCertsFromPEM(pem[files.CA]) {
			return nil, fmt.Errorf("%s holds no PEM certificate", files.CA)
		}
	}
	if files.Cert != "" {
		pair, err := tls.X509KeyPair(pem[files.Cert], pem[files.Key])
		if err != nil {
			return nil, fmt.Errorf("%s and %s are not a PEM certificate and its key: %w", files.Cert, files.Key, err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

// sameOrigin decides where credentials may go.
func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && hostPort(a) == hostPort(b)
}

// checkOrigin keeps credentials at home. net/http would forward custom
// headers anywhere, and all headers to a subdomain or another port.
func (c *client) checkOrigin(target *url.URL, what string) error {
	if sameOrigin(target, c.origin) {
		return nil
	}
	return finalError(what + " leads to another scheme, host or port, where drift sends no credentials; if it is right, probe that address itself")
}

func (c *client) checkRedirect(next *http.Request, via []*http.Request) error {
	if c.within != nil && !isBelow(c.within, next.URL) {
		return finalError("it redirects, and " + document.ErrOutside.Error())
	}
	if err := c.checkOrigin(next.URL, "a redirect"); err != nil && !c.roaming {
		if leadsToSignIn(next) {
			return fault.Error{Kind: fault.Page, Status: next.Response.StatusCode}
		}
		return err
	}
	if len(via) >= maxRedirects {
		return finalError(fmt.Sprintf("it redirects more than %d times; check the url", maxRedirects))
	}
	next.Header.Del("Referer")
	return c.auth.sign(next)
}

// leadsToSignIn reports whether a request follows a redirect to a sign-in or maintenance page.
func leadsToSignIn(req *http.Request) bool {
	redirect := req.Response
	if redirect == nil {
		return false
	}
	return fault.Of(traffic.Exchange{Status: redirect.StatusCode, ResponseHeader: redirect.Header}) == fault.Page
}

// hasFraming reports whether a response says where its body ends. If not, a broken connection looks like that end.
func hasFraming(response *http.Response) bool {
	comesInPieces := len(response.TransferEncoding) > 0 || response.ProtoMajor > 1
	return response.ContentLength >= 0 || comesInPieces || response.Uncompressed
}

// statusError is a response whose status says nothing about shape.
type statusError struct {
	status     int
	retryAfter time.Duration
	kind       fault.Kind
}

func newStatusError(response *http.Response) *statusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, fault.LongestError)) // the status is enough without it
	kind := fault.Of(traffic.Exchange{Status: response.StatusCode, ResponseHeader: response.Header, Body: body})
	return &statusError{response.StatusCode, fault.RetryAfter(response.Header, 0), kind}
}

func (e *statusError) Error() string {
	advice := fmt.Sprintf("check the url, or add `expect: [%d]` if that is the answer to record", e.status)
	switch {
	case e.kind == fault.Refused:
		advice = "check the credentials and their permissions"
	case e.kind == fault.Throttled:
		advice = "set a lower rate_limit, or take fewer samples"
	case e.passing():
		advice = "the API is failing, so try again later"
	}
	return fmt.Sprintf("the answer was %s; %s", strings.TrimSpace(fmt.Sprint(e.status, " ", http.StatusText(e.status))), advice)
}

func hasStatus(err error, statuses ...int) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, answer.status)
}

func (e *statusError) passing() bool { return e.kind != fault.None }

// refusesCredentials reports whether a new token might be taken. A 403 is about what a valid one may do.
func refusesCredentials(err error) bool {
	if answer, ok := errors.AsType[*statusError](err); ok {
		saysSo := answer.kind == fault.Refused && answer.status != http.StatusForbidden
		return saysSo || answer.status == http.StatusUnauthorized
	}
	failure, _ := errors.AsType[fault.Error](err)
	return failure.Kind == fault.Refused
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
	outgoing.Header, outgoing.Host = req.header.Clone(), cmp.Or(req.header.Get("Host"), outgoing.Host)
	if err := c.auth.sign(outgoing); err != nil {
		return err
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return c.explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 && !slices.Contains(req.expect, response.StatusCode) {
		return newStatusError(response)
	}
	return c.explain(read(response))
}

// explain rewrites a transport error, which names the whole URL with its
// query, and can quote what the server sent.
func (c *client) explain(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	switch {
	case err == nil, errors.As(err, new(finalError)), errors.As(err, new(unsoundError)):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it timed out after %s; raise timeout if the API is only slow", c.timeout)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return finalError(err.Error() + "; if the server has a private authority, name its certificate in tls.ca")
	case errors.As(err, new(*net.OpError)), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the connection failed (%w); check the url and that the API is up", err)
	case strings.Contains(err.Error(), `"`):
		unquoted, _, _ := strings.Cut(err.Error(), `"`)
		return errors.New(strings.TrimRight(unquoted, ": "))
	}
	return err
}
