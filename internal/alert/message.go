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
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
)

// Slack documents 50 blocks and 3,000 characters a section, but refuses a
// message of about 11,000 in all. These keep well inside that, after escaping.
const (
	findingsBudget = 6000
	sectionBudget  = 2950
	listBudget     = 1200
	mostFindings   = 12
	mostSites      = 3
	mostListed     = 8
	longestText    = 220
	longestAdvice  = 400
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

// compose words the outbox, in full where r still has the finding or the error.
func compose(news outbox, r *report.Report, open int, options report.Options) *Message {
	fresh := news.items(r)
	m := newMessage(fresh, news.counts(), options.RunURL)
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

// active matches what could mention or link. A header cannot set its text as code, so it takes no such title.
var active = lazy.Regexp(`[<>&@#]|://`)

// newMessage starts a message with its worst finding, if it has any. runURL may be empty.
func newMessage(fresh []item, counts, runURL string) *Message {
	const prefix = "drift: "
	m := &Message{Text: prefix + counts}
	header := m.Text
	var below []string
	if len(fresh) > 0 {
		lead := fresh[0].lead()
		m.Text = prefix + code(lead.String()) + " (" + counts + ")"
		if !active().MatchString(lead.Title) {
			header = prefix + report.Printable(lead.Title)
			below = append(below, counts+".")
		}
	}
	if runURL != "" {
		below = append(below, "<"+runURL+"|Open the run>")
	}
	m.header(header)
	if len(below) > 0 {
		m.section(strings.Join(below, " "))
	}
	return m
}

func (m *Message) header(text string) {
	if letters := []rune(text); len(letters) > longestHeader {
		text = string(letters[:longestHeader-1]) + "…"
	}
	object := &slack.TextBlockObject{Type: slack.PlainTextType, Text: text, Emoji: new(false)}
	m.Blocks.BlockSet = append(m.Blocks.BlockSet, slack.NewHeaderBlock(object))
	m.preview = append(m.preview, text)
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

// counts says how much news there is of each kind.
func (o outbox) counts() string {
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
	return strings.Join(parts, ", ")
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
func code(text string) string {
	return "`" + escape(strings.ReplaceAll(text, "`", "'"), longestText) + "`"
}

// escape shortens as it goes, so that no entity or character is cut in two.
func escape(text string, longest int) string {
	var escaped strings.Builder
	for _, r := range report.Printable(text) {
		if escaped.Len() >= longest {
			return escaped.String() + "…"
		}
		escaped.WriteString(slackutilsx.EscapeMessage(string(r)))
	}
	return escaped.String()
}
