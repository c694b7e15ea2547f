package report

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutsideTextStaysTextInEveryFormat(t *testing.T) {
	r := checked()
	for _, text := range []string{
		"<script>alert(1)</script>", "a|b", "::error::x", "##[error]x", "line\n::warning::x", "\x1b[31mred",
		"`@octocat`", "[x](javascript:y)", "100%0A",
	} {
		r.Findings = append(r.Findings, found("became-null", text, "became null"))
		r.Notices = append(r.Notices, text)
	}
	for format, test := range map[string]struct{ has, lacks []string }{
		"text":     {},
		"json":     {has: []string{`#\u0023[error]x`}},
		"markdown": {lacks: []string{"<script>", "a|b", "`@octocat`"}},
		"html":     {has: []string{"&lt;script&gt;alert"}, lacks: []string{"<script>alert"}},
		"sarif":    {lacks: []string{"]("}},
		"github":   {has: []string{"100%250A"}},
	} {
		t.Run(format, func(t *testing.T) {
			out := render(t, format, r, Options{})
			contains(t, out, test.has...)
			for _, part := range append(test.lacks, "\x1b", "##[") {
				if strings.Contains(out, part) {
					t.Errorf("%q must not be in:\n%s", part, out)
				}
			}
			for line := range strings.Lines(out) {
				isOurs := format == "github" && strings.HasPrefix(line, "::error file=snapshots/vms.json,")
				if strings.HasPrefix(strings.TrimSpace(line), "::") && !isOurs {
					t.Errorf("this is a workflow command: %s", line)
				}
			}
		})
	}
}

func TestLargeReportsFitGitHub(t *testing.T) {
	r := checked()
	for i := range 6000 {
		r.Findings = append(r.Findings, found("became-null", fmt.Sprint("key", i), "became null"))
	}
	if lines := strings.Count(render(t, "github", r, Options{}), "\n"); lines != 10 {
		t.Errorf("there are %d annotations", lines)
	}
	sarif := render(t, "sarif", r, Options{})
	contains(t, sarif, "1000 results did not fit")
	if results := strings.Count(sarif, `"ruleId"`); results != 5000 {
		t.Errorf("there are %d results", results)
	}
	markdown := render(t, "markdown", r, Options{})
	contains(t, markdown, "6000 breaking", "more, which")
	if len(markdown) > 65_536 {
		t.Errorf("the Markdown has %d bytes", len(markdown))
	}
}
