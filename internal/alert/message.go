package alert

import (
	"fmt"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

// Slack documents 50 blocks and 3,000 characters a section, but refuses a
// message of about 11,000 in all. These keep well inside that, after escaping.
const (
	findingsBudget = 6000
	listBudget     = 1200
	mostFindings   = 12
	mostSites      = 3
	mostListed     = 8
	longestText    = 220
)

// Message is one Block Kit message.
type Message struct {
	// Text is what a notification shows.
	Text   string       `json:"text"`
	Blocks slack.Blocks `json:"blocks"`
	// preview has each block's text.
	preview []string
}

var unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

// Preview returns the message's lines, for a terminal.
func (m *Message) Preview() []string {
	return strings.Split(unescape.Replace(strings.Join(m.preview, "\n\n")), "\n")
}

func compose(n news, options report.Options) *Message {
	title := n.title()
	m := &Message{Text: title, preview: []string{title}}
	m.Blocks.BlockSet = []slack.Block{slack.NewHeaderBlock(slack.NewTextBlockObject(slack.PlainTextType, title, false, false))}
	if len(n.fresh) > 0 {
		m.Text += ". " + code(n.fresh[0].Headline)
	}

	sections := fit(n.fresh, mostFindings, findingsBudget, func(f *finding.Finding) string { return describe(f, options) })
	for _, section := range sections {
		m.section(section)
	}
	if more := len(n.fresh) - len(sections); more > 0 {
		m.section(fmt.Sprintf("…and %s. `drift check` lists them all.", report.Plural(more, "more new finding")))
	}
	addList(m, "*Not being checked*", n.failing, func(p failingProbe) string {
		return fmt.Sprintf("%s has failed %s in a row: %s", code(p.Probe), report.Plural(p.runs, "run"), code(p.Message))
	})
	addList(m, "*Cleared*", n.cleared, func(a alerted) string { return code(a.Probe) + " " + code(a.Headline) })
	addList(m, "*Working again*", n.recovered, code)
	if n.open > 0 {
		m.section("Still open: " + report.Plural(n.open, "earlier finding") + ".")
	}
	return m
}

func (n news) title() string {
	counts := map[finding.Severity]int{}
	for _, f := range n.fresh {
		counts[f.Severity]++
	}
	var parts []string
	add := func(count int, noun, verb string) {
		if count > 0 {
			parts = append(parts, report.Plural(count, noun)+verb)
		}
	}
	add(counts[finding.Breaking], "new breaking change", "")
	add(counts[finding.Warning], "new warning", "")
	add(counts[finding.Info], "other change", "")
	add(len(n.failing), "probe", " failing")
	add(len(n.cleared), "finding", " cleared")
	add(len(n.recovered), "probe", " recovered")
	return "drift: " + strings.Join(parts, ", ")
}

func describe(f *finding.Finding, options report.Options) string {
	lines := []string{
		fmt.Sprintf("*%s*  %s", strings.ToUpper(f.Severity.String()), code(f.Headline)),
		fmt.Sprintf("Probe %s, rule %s: %s", code(f.Probe), code(string(f.Rule)), code(report.Extent(f))),
	}
	for _, site := range f.Sites[:min(len(f.Sites), mostSites)] {
		lines = append(lines, "• "+code(report.SiteLine(f, site)), "    "+code(report.Remedy(f, site)))
	}
	if more := len(f.Sites) - mostSites; more > 0 {
		lines = append(lines, "…and "+report.Plural(more, "more line"))
	}
	if verdict := report.ImpactLine(f); verdict != "" {
		lines = append(lines, code(verdict))
	}
	if len(f.Addresses) > 0 && !f.Proven { // a proof names them itself
		lines = append(lines, "Hits "+code(report.Few(f.Addresses, mostListed)))
	}
	if advice := report.Advice(f, options); advice != "" {
		lines = append(lines, escape(advice))
	}
	return strings.Join(lines, "\n")
}

// section is verbatim, so that a bare @here or URL is not parsed either.
func (m *Message) section(text string) {
	m.Blocks.BlockSet = append(m.Blocks.BlockSet, slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, text, false, true), nil, nil))
	m.preview = append(m.preview, text)
}

func addList[T any](m *Message, heading string, items []T, render func(T) string) {
	if len(items) == 0 {
		return
	}
	lines := fit(items, mostListed, listBudget, func(item T) string { return "• " + render(item) })
	if more := len(items) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("…and %d more", more))
	}
	m.section(heading + "\n" + strings.Join(lines, "\n"))
}

// fit renders as many items as the count and the budget of bytes allow.
func fit[T any](items []T, most, budget int, render func(T) string) []string {
	var texts []string
	for _, item := range items[:min(len(items), most)] {
		text := render(item)
		if budget -= len(text); budget < 0 {
			break
		}
		texts = append(texts, text)
	}
	return texts
}

// code sets outside text in a code span, where Slack formats nothing.
func code(text string) string { return "`" + escape(strings.ReplaceAll(text, "`", "'")) + "`" }

// escape shortens as it goes, so that no entity or character is cut in two.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range report.Printable(text) {
		if escaped.Len() >= longestText {
			return escaped.String() + "…"
		}
		escaped.WriteString(slackutilsx.EscapeMessage(string(r)))
	}
	return escaped.String()
}
