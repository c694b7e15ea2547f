package proxy

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"github.com/drift/drift/internal/finding/ignore"
)

// Upstream reaches the real servers as the child would have: through the user's
// own proxy, and trusting the user's own authorities.
type Upstream struct {
	transport *http.Transport
	detours   []detour
	// loadAuthorities waits for the first request that may need them, since there are hundreds to parse.
	loadAuthorities func()
}

type detour struct {
	hosts ignore.Pattern
	to    *url.URL
}

// NewUpstream takes the child's own environment, and hosts to send to another address.
func NewUpstream(getenv func(string) string, settings *tls.Config, hosts map[string]string) *Upstream {
	either := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToLower(name))) }
	own := httpproxy.Config{HTTPSProxy: either("HTTPS_PROXY"), HTTPProxy: either("HTTP_PROXY")}
	own.NoProxy = either("NO_PROXY")
	proxyFor := own.ProxyFunc()
	u := &Upstream{transport: http.DefaultTransport.(*http.Transport).Clone()}
	u.transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	u.transport.TLSClientConfig = settings
	u.transport.DisableCompression = true
	u.loadAuthorities = sync.OnceFunc(func() { addAuthorities(settings, getenv) })
	// The longest pattern is the most particular.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(hosts), longestFirst) {
		if to, err := url.Parse(hosts[pattern]); err == nil {
			u.detours = append(u.detours, detour{ignore.NewPattern(strings.ToLower(pattern)), to})
		}
	}
	return u
}

func addAuthorities(settings *tls.Config, getenv func(string) string) {
	if settings.RootCAs == nil {
		system, _ := x509.SystemCertPool() // nil where there is none
		settings.RootCAs = cmp.Or(system, x509.NewCertPool())
	}
	for _, name := range trustVariables {
		certificates, _ := os.ReadFile(getenv(name)) // without it, the server's certificate is refused by name
		settings.RootCAs.AppendCertsFromPEM(certificates)
	}
}

// RoundTrip keeps the Host header of a request that it sends elsewhere, since emulators route by it.
func (u *Upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	for _, d := range u.detours {
		if d.hosts.Matches(strings.ToLower(r.URL.Hostname())) || d.hosts.Matches(strings.ToLower(r.URL.Host)) {
			r = r.Clone(r.Context())
			r.URL.Scheme = d.to.Scheme
			r.URL.Host = d.to.Host
			break
		}
	}
	via, _ := u.transport.Proxy(r) // the transport reports the error
	if r.URL.Scheme == "https" || via != nil {
		u.loadAuthorities()
	}
	return u.transport.RoundTrip(r)
}

// Close drops the idle connections.
func (u *Upstream) Close() { u.transport.CloseIdleConnections() }
