package finding

import (
	"path"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/collect"
)

// Site is a line of a provider's source.
type Site struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	Code     string `json:"code,omitzero"`
	// Excerpt is the code with the lines around it, the first of which is ExcerptLine.
	Excerpt     []string `json:"excerpt,omitempty"`
	ExcerptLine int      `json:"excerpt_line,omitzero"`
	// Readers are the resources and data sources that the line serves.
	Readers Readers `json:"resource,omitzero"`
	// Guard is the test to add before a panic, or what to change about a declaration.
	Guard string `json:"guard,omitzero"`
	// Operations are those in which a run has panicked there. Orphans is set if a create then lost its object.
	Operations []Operation `json:"operations,omitempty"`
	Orphans    bool        `json:"orphaned,omitzero"`
	// InSDK marks the line where a panic began, after the provider's own that called it.
	InSDK bool `json:"in_sdk,omitzero"`
	// Predicted marks a line that only the source shows, in a finding that a run has proven.
	Predicted bool `json:"predicted,omitzero"`
}

// DynamicProvider is the File of a site in a dynamic provider whose own file cannot be told. Code has the statement.
const DynamicProvider = "<dynamic provider>"

var scriptEndings = []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx", ".py"}

// Throws reports whether the line is in a language that throws where Go panics.
func (s *Site) Throws() bool {
	return s.File == DynamicProvider || slices.Contains(scriptEndings, path.Ext(s.File))
}

// IsSameLine reports whether two sites are one line, whatever else each knows about it.
func (s *Site) IsSameLine(other Site) bool { return s.File == other.File && s.Line == other.Line }

// with adds what another judge says of the same line.
func (s *Site) with(other Site) Site {
	joined := *s
	if other.Guard != "" {
		joined = other // the source knows more about the line
	}
	joined.Operations = collect.SortedUnion(s.Operations, other.Operations)
	joined.Orphans = s.Orphans || other.Orphans
	return joined
}

// Quote fills in the site's code from the lines of its file.
func (s *Site) Quote(lines []string) {
	const around = 3
	if s.Line < 1 || s.Line > len(lines) {
		return
	}
	s.Code = strings.Join(strings.Fields(lines[s.Line-1]), " ")
	s.ExcerptLine = max(1, s.Line-around)
	s.Excerpt = lines[s.ExcerptLine-1 : min(s.Line+around, len(lines))]
}

// Location is a line of a file, relative to the top of the repository.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Note string `json:"note,omitzero"`
	// Address is set for a line of a configuration, and names the resource whose schema breaks it.
	Address string `json:"address,omitzero"`
}
