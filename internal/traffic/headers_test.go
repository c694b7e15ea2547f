package traffic

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// FuzzNextLink puts anything that RFC 8288 allows in a URL or a quoted parameter around the next link.
func FuzzNextLink(f *testing.F) {
	f.Add("a,b;c", `x", <y>; rel=next`)
	f.Fuzz(func(t *testing.T, segment, title string) {
		target := "/items/" + url.PathEscape(segment) + "?fields=a,b;c"
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(title) + `"`
		header := http.Header{"Link": {`</first>; title=` + quoted + `; rel="first", <` + target + `>; title=` + quoted + `; rel="next"`}}
		if got := NextLink(header); got != target {
			t.Errorf("the next link of %q is %q", header["Link"], got)
		}
	})
}
