package traffic

import (
	"net/http"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// operationHeaders name the call in the RPC APIs of AWS, Alibaba Cloud and Tencent Cloud.
var operationHeaders = []string{"X-Amz-Target", "X-Acs-Action", "X-Tc-Action"}

// usedHeaders are all that this package reads. A reader of recordings can drop the rest.
var usedHeaders = slices.Concat(operationHeaders,
	[]string{"Content-Length", "Content-Type", "Date", "Deprecation", "Link", "Location", "Sunset", "Warning"})

// UsesHeader reports whether a header plays any part in a contract.
func UsesHeader(name string) bool {
	return slices.ContainsFunc(usedHeaders, func(used string) bool { return strings.EqualFold(used, name) })
}

// NoteHeaders adds what a response's headers say to its contract.
func NoteHeaders(contract *schema.Contract, header http.Header) {
	contract.Announced = contract.Announced.Merge(AnnouncementIn(header))
	contract.Paged = contract.Paged || NextLink(header) != ""
}

// As RFC 8288 allows, a link's URL and its quoted parameters may hold commas and semicolons.
var (
	link          = lazy.Regexp(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`)
	linkParameter = lazy.Regexp(`;\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;]*)`)
)

// NextLink returns the URL that the Link header gives for the next page, if any.
func NextLink(header http.Header) string {
	links := strings.Join(header.Values("Link"), ",")
	for _, match := range link().FindAllStringSubmatch(links, -1) {
		for _, parameter := range linkParameter().FindAllStringSubmatch(strings.ToLower(match[2]), -1) {
			relations := strings.Fields(strings.Trim(parameter[2], `"' `))
			if parameter[1] == "rel" && slices.Contains(relations, "next") {
				return strings.TrimSpace(match[1])
			}
		}
	}
	return ""
}
