// Package proxy stands between a child process and the APIs that it calls.
//
// It takes a transport, and gives the settings that send a child's requests to it, unchanged. The transport either
// replays them, or is a Capture around the Upstream, which passes them on and reports each exchange.
//
// It assumes that the child heeds the usual variables for a proxy and its authority, or else has its base URL and
// its own authority in its settings or a kubeconfig. It listens on loopback only, and serves only that child.
package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/support/process"
)

// Proxy is the listeners of one child.
type Proxy struct {
	authority *Authority
	forward   *httputil.ReverseProxy
	// password is known only from the child's environment.
	password string
	address  string
	tunnels  *tunnels
	servers  []*http.Server
	ports    []int
	// mutex guards standIns, which are added while the listeners already serve.
	mutex    sync.Mutex
	standIns standIns
	// dir has the files that the child gets in the place of the user's, if there are any.
	dir string
}

// The library's log would name URLs.
var silent = log.New(io.Discard, "", 0)

// Start returns a Proxy, which the caller closes.
func Start(authority *Authority, transport http.RoundTripper) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{authority: authority, password: rand.Text(), address: listener.Addr().String()}
	p.tunnels = newTunnels(listener.Addr())
	p.forward = &httputil.ReverseProxy{Transport: transport, Rewrite: p.rewrite, ErrorLog: silent, FlushInterval: -1}
	p.forward.ModifyResponse = func(r *http.Response) error { return p.knownStandIns().leadLinksBack(r) }
	p.serve(listener, http.HandlerFunc(p.admit))
	p.serve(p.tunnels, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme = "https"
		r.URL.Host = r.Context().Value(tunnelTarget{}).(string)
		p.forward.ServeHTTP(w, r)
	}))
	return p, nil
}

// rewrite undoes what ReverseProxy tidies, since a signature may cover it.
// A client that uses the proxy even for this machine also asks it for a stand-in, and gets what that stands for.
func (p *Proxy) rewrite(r *httputil.ProxyRequest) {
	origin := r.In.URL.Scheme + "://" + r.In.URL.Host
	if original := p.Restore(origin); original != origin {
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(original, "://")
		r.Out.Host = r.Out.URL.Host
		r.Out.Header.Set("Accept-Encoding", "identity")
		p.knownStandIns().restoreRequest(r.Out)
		r.In.URL.RawQuery = p.Restore(r.In.URL.RawQuery)
	}
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values := r.In.Header[name]; values != nil {
			r.Out.Header[name] = values
		}
	}
}

// tunnelTarget is the key, in a request's context, of the host that its tunnel was opened to.
type tunnelTarget struct{}

func withTunnelTarget(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	if opened, ok := conn.(tunnel); ok {
		return context.WithValue(ctx, tunnelTarget{}, opened.target)
	}
	return ctx
}

func (p *Proxy) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ErrorLog: silent, ConnContext: withTunnelTarget}
	p.servers = append(p.servers, server)
	p.ports = append(p.ports, listener.Addr().(*net.TCPAddr).Port)
	go func() { _ = server.Serve(listener) }() // it ends with Close
}

func (p *Proxy) admit(w http.ResponseWriter, r *http.Request) {
	wanted := "Basic " + base64.StdEncoding.EncodeToString([]byte("drift:"+p.password))
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(wanted)) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="drift"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		p.connect(w, r)
	default:
		p.forward.ServeHTTP(w, r)
	}
}

func (p *Proxy) connect(w http.ResponseWriter, r *http.Request) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a failure shows in the handshake
	opened := tunnel{Conn: conn, target: strings.TrimSuffix(r.Host, ":443")}
	p.tunnels.add(tls.Server(opened, p.authority.serverConfig(r.URL.Hostname())))
}

// trustVariables name the authorities that Go, AWS's SDKs, curl, git, Python and Node trust.
var trustVariables = []string{
	"SSL_CERT_FILE", "AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
}

// IsOwnVariable reports whether a variable is one of those that drift replaces to have a child trust it.
func IsOwnVariable(name string) bool { return slices.Contains(trustVariables, name) }

// environment returns the variables that send a child through the proxy.
func (p *Proxy) environment() process.Environment {
	// Go leaves loopback out by itself, and other clients would send an endpoint's address here.
	env := process.Environment{"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"} {
		env[name] = "http://drift:" + p.password + "@" + p.address
	}
	for _, name := range trustVariables {
		env[name] = p.authority.file()
	}
	return env
}

// Ports lists those of the proxy and of its stand-ins.
func (p *Proxy) Ports() []int { return p.ports }

// Finish waits a little for the answers that a child which has ended did not wait for.
func (p *Proxy) Finish() {
	ctx, cancel := context.WithTimeout(context.Background(), Grace)
	defer cancel()
	for _, server := range p.servers {
		_ = server.Shutdown(ctx) // Close ends the rest
	}
}

// Close drops every connection.
func (p *Proxy) Close() {
	for _, server := range p.servers {
		_ = server.Close() // there is nothing left to serve either way
	}
	_ = os.RemoveAll(p.dir) // only a temporary folder would stay
}
