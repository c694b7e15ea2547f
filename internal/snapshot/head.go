package snapshot

import (
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// role says what a file is to its snapshot.
type role string

const (
	// plainRole is that of a whole snapshot, and of a part from before parts were listed.
	plainRole role = ""
	partRole  role = "part"
	listRole  role = "list"
	// interimRole is that of a whole snapshot which stands in for its folder while that is rewritten.
	interimRole role = "interim"
)

// head is what the first lines of a file say, which is known even if the rest does not parse.
type head struct {
	isSnapshot bool
	role       role
	probe      string
}

var (
	marker    = lazy.Regexp(`^(?s).{0,48}"drift":\s*"snapshot"`)
	roleLine  = lazy.Regexp(`"role":\s*"([^"]*)"`)
	probeLine = lazy.Regexp(`"probe":\s*"([^"]*)"`)
)

// IsStored reports whether a regular file starts as a snapshot does.
func IsStored(name string) bool { return headOf(name).isSnapshot }

// IsPart reports whether a file is a listed part of a snapshot.
func IsPart(name string) bool {
	return filepath.Ext(name) == extension && headOf(name).role == partRole
}

func headOf(name string) head {
	text := firstBytes(name)
	if !marker().Match(text) {
		return head{}
	}
	value := func(line *regexp.Regexp) string {
		if match := line.FindSubmatch(text); match != nil {
			return string(match[1])
		}
		return ""
	}
	return head{
		isSnapshot: true,
		role:       role(value(roleLine())),
		probe:      value(probeLine()),
	}
}

// firstBytes returns nothing of a file that cannot be read, which is then not known to be a snapshot.
func firstBytes(name string) []byte {
	const length = 512
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, err := stream.Text(file)
	if err != nil {
		return nil
	}
	first, _ := io.ReadAll(io.LimitReader(text, length))
	return first
}
