package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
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

var severityStyles = map[finding.Severity]style{
	finding.Breaking: "1;31", // bold red
	finding.Warning:  "1;33", // bold yellow
	finding.Info:     "36",   // cyan
}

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
	t := textWriter{out: bufio.NewWriter(w), Options: options}
	if r.Coverage != nil {
		t.coverage(r)
		return t.out.Flush()
	}
	for _, f := range r.Findings {
		if t.shows(f) && !f.Kind.Declared() && !isRanked(f) {
			t.finding(r, f)
		}
	}
	for _, f := range r.Accepted {
		scope := t.paint(plain, "("+Scope(f)+")")
		t.line("accepted ", t.paint(faint, f.ShortID()), "  ", t.paint(bold, f.Headline), "  ", scope)
	}
	t.declaredChanges(r)
	t.entries(r)
	if options.All {
		for _, baselines := range r.baselineTables() {
			t.table(baselines)
		}
	}
	t.leftOut(r)
	if options.Errors {
		WriteErrors(t.out, r, options)
	}
	for _, line := range r.typesRead() {
		t.printf(faint, "%s", line)
	}
	if compared := r.compared(); compared != "" {
		t.printf(faint, "%s", compared)
	}
	t.conclusion(r)
	return t.out.Flush()
}

// conclusion is the last line, which says what came of the run.
func (t textWriter) conclusion(r *Report) {
	nothingRan := len(r.Probes) == 0 && len(r.Findings) == 0 && len(r.Errors) > 0
	hidesSome := !t.All && r.Count(finding.Info) > 0
	switch {
	case r.isRecord():
		t.recorded(r)
	case nothingRan: // the errors say it all
	case hidesSome:
		t.line(t.paint(bold, Summary(r)), " (--all shows them)")
	default:
		t.line(t.paint(bold, Summary(r)))
	}
}

// lead writes a finding's first line, and below it any cause, which has an indent of its own.
func (t textWriter) lead(indent, causeIndent string, f *finding.Finding, lead Lead, s style) {
	severity := fmt.Sprintf("%-8s", strings.ToUpper(f.Severity.String()))
	tag := strings.TrimSpace("[" + string(f.Rule) + "] " + cmp.Or(ShortID(f, t.Options), f.Likelihood.String()))
	t.line(indent, t.paint(severityStyles[f.Severity], severity), "  ", t.paint(s, lead.Title), "  ", t.paint(faint, tag))
	if lead.Cause != "" {
		t.printf(plain, "%s%s", causeIndent, lead.Cause)
	}
}

// asides writes some lines faintly.
func (t textWriter) asides(indent string, lines []string) {
	for _, line := range lines {
		t.printf(faint, "%s%s", indent, line)
	}
}

// sites writes each line of the provider that a finding reaches, with its code and what to do there.
func (t textWriter) sites(indent string, f *finding.Finding) {
	for _, site := range f.Sites {
		t.printf(plain, "%s%s", indent, SiteLine(f, site))
		if site.Code != "" {
			t.printf(faint, "%s    %s", indent, site.Code)
		}
		if site.Guard != "" {
			t.printf(plain, "%s    %s", indent, Remedy(f, site))
		}
	}
}

func (t textWriter) finding(r *Report, f *finding.Finding) {
	t.lead("", "  ", f, LeadOf(f), bold)
	if len(r.Probes) > 1 {
		t.printf(plain, "  probe %s: %s", f.Probe, Extent(f))
	} else if !namesItsSubject(f) {
		t.printf(plain, "  %s", Extent(f))
	}
	if t.All && len(f.Contracts) > 1 && f.Severity > finding.Info {
		for _, contract := range f.Contracts[1:] {
			t.printf(faint, "  also %s", contract)
		}
	}
	t.asides("  ", evidenceLines(f))
	for _, line := range brokenLines(f) {
		t.printf(plain, "  %s", line)
	}
	t.sites("  ", f)
	if verdict := ImpactLine(f); verdict != "" {
		t.printf(plain, "  %s", verdict)
	}
	if hit := Hit(f); len(hit) > 0 {
		t.printf(plain, "  hits %s", phrase.Few(hit, t.mostNamed(f)))
	}
	t.asides("  ", runLines(f))
	if advice := Advice(f, t.Options); advice != "" {
		t.printf(plain, "  %s", advice)
	}
	t.line()
}

// mostNamed is how many of a finding's resources or contracts a line names.
func (t textWriter) mostNamed(f *finding.Finding) int {
	const few = 5
	if t.All {
		return len(f.Addresses) + len(f.Contracts)
	}
	return few
}

// leftOut lists what was left out of the check, which must not pass in silence.
func (t textWriter) leftOut(r *Report) {
	var lines []string
	for _, f := range r.Findings {
		// With All it has been listed in full, and an empty body has nothing to inspect.
		if f.Rule == rules.NotInspected && !t.All && f.After != schema.EmptyBody.String() {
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

func (t textWriter) recorded(r *Report) {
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
		t.printf(bold, "Review and commit %s; `drift check` compares against what is recorded.",
			phrase.Plural(changed, "snapshot"))
	}
}

// WriteErrors writes what could not be checked, for a person.
func WriteErrors(w io.Writer, r *Report, options Options) {
	t := textWriter{out: bufio.NewWriter(w), Options: options}
	for _, err := range r.Errors {
		t.line(t.paint(severityStyles[finding.Breaking], "error:"), " ", t.paint(plain, err.String()))
	}
	_ = t.out.Flush() // there is nowhere left to report a failure
}
