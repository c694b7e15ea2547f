package root

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/disk"
)

// Action is what a plan does to a resource, as the CLI prints it.
type Action string

// The actions that drift tells apart. A resource that the plan leaves alone has none.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Change is one resource in a plan.
type Change struct {
	Action Action
	// Reason is the CLI's word for why, such as tainted.
	Reason string
}

// IsRequested reports whether the user has asked for a replacement, by a taint or with -replace.
func (c Change) IsRequested() bool { return c.Reason == "tainted" || c.Reason == "requested" }

// Diagnostic is an error that the CLI has printed.
type Diagnostic struct {
	// Address, File and Line are empty where it names none.
	Address, File string
	Line          int
	// Block is the resource or data source of the root module that the line is in, if any.
	Block string
	// text can hold values.
	text string
	own  *secret.Vocabulary
}

// Said returns its words without a value. given are the values that it might quote.
func (d Diagnostic) Said(given []string) string { return secret.Scrub(d.text, given, d.own) }

// Where is " at FILE:LINE", or empty.
func (d Diagnostic) Where() string {
	if d.File == "" {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", d.File, d.Line)
}

// IsLike reports whether another run has printed the same error.
func (d Diagnostic) IsLike(other Diagnostic) bool {
	return d.Address == other.Address && d.Where() == other.Where() && d.text == other.text
}

// output is what `plan -json` has printed.
type output struct {
	failed  bool
	changes map[string]Change
	errors  []Diagnostic
	// warnings has the address of each, by its summary.
	warnings map[string]string
	// moved has the new address of each resource that a moved block gives one.
	moved map[string]string
}

// outputLine is one message. terraform-json has no type for a planned change.
type outputLine struct {
	Type       string            `json:"type"`
	Diagnostic tfjson.Diagnostic `json:"diagnostic"`
	Change     struct {
		Resource outputResource `json:"resource"`
		Previous outputResource `json:"previous_resource"`
		Action   Action         `json:"action"`
		Reason   string         `json:"reason"`
	} `json:"change"`
}

type outputResource struct {
	Address string `json:"addr"`
}

// parseOutput passes over any line that is no message, as a wrapper of the CLI may print.
// own has the words of the CLI and its providers.
func parseOutput(printed []byte, dir string, own *secret.Vocabulary) *output {
	o := &output{changes: map[string]Change{}, warnings: map[string]string{}, moved: map[string]string{}}
	for text := range bytes.Lines(printed) {
		var line outputLine
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		said := line.Diagnostic
		switch {
		case line.Type == "planned_change":
			o.addChange(line)
		case said.Severity == tfjson.DiagnosticSeverityWarning:
			o.warnings[said.Summary] = said.Address
		case said.Severity == tfjson.DiagnosticSeverityError:
			d := Diagnostic{Address: said.Address, text: strings.TrimSuffix(said.Summary+": "+said.Detail, ": "), own: own}
			if said.Range != nil {
				d.File = disk.Shortest(filepath.Join(dir, said.Range.Filename))
				d.Line = said.Range.Start.Line
				d.Block = blockAround(said)
			}
			o.errors = append(o.errors, d)
		}
	}
	return o
}

func (o *output) addChange(line outputLine) {
	address := line.Change.Resource.Address
	// A deposed object is deleted under the address of the resource that took its place.
	if _, isTaken := o.changes[address]; !isTaken || line.Change.Action != Delete {
		o.changes[address] = Change{Action: line.Change.Action, Reason: line.Change.Reason}
	}
	if previous := line.Change.Previous.Address; previous != "" {
		o.moved[previous] = address
	}
}

var blockHeader = regexp.MustCompile(`^(resource|data) "([\w-]+)" "([\pL\pN_-]+)"$`)

// blockAround is empty for a line of a module, since the CLI does not say which call of it is meant.
func blockAround(said tfjson.Diagnostic) string {
	if said.Snippet == nil || said.Snippet.Context == nil || filepath.Dir(said.Range.Filename) != "." {
		return ""
	}
	header := blockHeader.FindStringSubmatch(*said.Snippet.Context)
	switch {
	case header == nil:
		return ""
	case header[1] == "data":
		return strings.Join(header[1:], ".")
	}
	return strings.Join(header[2:], ".")
}
