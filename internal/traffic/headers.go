package traffic

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

var usedHeaders = []string{
	"Content-Length", "Content-Type", "Date", "Deprecation", "Link", "Sunset",
	"X-Amz-Target", "X-Acs-Action", "X-Tc-Action",
}

// UsesHeader reports whether a header plays any part in a contract.
func UsesHeader(name string) bool {
	return slices.ContainsFunc(usedHeaders, func(used string) bool { return strings.EqualFold(used, name) })
}

// NoteHeaders adds what a response's headers say to its contract.
func NoteHeaders(contract *schema.Contract, header http.Header) {
	deprecation := header.Get("Deprecation")
	announcesEnd := header.Get("Sunset") != "" || deprecation != "" && !strings.EqualFold(deprecation, "false")
	contract.Deprecated = contract.Deprecated || announcesEnd
	contract.Paged = contract.Paged || NextLink(header) != ""
}

// CanHaveBody reports whether HTTP allows the response a body.
func (e Exchange) CanHaveBody() bool {
	return e.Method != http.MethodHead && e.Status != http.StatusNoContent && e.Status != http.StatusNotModified
}

// LacksItsBody reports whether a recorded response has no body, though its headers announce one.
func (e Exchange) LacksItsBody() bool {
	length := e.ResponseHeader.Get("Content-Length")
	return len(e.Body) == 0 && e.CanHaveBody() && length != "" && length != "0"
}

// As RFC 8288 allows, a link's URL and its quoted parameters may hold commas and semicolons.
var (
	link          = regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`)
	linkParameter = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;]*)`)
)

// NextLink returns the URL that the Link header gives for the next page, if any.
func NextLink(header http.Header) string {
	for _, match := range link.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		for _, parameter := range linkParameter.FindAllStringSubmatch(strings.ToLower(match[2]), -1) {
			if parameter[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(parameter[2], `"' `)), "next") {
				return strings.TrimSpace(match[1])
			}
		}
	}
	return ""
}
