package cli

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/drift/drift/internal/report"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// progress keeps one status line on a terminal, and writes nothing elsewhere.
type progress struct {
	mutex sync.Mutex
	out   io.Writer
	width int
}

func newProgress(out io.Writer) *progress {
	if !isTerminal(out) {
		out = io.Discard
	}
	return &progress{out: out}
}

func (p *progress) show(status string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	status = report.Printable(status)
	if status != "" || p.width > 0 {
		fmt.Fprintf(p.out, "\r%-*s\r", p.width, status)
	}
	p.width = len(status)
}

func (p *progress) clear() { p.show("") }
