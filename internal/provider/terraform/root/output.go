package root

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
)

// output is what `plan -json` has printed.
type output struct {
	failed  bool
	changes map[string]project.Change
	errors  []project.Diagnostic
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
		Action   project.Action `json:"action"`
		Reason   string         `json:"reason"`
	} `json:"change"`
}

type outputResource struct {
	Address string `json:"addr"`
}

// parseOutput passes over any line that is no message, as a wrapper of the CLI may print.
// own has the words of the CLI and its providers.
func parseOutput(printed []byte, dir string, own *secret.Vocabulary) *output {
	o := &output{changes: map[string]project.Change{}, warnings: map[string]string{}, moved: map[string]string{}}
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
			d := project.Diagnostic{Address: said.Address, Own: own}
			d.Text = strings.TrimSuffix(said.Summary+": "+said.Detail, ": ")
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
	if _, isTaken := o.changes[address]; !isTaken || line.Change.Action != project.Delete {
		o.changes[address] = project.Change{Action: line.Change.Action, Reason: line.Change.Reason}
	}
	if previous := line.Change.Previous.Address; previous != "" {
		o.moved[previous] = address
	}
}

var blockHeader = lazy.Regexp(`^(resource|data) "([\w-]+)" "([\pL\pN_-]+)"$`)

// blockAround is empty for a line of a module, since the CLI does not say which call of it is meant.
func blockAround(said tfjson.Diagnostic) string {
	if said.Snippet == nil || said.Snippet.Context == nil || filepath.Dir(said.Range.Filename) != "." {
		return ""
	}
	header := blockHeader().FindStringSubmatch(*said.Snippet.Context)
	switch {
	case header == nil:
		return ""
	case header[1] == "data":
		return strings.Join(header[1:], ".")
	}
	return strings.Join(header[2:], ".")
}
