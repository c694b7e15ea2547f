package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Impact is what a change does to the provider.
type Impact string

// The impacts. Unknown means that a judge lost track of the change, and never that it is safe.
const (
	Panic       Impact = "panic"
	Vanishes    Impact = "vanishes"
	Hang        Impact = "hang"
	DecodeError Impact = "decode-error"
	ReadError   Impact = "read-error"
	ZeroValue   Impact = "zero-value"
	Unread      Impact = "unread"
	Unknown     Impact = "unknown"
)

// Impacts lists them, worst first. Unknown is last since any verdict says more.
var Impacts = []Impact{Panic, Vanishes, Hang, DecodeError, ReadError, ZeroValue, Unread, Unknown}

// Compare is positive if i is worse than other. Either may be empty.
func (i Impact) Compare(other Impact) int {
	rank := func(impact Impact) int { return slices.Index(append(slices.Clip(Impacts), ""), impact) }
	return rank(other) - rank(i)
}

// Fails reports whether the read does not come back with its resource.
func (i Impact) Fails() bool { return i.Compare(ZeroValue) > 0 }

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
	// InSDK marks the line where a panic began, after the provider's own that called it.
	InSDK bool `json:"in_sdk,omitzero"`
	// Predicted marks a line that only the source shows, in a finding that a run has proven.
	Predicted bool `json:"predicted,omitzero"`
}

// Quote fills in the site's code from the lines of its file.
func (s *Site) Quote(lines []string) {
	const around = 3
	if s.Line > 0 && s.Line <= len(lines) {
		s.Code = strings.Join(strings.Fields(lines[s.Line-1]), " ")
		s.ExcerptLine = max(1, s.Line-around)
		s.Excerpt = lines[s.ExcerptLine-1 : min(s.Line+around, len(lines))]
	}
}

// Location is a line of a file, relative to the top of the repository.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Note string `json:"note,omitzero"`
	// Address is set for a line of a configuration, and names the resource whose schema breaks it.
	Address string `json:"address,omitzero"`
}

// Verdict is what a judge says of a finding: a run of the provider, or its source.
type Verdict struct {
	Impact Impact `json:"impact,omitzero"`
	// Proven is set if a run has shown it.
	Proven bool `json:"proven,omitzero"`
	// Doubt says why the impact is unknown.
	Doubt string `json:"doubt,omitzero"`
	// Said is the provider's panic or error, without values.
	Said string `json:"said,omitzero"`
	// Sites are the lines of the provider that it reaches.
	Sites []Site `json:"sites,omitempty"`
	// Addresses are the stored resources that the change hits, and Attributes what it changes in their state.
	Addresses  []string `json:"addresses,omitempty"`
	Attributes []string `json:"attributes,omitempty"`
}

// Worst returns the worse of two verdicts, or both together if they agree.
func (v Verdict) Worst(other Verdict) Verdict {
	switch order := v.Impact.Compare(other.Impact); {
	case order > 0:
		return v
	case order < 0:
		return other
	case other.Proven && !v.Proven:
		v, other = other, v
	}
	v.Sites = slices.Clone(v.Sites)
	for _, site := range other.Sites {
		i := slices.IndexFunc(v.Sites, func(known Site) bool { return known.File == site.File && known.Line == site.Line })
		switch {
		case i < 0:
			site.Predicted = v.Proven && !other.Proven
			v.Sites = append(v.Sites, site)
		case site.Guard != "":
			v.Sites[i] = site // the source knows more about the line
		}
	}
	v.Addresses, v.Attributes = collect.SortedUnion(v.Addresses, other.Addresses), collect.SortedUnion(v.Attributes, other.Attributes)
	v.Doubt, v.Said = cmp.Or(v.Doubt, other.Doubt), cmp.Or(v.Said, other.Said)
	return v
}

// ApplyVerdict gives a finding a judge's verdict, and the severity that follows. Of two verdicts, the worse stands.
func (f *Finding) ApplyVerdict(verdict Verdict) {
	if f.Impact == "" {
		f.unjudged = judgement{f.Severity, f.Advice}
	}
	if verdict.Proven && f.Change == "" {
		f.Change = f.Event.Change(f.Path)
	}
	f.Verdict = f.Worst(verdict)
	f.Severity = f.unjudged.severity
	f.Advice = f.unjudged.advice
	switch f.Impact {
	case Panic:
		f.Severity = Breaking
		f.Advice = "Guard each line"
	case DecodeError:
		f.Severity = Breaking
		f.Advice = "Change the declaration, or upgrade the SDK"
	case ReadError, Hang:
		f.Severity = Breaking
		f.Advice = "Make the read take this answer"
	case Vanishes:
		f.Severity = Breaking
		f.Advice = "Keep the resource in state unless the API says that it is gone"
	case ZeroValue:
		f.Severity = min(f.Severity, Warning)
		f.Advice = "Check what ends up in state"
	case Unread:
		f.Severity = Info
		f.Advice = ""
	case Unknown:
	}
	errorBody := f.Kind == schema.Responses && !slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return !id.Failed() })
	if errorBody && !f.Proven && f.Event != 0 {
		f.Severity = min(f.Severity, Warning)
	}
}

// judgement is what a finding's rule said, before any verdict.
type judgement struct {
	severity Severity
	advice   string
}
