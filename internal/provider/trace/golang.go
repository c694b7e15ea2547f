// Package trace finds the lines to blame in what a provider prints as it crashes.
//
// It takes the provider's standard error, and gives the crash's text and sites. No folder of the machine that built the
// provider is in those. It reads Go's panics, Python's tracebacks and the stacks of Node.
// It assumes that a Go program prints the stack of the goroutine that panicked first.
package trace

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

	"github.com/drift/drift/internal/support/lazy"
)

// frame is one line of a stack.
type frame struct {
	function, file string
	line           int
}

// framePattern matches the two lines that Go prints for a frame: its call, and then its place after a tab.
var framePattern = lazy.Regexp(`(?m)^(\S.*)\(.*\)\r?\n\t(.+):(\d+)(?: \+0x\w+.*)?\r?$`)

// parsePanic takes what a Go program prints as it dies. It returns the panic's
// text, and the frames of the goroutine that panicked, innermost first.
func parsePanic(stderr string) (text string, stack []frame) {
	text, goroutines, _ := strings.Cut(stderr, "\ngoroutine ")
	text, _, _ = strings.Cut(text, "\n[signal ")
	text = strings.TrimSpace(strings.ReplaceAll(text, "\n\t", "\n"))
	first, _, _ := strings.Cut(goroutines, "\n\n")
	for _, match := range framePattern().FindAllStringSubmatch(first, -1) {
		line, _ := strconv.Atoi(match[3]) // only digits match
		stack = append(stack, frame{function: match[1], file: match[2], line: line})
	}
	return text, stack
}

// PanicWatcher keeps a provider's standard error from the start of a panic.
// What comes before is its log, which may hold secrets.
type PanicWatcher struct {
	mutex sync.Mutex
	text  []byte
}

// Write is called by go-plugin with each line, and then with its newline.
func (w *PanicWatcher) Write(line []byte) (int, error) {
	const longestPanic = 64 << 10
	w.mutex.Lock()
	defer w.mutex.Unlock()
	starts := bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: "))
	if (starts || len(w.text) > 0) && len(w.text) < longestPanic {
		w.text = append(w.text, line...)
	}
	return len(line), nil
}

func (w *PanicWatcher) String() string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return string(w.text)
}

var panicStart = lazy.Regexp(`(?m)^(?:panic|fatal error): `)

// FromPanic returns a program's output from the start of its panic, or "".
func FromPanic(output string) string {
	start := panicStart().FindStringIndex(output)
	if start == nil {
		return ""
	}
	return output[start[0]:]
}
