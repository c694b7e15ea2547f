package stream

import (
	"bytes"
	"regexp"
)

// slip is a mistake that typing or pasting leaves in a file, and that a
// parser's own message does not name.
type slip struct {
	sign *regexp.Regexp
	// advice names the cause and the remedy, and quotes nothing.
	advice string
}

const (
	fenceAdvice   = "a Markdown code fence surrounds the content; remove the ``` lines"
	commentAdvice = "JSON has no comments; remove this one"
	spaceAdvice   = "a no-break space stands for a space; type it again"
)

var (
	fence = slip{sign: regexp.MustCompile("^\\s*```"), advice: fenceAdvice}
	// jsonSlips match from the fault on.
	jsonSlips = []slip{
		fence,
		{sign: regexp.MustCompile(`^\s*(?://|/\*|#)`), advice: commentAdvice},
		{sign: regexp.MustCompile(`^\s*\x{a0}`), advice: spaceAdvice},
		{sign: regexp.MustCompile(`^,\s*[}\]]`), advice: "a comma follows the last item; remove it"},
		{
			sign:   regexp.MustCompile(`^\s*-?(?:NaN|Infinity)\b`),
			advice: "JSON has no NaN or Infinity; write a number or null",
		},
	}
	// yamlSlips match a line.
	yamlSlips = []slip{
		fence,
		{sign: regexp.MustCompile(`^[ -]*(?:[\w"'./-]+:)?\x{a0}`), advice: spaceAdvice},
		{sign: regexp.MustCompile(`^ *\t\s*\S`), advice: "a tab indents the line; use spaces"},
	}
	// openingSlips match the start of a text, and hide its format.
	openingSlips = []slip{
		fence,
		{
			sign:   regexp.MustCompile(`^(?:\s*(?:(?://|#).*\n|(?s:/\*.*?\*/)))+\s*[{\[][\s{]*"`),
			advice: "a comment comes before the JSON; remove it",
		},
		{sign: regexp.MustCompile(`^\s*\x{a0}|(?m)^[\w"']+:\x{a0}`), advice: spaceAdvice},
	}
)

func adviceFor(slips []slip, text []byte) string {
	for _, s := range slips {
		if s.sign.Match(text) {
			return s.advice
		}
	}
	return ""
}

// OpeningSlip says what keeps a text that starts with head from being told as
// JSON or YAML, and is empty if it sees nothing.
func OpeningSlip(head []byte) string {
	return adviceFor(openingSlips, head[:min(len(head), int(4*KiB))])
}

// Place is where a parser stopped, in as much of the text as is at hand.
type Place struct {
	Text   []byte
	Offset int
	Line   int
}

func (p Place) jsonSlip() string {
	const reach = 200 // bytes, which is enough for any indentation
	// Parsers stop at a stray comma, or at the bracket after it.
	before := bytes.TrimRight(p.Text[:p.Offset], " \t\r\n")
	rest := p.Text[p.Offset:min(len(p.Text), p.Offset+reach)]
	advice := adviceFor(jsonSlips, rest)
	if advice != "" || len(before) == 0 {
		return advice
	}
	return adviceFor(jsonSlips, append([]byte{before[len(before)-1]}, rest...))
}

// yamlSlip also looks at the lines around the one that the parser names, since
// it often notices a slip only on the next, or names the line before it.
func yamlSlip(data []byte, near int) (line int, advice string) {
	for text := range bytes.Lines(data) {
		line++
		if line > near+1 {
			break
		}
		if line >= near-1 {
			advice = adviceFor(yamlSlips, text)
			if advice != "" {
				return line, advice
			}
		}
	}
	return 0, ""
}
