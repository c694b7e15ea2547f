package probe

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
)

// request is one HTTP request, ready to be sent any number of times.
type request struct {
	method string
	url    *url.URL
	header http.Header
	body   string
	// expect lists the statuses that are answers besides 2xx.
	expect []int
}

// build fills in a request's placeholders, and adds the headers of the request that it is chained to.
func (c *client) build(spec *config.Request, inherited http.Header, values placeholders) (request, error) {
	target, err := c.origin.Parse(values.inURL(spec.URL))
	if err != nil {
		return request{}, errors.New("its url cannot be parsed")
	}
	target.User = nil
	target.RawQuery = strings.ReplaceAll(target.RawQuery, " ", "%20")
	for _, name := range slices.Sorted(maps.Keys(spec.Query)) {
		target = withQuery(target, name, values.inText(spec.Query[name]))
	}
	req := request{
		method: cmp.Or(spec.Method, http.MethodGet),
		url:    target,
		header: inherited.Clone(),
		body:   values.inJSON(string(spec.Body)),
		expect: spec.Expect,
	}
	for name, value := range spec.Headers {
		req.header.Set(name, value)
	}
	setDefault(req.header, "Accept", "application/json, */*;q=0.5")
	setDefault(req.header, "User-Agent", "drift")
	if req.body != "" {
		setDefault(req.header, "Content-Type", "application/json")
	}
	// Asking for an encoding by hand would stop net/http from undoing it.
	req.header.Del("Accept-Encoding")
	return req, c.checkOrigin(target, "this chained request")
}

func setDefault(header http.Header, name, value string) {
	if header.Get(name) == "" {
		header.Set(name, value)
	}
}

// withQuery sets one parameter and leaves the others as they were written.
func withQuery(address *url.URL, name, value string) *url.URL {
	prefix := url.QueryEscape(name) + "="
	pairs := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		return pair == "" || strings.HasPrefix(pair, prefix) || strings.HasPrefix(pair, name+"=")
	})
	changed := *address
	changed.RawQuery = strings.Join(append(pairs, prefix+url.QueryEscape(value)), "&")
	return &changed
}
