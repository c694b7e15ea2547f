package traffic

import (
	"cmp"
	"net/url"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
)

// redirects has the answers that sent the client on to each path, until it asks for that.
type redirects map[string][]*schema.Answer

// note tells the redirects that led to an exchange where they ended, unless it is one more of them.
func (r redirects) note(exchange Exchange, contract *schema.Contract, answer *schema.Answer) {
	const longestChain = 10 // as in Go's client
	asked := route.PathOf(exchange.URL)
	chain := r[asked]
	delete(r, asked)
	if contract.ID.Status.Redirects() {
		if next, known := exchange.location(); known && len(chain) < longestChain {
			r[next] = append(chain, answer)
		}
		return
	}
	for _, first := range chain {
		first.Redirect = &schema.Redirect{
			Status:    contract.ID.Status,
			IsPage:    exchange.BodyKind() == schema.HTMLBody,
			Signature: schema.SignatureOf(cmp.Or(contract.Root, contract.Markup)),
		}
	}
}

// location returns the path that the answer's Location header names.
func (e Exchange) location() (path string, known bool) {
	header := e.ResponseHeader.Get("Location")
	base, err := url.Parse(e.URL)
	if err != nil || header == "" {
		return "", false
	}
	next, err := base.Parse(header)
	if err != nil {
		return "", false
	}
	return route.PathOf(next.String()), true
}
