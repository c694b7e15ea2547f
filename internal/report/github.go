package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/finding"
)

// GitHub shows ten annotations of each level from one step, and cuts their text at 4,096 characters.
const (
	mostAnnotations   = 10
	longestAnnotation = 1300 // escaping can triple it
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeAnnotations writes workflow commands that mark the lines of a pull request or run.
func writeAnnotations(w io.Writer, r *Report, _ Options) error {
	var out strings.Builder
	counts := map[string]int{}
	annotate := func(level, properties, message string) {
		counts[level]++
		if counts[level] <= mostAnnotations {
			message = truncate(Printable(message), longestAnnotation)
			fmt.Fprintf(&out, "::%s %s::%s\n", level, properties, escapeData.Replace(message))
		}
	}
	for _, f := range marked(r, Options{}) {
		for _, at := range f.Locations {
			file := escapeProperty.Replace(Printable(at.File))
			properties := fmt.Sprintf("file=%s,line=%d,title=drift %s", file, at.Line, f.Rule)
			annotate(sarifLevels[f.Severity], properties, locatedMessage(f, at))
		}
	}
	for _, err := range r.Errors {
		annotate("error", "title=drift could not check", err.String())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func locatedMessage(f *finding.Finding, at finding.Location) string {
	lead := leadWithRate(f)
	if isRehearsed(f) {
		lead.Cause = strings.TrimSuffix(f.Message, ".") // an annotation has no line for what the run showed
	}
	message := lead.String() + ". In " + Scope(f)
	if len(f.Providers) > 0 {
		message += ", with " + strings.Join(f.Providers, ", ")
	}
	message += ". "
	if f.Derived {
		message += DerivedNote + " "
	}
	return strings.TrimSuffix(message+at.Note, " ")
}

// writeCounts writes name=value lines, as GITHUB_OUTPUT and a shell take them.
func writeCounts(w io.Writer, r *Report, _ Options) error {
	snapshots := ""
	if len(r.Probes) > 0 && r.Probes[0].Snapshot != "" {
		snapshots = Printable(filepath.Dir(r.Probes[0].Snapshot))
	}
	_, err := fmt.Fprintf(w, "breaking=%d\nwarnings=%d\ninfo=%d\nerrors=%d\nsnapshots=%s\n",
		r.Count(finding.Breaking), r.Count(finding.Warning), r.Count(finding.Info), len(r.Errors), snapshots)
	return err
}
