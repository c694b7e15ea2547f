// Package ignore picks out findings by patterns, as the configuration and flags write them.
package ignore

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// Pattern is text in which * stands for any run of characters. The zero value
// matches everything.
type Pattern struct {
	text   string
	regexp *regexp.Regexp
}

// NewPattern returns the pattern that text spells.
func NewPattern(text string) Pattern {
	expression := strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, `.*`)
	// An element step means itself, or $.a[*] would also match $.a[*].b[*].
	expression = strings.ReplaceAll(expression, `\[.*\]`, `\[\*\]`)
	return Pattern{text: text, regexp: regexp.MustCompile(`(?s)^` + expression + `$`)}
}

// UnmarshalText reads a pattern.
func (p *Pattern) UnmarshalText(text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("a blank pattern would match everything; write * for that, or leave the key out")
	}
	*p = NewPattern(strings.ToValidUTF8(string(text), "?"))
	return nil
}

func (p Pattern) String() string { return p.text }

// Matches reports whether the whole of text fits the pattern.
func (p Pattern) Matches(text string) bool { return p.text == "" || p.regexp.MatchString(text) }

// MatchesContract also lets a pattern leave out an endpoint's method or
// status, or the "resource" before a name, or name a service alone.
func (p Pattern) MatchesContract(id schema.ID) bool {
	if service := id.Service; service != "" {
		whole := id.String()
		id.Service = ""
		return p.Matches(whole) || p.Matches(service) || p.MatchesContract(id)
	}
	if whole := id.String(); id.Provider != "" {
		id.Provider = ""
		return p.Matches(whole) || p.MatchesContract(id)
	}
	if id.IsEndpoint() {
		return p.Matches(id.String()) || p.Matches(id.Call.String()) || p.Matches(id.Route)
	}
	subject := schema.ID{Subject: id.Subject, Version: id.Version}.String()
	lastPart := subject[strings.LastIndexByte(subject, ':')+1:] // of a Pulumi token
	return p.Matches(id.String()) || p.Matches(subject) || p.Matches(string(id.Sort)+"."+subject) || p.Matches(lastPart)
}

// Filter picks out changes by rule, probe, contract and path.
type Filter struct {
	Rule     Pattern `yaml:"rule" help:"A rule id; * is a wildcard."`
	Probe    Pattern `yaml:"probe" help:"A probe's name; * is a wildcard."`
	Contract Pattern `yaml:"contract" help:"A contract, such as GET /servers/{id} 200; * is a wildcard."`
	Path     Pattern `yaml:"path" help:"A path, such as $.server.bootscript; * is a wildcard."`
}

// Matches reports whether every pattern of the filter fits a change that a probe found.
func (f Filter) Matches(probe string, rule finding.RuleID, c finding.Change) bool {
	return f.Probe.Matches(probe) && f.Rule.Matches(string(rule)) &&
		f.Contract.MatchesContract(c.Contract) && f.matchesPath(c.Path)
}

// namesMapValues reports whether the path ends in .*, as $.volumes.* does. That
// is how a finding spells a map's values, so it does not mean all that is below them.
func (f Filter) namesMapValues() bool { return strings.HasSuffix(f.Path.text, ".*") }

func (f Filter) matchesPath(path schema.Path) bool {
	below, continues := strings.CutPrefix(path.String(), f.Path.text)
	if continues && f.namesMapValues() {
		return below == ""
	}
	if f.Path.Matches(path.String()) {
		return true
	}
	// The same path can be spelled in other ways, such as $.a-b for $['a-b'].
	spelled, err := schema.ParsePath(f.Path.text)
	return err == nil && spelled.Matches(path)
}

// Covers reports whether the filter is sure to match all that other does.
func (f Filter) Covers(other Filter) bool {
	coversPath := f.Path.text == other.Path.text || !f.namesMapValues() && f.Path.Matches(other.Path.text)
	return coversPath && f.Rule.Matches(other.Rule.text) && f.Probe.Matches(other.Probe.text) &&
		f.Contract.Matches(other.Contract.text)
}

// Describe lists a filter's patterns, as in "rule became-null, path $.ip".
func Describe(f Filter) string {
	var parts []string
	add := func(key string, pattern Pattern) {
		if pattern.text != "" {
			parts = append(parts, key+" "+pattern.text)
		}
	}
	add("rule", f.Rule)
	add("probe", f.Probe)
	add("contract", f.Contract)
	add("path", f.Path)
	return strings.Join(parts, ", ")
}
