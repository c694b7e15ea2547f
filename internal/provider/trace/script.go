package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// Exception is an error that JavaScript or Python has thrown, with its stack.
type Exception struct {
	// Text is its type and message, which can hold values.
	Text string
	// stack has the innermost frame first.
	stack []frame
}

var (
	// nodeFrame matches "at read (/app/index.js:8:3)", and the same without a function.
	nodeFrame = lazy.Regexp(`^\s+at (?:async )?(?:(.+?) \()?(?:file://)?([^()]*?|.+?)(?::(\d+):\d+)?\)?(?: \{)?$`)
	// pythonFrame matches `File "/app/main.py", line 8, in read`.
	pythonFrame = lazy.Regexp(`^\s+File "(.+)", line (\d+), in (.+)$`)
)

const pythonHeading = "Traceback (most recent call last):"

// Exceptions returns those in what a program has printed, in order.
func Exceptions(output string) []Exception {
	lines := strings.Split(strings.ReplaceAll(output, "\r\n", "\n"), "\n")
	var found []Exception
	// message has the lines since the last stack, with which one of JavaScript's begins.
	var message []string
	for len(lines) > 0 {
		var exception Exception
		switch {
		case strings.HasSuffix(lines[0], pythonHeading):
			exception, lines = parsePython(lines[1:])
		case nodeFrame().MatchString(lines[0]):
			exception, lines = parseNode(message, lines)
		default:
			message = append(message, lines[0])
			lines = lines[1:]
			continue
		}
		message = nil
		if len(exception.stack) > 0 {
			found = append(found, exception)
		}
	}
	return found
}

// parsePython takes the lines after a traceback's heading. Its frames are indented, and the error follows them.
func parsePython(lines []string) (e Exception, rest []string) {
	for len(lines) > 0 && strings.HasPrefix(lines[0], " ") {
		if match := pythonFrame().FindStringSubmatch(lines[0]); match != nil {
			line, _ := strconv.Atoi(match[2]) // only digits match
			e.stack = append(e.stack, frame{function: match[3], file: match[1], line: line})
		}
		lines = lines[1:]
	}
	slices.Reverse(e.stack)
	if len(lines) > 0 {
		e.Text = lines[0]
		lines = lines[1:]
	}
	return e, lines
}

// nodeError matches the start of a stack's text, such as "TypeError: " or "Error [ERR_X]: ".
var nodeError = lazy.Regexp(`\b\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)`)

// parseNode takes the lines from a stack's first frame, and those that were printed before it.
func parseNode(before, lines []string) (e Exception, rest []string) {
	for len(lines) > 0 {
		match := nodeFrame().FindStringSubmatch(lines[0])
		if match == nil {
			break
		}
		if line, err := strconv.Atoi(match[3]); err == nil { // a built-in function has none
			e.stack = append(e.stack, frame{function: match[1], file: match[2], line: line})
		}
		lines = lines[1:]
	}
	for _, line := range slices.Backward(before) {
		start := nodeError().FindString(line)
		e.Text = line
		if start != "" {
			// Pulumi's hosts print the error, and then its stack, which begins with the error again.
			e.Text = line[strings.LastIndex(line, start):]
			break
		}
	}
	return e, lines
}

// IsReportedAs reports whether the message of a failed call is about this exception.
func (e Exception) IsReportedAs(message string) bool {
	kind, said, _ := strings.Cut(e.Text, ": ")
	return strings.Contains(message, cmp.Or(said, kind))
}
