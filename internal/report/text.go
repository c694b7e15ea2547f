package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// style is an ANSI graphic rendition.
type style string

const (
	plain style = ""
	bold  style = "1"
	faint style = "2"
)

var severityStyles = map[finding.Severity]style{finding.Breaking: "1;31", finding.Warning: "1;33", finding.Info: "36"}

type textWriter struct {
	out *bufio.Writer
	Options
}

// paint is the one way that text reaches the terminal.
func (t textWriter) paint(s style, text string) string {
	text = Printable(text)
	if t.Color && s != plain {
		return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	return text
}

func (t textWriter) line(parts ...string) {
	_, _ = t.out.WriteString(strings.Join(parts, "") + "\n") // Flush reports it
}

func (t textWriter) printf(s style, format string, args ...any) {
	t.line(t.paint(s, fmt.Sprintf(format, args...)))
}

// writeText leaves the errors themselves to WriteErrors, for standard error.
func writeText(w io.Writer, r *Report, options Options) error {
	t := textWriter{bufio.NewWriter(w), options}
	if r.Coverage != nil {
		t.coverage(r)
		return t.out.Flush()
	}
	hidden := false
	for _, f := range r.Findings {
		shown := f.Severity > finding.Info || t.All
		hidden = hidden || !shown
		if shown && !f.Kind.Declared() && f.Resource == "" {
			t.finding(f, len(r.Probes) > 1)
		}
	}
	for _, f := range r.Accepted {
		t.line("accepted ", t.paint(faint, f.ShortID()), "  ", t.paint(bold, f.Headline), "  ", t.paint(plain, "("+Scope(f)+")"))
	}
	t.upgrades(r)
	t.trials(r)
	t.asides(r)
	if options.Errors {
		WriteErrors(t.out, r, options)
	}
	for _, line := range r.typesRead() {
		t.printf(faint, "%s", line)
	}
	if compared := r.compared(); compared != "" {
		t.printf(faint, "%s", compared)
	}
	switch {
	case slices.ContainsFunc(r.Probes, func(p Probe) bool { return p.Recorded != "" }):
		t.recordings(r)
	case len(r.Probes) == 0 && len(r.Findings) == 0 && len(r.Errors) > 0:
	case hidden:
		t.line(t.paint(bold, Summary(r)), " (--all shows them)")
	default:
		t.line(t.paint(bold, Summary(r)))
	}
	return t.out.Flush()
}

func (t textWriter) headline(indent string, f *finding.Finding, s style) {
	t.line(indent, t.paint(severityStyles[f.Severity], fmt.Sprintf("%-8s", strings.ToUpper(f.Severity.String()))), "  ",
		t.paint(s, f.Headline), "  ", t.paint(faint, strings.TrimSpace("["+string(f.Rule)+"] "+ShortID(f, t.Options))))
}

func (t textWriter) finding(f *finding.Finding, nameProbe bool) {
	t.headline("", f, bold)
	if nameProbe {
		t.printf(plain, "  probe %s: %s", f.Probe, Extent(f))
	} else if !strings.HasPrefix(f.Headline, f.Contracts[0].String()+" ") && !strings.HasPrefix(f.Headline, f.Contracts[0].Subject+" ") {
		t.printf(plain, "  %s", Extent(f))
	}
	if t.All && len(f.Contracts) > 1 && f.Severity > finding.Info {
		for _, contract := range f.Contracts[1:] {
			t.printf(faint, "  also %s", contract)
		}
	}
	for _, line := range Support(f) {
		t.printf(faint, "  %s", line)
	}
	for _, site := range f.Sites {
		t.printf(plain, "  %s", SiteLine(f, site))
		if site.Code != "" {
			t.printf(faint, "      %s", site.Code)
		}
		if site.Guard != "" {
			t.printf(plain, "      %s", Remedy(f, site))
		}
	}
	if verdict := ImpactLine(f); verdict != "" {
		t.printf(plain, "  %s", verdict)
	}
	if advice := Advice(f, t.Options); advice != "" {
		t.printf(plain, "  %s", advice)
	}
	t.line()
}

// asides are what was left out of the check, which must not pass in silence.
func (t textWriter) asides(r *Report) {
	var lines []string
	for _, f := range r.Findings {
		if f.Rule == rules.NotInspected && f.After != schema.EmptyBody.String() && !t.All {
			lines = append(lines, fmt.Sprintf("not inspected (%s): %s", f.After, Scope(f)))
		}
	}
	for _, ignored := range r.Ignored {
		if t.All {
			lines = append(lines, fmt.Sprintf("ignored (%s): %s", ignored.Reason, ignored.Headline))
		}
	}
	for _, notice := range r.Notices {
		lines = append(lines, "note: "+notice)
	}
	for _, line := range lines {
		t.printf(plain, "%s", line)
	}
	if len(lines) > 0 {
		t.line()
	}
}

func (t textWriter) recordings(r *Report) {
	changed := 0
	for _, p := range r.Probes {
		if p.Recorded != "" {
			t.printf(plain, "%-9s  %s (%s)", p.Recorded, p.Snapshot, phrase.Plural(p.Contracts, "contract"))
		}
		if p.Recorded == Created || p.Recorded == Updated {
			changed++
		}
	}
	if changed > 0 {
		t.printf(bold, "Review and commit %s; `drift check` compares against what is recorded.", phrase.Plural(changed, "snapshot"))
	}
}

// WriteErrors writes what could not be checked, for a person.
func WriteErrors(w io.Writer, r *Report, options Options) {
	t := textWriter{bufio.NewWriter(w), options}
	for _, err := range r.Errors {
		t.line(t.paint(severityStyles[finding.Breaking], "error:"), " ", t.paint(plain, err.String()))
	}
	_ = t.out.Flush() // there is nowhere left to report a failure
}
