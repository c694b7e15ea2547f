package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
)

// Options say how much a rendering shows.
type Options struct {
	// All includes harmless changes, which JSON always does.
	All   bool
	Color bool
	// Errors puts the errors in a text report too, for one that is read apart from standard error.
	Errors bool
	// RunURL is the page of the workflow's run, if there is one, which an alert links to.
	RunURL string
	// Commands is nil where the run has no snapshots that could take a finding.
	Commands *Commands
}

// Commands spells the commands that a report suggests for updating snapshots.
type Commands struct {
	// Flags lead drift to the same snapshots again, as --config FILE does.
	Flags []string
}

func (c Commands) accept(f *finding.Finding) string { return c.spell("accept", f.ShortID()) }

func (c Commands) record(probe string) string { return c.spell("record", probe) }

func (c Commands) spell(command, argument string) string {
	return strings.Join(slices.Concat([]string{"drift", command}, c.Flags, []string{argument}), " ")
}

// shows reports whether a finding is listed in full. A harmless one is otherwise only counted.
func (o Options) shows(f *finding.Finding) bool { return o.All || f.Severity > finding.Info }

// Renderer writes a report in one format.
type Renderer func(io.Writer, *Report, Options) error

var renderers = map[string]Renderer{
	"text":     writeText,
	"json":     writeJSON,
	"markdown": writeMarkdown,
	"sarif":    writeSARIF,
	"html":     writeHTML,
	"github":   writeAnnotations,
	"counts":   writeCounts,
}

// Formats lists the names of the formats.
func Formats() []string { return slices.Sorted(maps.Keys(renderers)) }

// RendererFor returns the renderer of a format, named in any letter case.
func RendererFor(format string) (Renderer, error) {
	if renderer := renderers[strings.ToLower(format)]; renderer != nil {
		return renderer, nil
	}
	return nil, fmt.Errorf("there is no format %q; use one of %s", format, strings.Join(Formats(), ", "))
}
