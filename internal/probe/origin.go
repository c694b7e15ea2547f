package probe

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

const maxRedirects = 10

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

// sameOrigin decides where credentials may go.
func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && hostPort(a) == hostPort(b)
}

// checkOrigin keeps credentials from leaving the probe's origin. net/http would forward custom
// headers anywhere, and all headers to a subdomain or another port.
func (c *client) checkOrigin(target *url.URL, what string) error {
	if sameOrigin(target, c.origin) {
		return nil
	}
	return finalError(what + " leads to another scheme, host or port, where drift sends no credentials; " +
		"if it is right, probe that address itself")
}

func (c *client) checkRedirect(next *http.Request, via []*http.Request) error {
	if c.within != nil && !isBelow(c.within, next.URL) {
		return finalError("it redirects, and " + document.ErrOutside.Error())
	}
	err := c.checkOrigin(next.URL, "a redirect")
	if err != nil && !c.mayLeaveOrigin {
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

// isBelow reports whether target lies in the folder of base, however a server reads its escapes.
func isBelow(base, target *url.URL) bool {
	folder, _ := path.Split(base.Path)
	folder = strings.TrimSuffix(path.Clean("/"+folder), "/") + "/"
	name := path.Clean("/" + strings.ReplaceAll(target.Path, `\`, "/"))
	return sameOrigin(base, target) && strings.HasPrefix(name, folder)
}
