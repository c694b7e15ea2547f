package proxy

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/drift/drift/internal/traffic"
)

// standIn is a loopback origin, such as https://127.0.0.1:4711, in the place of an API's own.
type standIn struct{ origin, original string }

// standIns are those of one child.
type standIns []standIn

func (p *Proxy) knownStandIns() standIns {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.standIns
}

// standInFor returns a URL to give the child in the place of base. It serves a client that uses no proxy.
// trustsDrift says whether the child would accept drift's certificate; if not, the stand-in is plain HTTP.
func (p *Proxy) standInFor(base *url.URL, trustsDrift bool) (string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	original := base.Scheme + "://" + base.Host
	i := slices.IndexFunc(p.standIns, func(s standIn) bool { return s.original == original })
	if i < 0 {
		origin, err := p.listenFor(base, trustsDrift && base.Scheme == "https")
		if err != nil {
			return "", err
		}
		i = len(p.standIns)
		p.standIns = append(p.standIns, standIn{origin: origin, original: original})
	}
	address := *base
	address.Scheme, address.Host, _ = strings.Cut(p.standIns[i].origin, "://")
	return address.String(), nil
}

func (p *Proxy) listenFor(base *url.URL, withTLS bool) (origin string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	origin = "http://" + listener.Addr().String()
	listener = ForDescendants(listener)
	if withTLS {
		origin = "https://" + listener.Addr().String()
		listener = tls.NewListener(listener, p.authority.serverConfig("127.0.0.1"))
	}
	own := standIns{{origin: origin, original: base.Scheme + "://" + base.Host}}
	p.serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme = base.Scheme
		r.URL.Host = base.Host
		r.Host = base.Host
		r.Header.Set("Accept-Encoding", "identity") // so that the links in the answer can be found
		own.restoreRequest(r)
		p.forward.ServeHTTP(w, r)
	}))
	return origin, nil
}

// restore turns each stand-in in a text back into the origin that it stands for.
func (all standIns) restore(text string) string {
	for _, s := range all {
		text = string(replaceOrigin([]byte(text), s.origin, s.original))
	}
	return text
}

// restoreRequest keeps a link that the child was given from reaching the API as a stand-in.
func (all standIns) restoreRequest(r *http.Request) {
	r.URL.RawQuery = all.restore(r.URL.RawQuery)
	if r.ContentLength <= 0 || r.ContentLength > int64(traffic.MaxBody) {
		return
	}
	body, _ := io.ReadAll(r.Body) // if it is cut short, the API sees that
	if isDocument(body) {
		body = []byte(all.restore(string(body)))
		r.ContentLength = int64(len(body))
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
}
