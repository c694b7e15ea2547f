package finding

import (
	"slices"

	"github.com/drift/drift/internal/schema"
)

// Impact is what a change does to the provider's code.
type Impact string

// The impacts. Unknown means that the analysis lost the value, and never that it is safe.
const (
	Panic       Impact = "panic"
	DecodeError Impact = "decode-error"
	ZeroValue   Impact = "zero-value"
	Unread      Impact = "unread"
	Unknown     Impact = "unknown"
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
	// Resource lists the resources and data sources that the line serves.
	Resource string `json:"resource,omitzero"`
	// Guard is the test to add before a panic, or what to change about a declaration.
	Guard string `json:"guard,omitzero"`
}

// Location is a line of a file, relative to the top of the repository.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Note string `json:"note,omitzero"`
}

// Settle gives a finding its impact, and the severity that follows from it.
func (f *Finding) Settle(impact Impact, sites []Site) {
	f.Impact, f.Sites = impact, sites
	switch impact {
	case Panic:
		f.Severity, f.Advice = Breaking, "Guard each line"
	case DecodeError:
		f.Severity, f.Advice = Breaking, "Change the declaration, or upgrade the SDK"
	case ZeroValue:
		f.Severity, f.Advice = min(f.Severity, Warning), "Check what ends up in state"
	case Unread:
		f.Severity, f.Advice = Info, ""
	case Unknown:
	}
	if !slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return !id.Failed() }) && f.Event != 0 && f.Kind == schema.Responses {
		f.Severity = min(f.Severity, Warning) // an error's body
	}
}
