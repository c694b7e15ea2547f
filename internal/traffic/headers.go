package traffic

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tomnomnom/linkheader"

	"github.com/drift/drift/internal/schema"
)

var usedHeaders = []string{"Content-Type", "Date", "Deprecation", "Link", "Sunset", "X-Amz-Target", "X-Acs-Action", "X-Tc-Action"}

// UsesHeader reports whether a header plays any part in a contract.
func UsesHeader(name string) bool {
	return slices.ContainsFunc(usedHeaders, func(used string) bool { return strings.EqualFold(used, name) })
}

// NoteHeaders adds what a response's headers say to its contract.
func NoteHeaders(contract *schema.Contract, header http.Header) {
	deprecation := header.Get("Deprecation")
	announcesEnd := header.Get("Sunset") != "" || deprecation != "" && !strings.EqualFold(deprecation, "false")
	contract.Deprecated = contract.Deprecated || announcesEnd
	contract.Paged = contract.Paged || slices.ContainsFunc(linkheader.ParseMultiple(header.Values("Link")), func(link linkheader.Link) bool {
		return slices.Contains(strings.Fields(strings.ToLower(link.Rel)), "next")
	})
}
