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

	"github.com/drift/drift/internal/provider/kubeconfig"

	"golang.org/x/net/http/httpproxy"

	"github.com/drift/drift/internal/finding/ignore"
)

// Upstream reaches the real servers as the child would have: through the user's
// own proxy, and trusting the user's own authorities.
type Upstream struct {
	transport *http.Transport
	// byHost has the servers that have a route of their own.
	byHost  map[string]*http.Transport
	detours []detour
	// loadAuthorities waits for the first request that may need them, since there are hundreds to parse.
	loadAuthorities func()
}

type detour struct {
	hosts ignore.Pattern
	to    *url.URL
}

// UpstreamOptions say how the child would have got to its API.
type UpstreamOptions struct {
	// Getenv gives the child's own variables.
	Getenv func(string) string
	TLS    *tls.Config
	// Settings are the values among which its certificates and keys are sought, and Dir is where their paths start.
	Settings []string
	Dir      string
	// Routes are those of its kubeconfig.
	Routes []kubeconfig.Route
	// Hosts are to be sent to another address.
	Hosts map[string]string
}

// NewUpstream returns one that the caller closes.
func NewUpstream(options UpstreamOptions) *Upstream {
	either := func(name string) string { return cmp.Or(options.Getenv(name), options.Getenv(strings.ToLower(name))) }
	own := httpproxy.Config{HTTPSProxy: either("HTTPS_PROXY"), HTTPProxy: either("HTTP_PROXY")}
	own.NoProxy = either("NO_PROXY")
	proxyFor := own.ProxyFunc()
	newTransport := func(settings *tls.Config) *http.Transport {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
		transport.TLSClientConfig = settings
		transport.DisableCompression = true
		transport.MaxIdleConnsPerHost = transport.MaxIdleConns // reads run side by side
		return transport
	}

	clients, authorities := sortCertificates(options.Settings, options.Dir)
	options.TLS.Certificates = append(options.TLS.Certificates, clients...)
	u := &Upstream{transport: newTransport(options.TLS), byHost: map[string]*http.Transport{}}
	u.loadAuthorities = sync.OnceFunc(func() {
		addAuthorities(options.TLS, options.Getenv, authorities)
		for _, route := range options.Routes {
			route.TLS.RootCAs = cmp.Or(route.TLS.RootCAs, options.TLS.RootCAs)
		}
	})
	for _, route := range options.Routes {
		route.TLS.Certificates = slices.Concat(options.TLS.Certificates, route.TLS.Certificates)
		u.byHost[route.Host] = newTransport(route.TLS)
		if route.Proxy != nil {
			u.byHost[route.Host].Proxy = http.ProxyURL(route.Proxy)
		}
	}
	u.detours = detoursOf(options.Hosts)
	return u
}

func detoursOf(hosts map[string]string) []detour {
	var detours []detour
	// The longest pattern is the most particular.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(hosts), longestFirst) {
		if to, err := url.Parse(hosts[pattern]); err == nil {
			detours = append(detours, detour{ignore.NewPattern(strings.ToLower(pattern)), to})
		}
	}
	return detours
}

func addAuthorities(settings *tls.Config, getenv func(string) string, own [][]byte) {
	if settings.RootCAs == nil {
		system, _ := x509.SystemCertPool() // nil where there is none
		settings.RootCAs = cmp.Or(system, x509.NewCertPool())
	}
	for _, name := range trustVariables {
		certificates, _ := os.ReadFile(getenv(name)) // without it, the server's certificate is refused by name
		settings.RootCAs.AppendCertsFromPEM(certificates)
	}
	for _, certificates := range own {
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
	transport := cmp.Or(u.byHost[r.URL.Host], u.transport)
	via, _ := transport.Proxy(r) // the transport reports the error
	if r.URL.Scheme == "https" || via != nil {
		u.loadAuthorities()
	}
	return transport.RoundTrip(r)
}

// Close drops the idle connections.
func (u *Upstream) Close() {
	u.transport.CloseIdleConnections()
	for _, transport := range u.byHost {
		transport.CloseIdleConnections()
	}
}
