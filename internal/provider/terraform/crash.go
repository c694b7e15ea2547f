package terraform

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Crash is a provider that stopped answering.
type Crash struct {
	Binary string
	// Cause is what was seen from outside.
	Cause string
	// Panic is the text of its panic, if it had one, which can hold what it was sent.
	Panic string
	// Frame is the first frame of the panic in the provider's own code.
	Frame Frame
	// Stack is all of them, innermost first.
	Stack []Frame
	// TimedOut is set if it was still running when its time was up.
	TimedOut bool
}

// Frame is one line of a stack.
type Frame struct {
	Function, File string
	Line           int
}

func (c *Crash) Error() string {
	if c.Panic == "" {
		return c.Binary + ": " + c.Cause
	}
	return fmt.Sprintf("%s crashed at %s:%d with %s", c.Binary, c.Frame.File, c.Frame.Line, c.Panic)
}

var (
	frame = regexp.MustCompile(`(?m)^(\S.*)\(.*\)\r?\n\t(.+):(\d+)(?: \+0x\w+.*)?\r?$`)
	// plumbing is code that a provider's panic passes through, but that is not its own.
	plumbing = regexp.MustCompile(`^(?:panic$|(?:runtime|internal|reflect|encoding|strings|strconv|bytes|sync|fmt|sort|slices|maps|math|time|regexp|net|os|io|log)[./]|` +
		`github\.com/hashicorp/(?:terraform-plugin-|go-cty|go-plugin|terraform/)|github\.com/zclconf/|google\.golang\.org/)`)
)

func newCrash(binary, cause, stderr string) *Crash {
	message, stack, _ := strings.Cut(stderr, "\ngoroutine ")
	message, _, _ = strings.Cut(message, "\n[signal ")
	crash := &Crash{Binary: binary, Cause: cause, Panic: strings.TrimSpace(strings.ReplaceAll(message, "\n\t", "\n"))}
	stack, _, _ = strings.Cut(stack, "\n\n")
	for _, match := range frame.FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(match[3]) // only digits match
		crash.Stack = append(crash.Stack, Frame{Function: match[1], File: match[2], Line: line})
	}
	if len(crash.Stack) > 0 {
		crash.Frame = crash.Stack[max(0, slices.IndexFunc(crash.Stack, func(f Frame) bool { return !plumbing.MatchString(f.Function) }))]
	}
	return crash
}

// panicWatcher keeps a provider's standard error from the start of a panic.
// What comes before is its log, which may hold secrets.
type panicWatcher struct {
	mutex sync.Mutex
	text  []byte
}

// Write is called by go-plugin with each line, and then with its newline.
func (w *panicWatcher) Write(line []byte) (int, error) {
	const longestPanic = 64 << 10
	w.mutex.Lock()
	defer w.mutex.Unlock()
	starts := bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: "))
	if (starts || len(w.text) > 0) && len(w.text) < longestPanic {
		w.text = append(w.text, line...)
	}
	return len(line), nil
}

func (w *panicWatcher) String() string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return string(w.text)
}
