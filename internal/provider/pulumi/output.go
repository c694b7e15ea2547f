package pulumi

import (
	"bufio"
	"os"
	"strings"
	"sync"
)

// output keeps the end of what a plugin prints, in memory, since its log may hold secrets.
type output struct {
	// writer is the end that the plugin has too.
	writer *os.File
	// caughtUp gets a value for each fence that has been read, and is closed with the pipe.
	caughtUp chan struct{}
	fencing  sync.Mutex

	mutex sync.Mutex
	lines []string
	size  int
}

const (
	// fence is a line that drift itself writes after the plugin's.
	fence = "\x00fence\n"
	// mostKept is more than any stack takes.
	mostKept = 256 << 10
)

func newOutput() (*output, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &output{writer: writer, caughtUp: make(chan struct{}, 1)}
	go o.read(reader)
	return o, nil
}

func (o *output) read(pipe *os.File) {
	defer close(o.caughtUp)
	defer pipe.Close()
	lines := bufio.NewReader(pipe)
	for {
		line, err := lines.ReadString('\n')
		line, isFence := strings.CutSuffix(line, fence)
		o.keep(line)
		if isFence {
			o.caughtUp <- struct{}{}
		}
		if err != nil {
			return
		}
	}
}

func (o *output) keep(line string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.lines = append(o.lines, line)
	o.size += len(line)
	for o.size > mostKept {
		o.size -= len(o.lines[0])
		o.lines = o.lines[1:]
	}
}

// soFar has all that the plugin printed before it was called. Its answer to a call may overtake what it printed.
func (o *output) soFar() string {
	o.fencing.Lock()
	defer o.fencing.Unlock()
	if _, err := o.writer.WriteString(fence); err == nil {
		<-o.caughtUp
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return strings.Join(o.lines, "")
}

func (o *output) close() { _ = o.writer.Close() } // nothing is waiting to be written
