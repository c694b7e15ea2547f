package alert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/phrase"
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
	longestHeader  = 150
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

// item is a fresh finding. live is nil if this run did not see it.
type item struct {
	summary
	live *finding.Finding
}

// compose words the outbox, in full where r still has the finding or the error.
func compose(news outbox, r *report.Report, open int, options report.Options) *Message {
	title := news.title()
	m := &Message{Text: title, preview: []string{title}}
	header := title[:min(len(title), longestHeader)] // it is ASCII
	headerText := &slack.TextBlockObject{Type: slack.PlainTextType, Text: header, Emoji: new(false)}
	m.Blocks.BlockSet = []slack.Block{slack.NewHeaderBlock(headerText)}
	fresh := news.items(r)
	if len(fresh) > 0 {
		m.Text += ". " + code(fresh[0].Headline)
	}

	sections := fit(fresh, mostFindings, findingsBudget, func(i item) string { return describe(i, options) })
	for _, section := range sections {
		m.section(section)
	}
	if more := len(fresh) - len(sections); more > 0 {
		m.section(phrase.More(more, "new finding") + ". `drift check` lists them all.")
	}
	addList(m, "*Not being checked*", slices.Sorted(maps.Keys(news.Failing)), func(probe string) string {
		return news.failureLine(probe, r)
	})
	cleared := slices.SortedFunc(maps.Values(news.Cleared), summary.compare)
	addList(m, "*Cleared*", cleared, func(s summary) string { return code(s.Probe) + " " + code(s.Headline) })
	addList(m, "*Working again*", slices.Sorted(maps.Keys(news.Recovered)), probeLabel)
	if open > 0 {
		m.section("Still open: " + phrase.Plural(open, "earlier finding") + ".")
	}
	return m
}

// failureLine quotes one of a probe's errors. If the failure has spread, that is one about a new part.
func (o outbox) failureLine(probe string, r *report.Report) string {
	line := fmt.Sprintf("%s has failed %s in a row", probeLabel(probe), phrase.Plural(o.Failing[probe], "run"))
	if len(o.Worse[probe]) > 0 {
		line += ", and more of it now fails"
	}
	errs := slices.DeleteFunc(slices.Clone(r.Errors), func(err report.Error) bool { return err.Probe != probe })
	if len(errs) == 0 {
		return line
	}
	isNew := func(err report.Error) bool { return slices.Contains(o.Worse[probe], markOf(err.Subject)) }
	line += ": " + code(errs[max(0, slices.IndexFunc(errs, isNew))].Message)
	if len(errs) > 1 {
		line += fmt.Sprintf(" (one of %d errors)", len(errs))
	}
	return line
}

func probeLabel(probe string) string {
	if probe == wholeRun {
		return "drift itself"
	}
	return code(probe)
}

// items lists the fresh findings. Those that r lacks come first, since no report will show them again.
func (o outbox) items(r *report.Report) []item {
	var earlier, live []item
	unseen := maps.Clone(o.Fresh)
	for _, f := range r.Findings {
		if b, fresh := unseen[f.ID]; fresh && f.Severity >= b.Severity {
			live = append(live, item{summary: summaryOf(f, b.Reached), live: f})
			delete(unseen, f.ID)
		}
	}
	for _, b := range slices.SortedFunc(maps.Values(unseen), summary.compare) {
		earlier = append(earlier, item{summary: b})
	}
	return append(earlier, live...)
}

func (o outbox) title() string {
	counts := map[finding.Severity]int{}
	for _, b := range o.Fresh {
		counts[b.Severity]++
	}
	var parts []string
	add := func(count int, noun, verb string) {
		if count > 0 {
			parts = append(parts, phrase.Plural(count, noun)+verb)
		}
	}
	addProbes := func(probes []string, verb string) {
		count := len(probes)
		if slices.Contains(probes, wholeRun) {
			count--
			parts = append(parts, "runs"+verb)
		}
		add(count, "probe", verb)
	}
	add(counts[finding.Breaking], "new breaking change", "")
	add(counts[finding.Warning], "new warning", "")
	add(counts[finding.Info], "other change", "")
	addProbes(slices.Collect(maps.Keys(o.Failing)), " failing")
	add(len(o.Cleared), "finding", " cleared")
	addProbes(slices.Collect(maps.Keys(o.Recovered)), " recovered")
	return "drift: " + strings.Join(parts, ", ")
}

func describe(i item, options report.Options) string {
	where := code(i.Extent)
	if len(i.Reached) > 0 {
		where = "now also in " + code(report.Scope(&finding.Finding{Contracts: i.Reached}))
	}
	lines := []string{
		fmt.Sprintf("*%s*  %s", strings.ToUpper(i.Severity.String()), code(i.Headline)),
		fmt.Sprintf("Probe %s, rule %s: %s", code(i.Probe), code(string(i.Rule)), where),
	}
	if i.live == nil {
		for _, site := range i.Sites {
			lines = append(lines, "• "+code(site))
		}
		lines = append(lines, "Seen by an earlier run, whose alert was not confirmed.")
		return strings.Join(lines, "\n")
	}
	if id := report.ShortID(i.live, options); id != "" {
		lines[0] += "  " + code(id)
	}
	lines = append(lines, details(i.live, options)...)
	return strings.Join(lines, "\n")
}

// details says where a finding crashes, what it hits and what to do.
func details(f *finding.Finding, options report.Options) (lines []string) {
	for _, site := range f.Sites[:min(len(f.Sites), mostSites)] {
		lines = append(lines, "• "+code(report.SiteLine(f, site)), "    "+code(report.Remedy(f, site)))
	}
	if more := len(f.Sites) - mostSites; more > 0 {
		lines = append(lines, phrase.More(more, "line"))
	}
	if verdict := report.ImpactLine(f); verdict != "" {
		lines = append(lines, code(verdict))
	}
	if len(f.Addresses) > 0 && !f.Proven { // a proof names them itself
		lines = append(lines, "Hits "+code(phrase.Few(f.Addresses, mostListed)))
	}
	if advice := report.Advice(f, options); advice != "" {
		lines = append(lines, escape(advice))
	}
	return lines
}

// section is verbatim, so that a bare @here or URL is not parsed either.
func (m *Message) section(text string) {
	object := &slack.TextBlockObject{Type: slack.MarkdownType, Text: text, Verbatim: true}
	m.Blocks.BlockSet = append(m.Blocks.BlockSet, slack.NewSectionBlock(object, nil, nil))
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
		budget -= len(text)
		if budget < 0 {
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
