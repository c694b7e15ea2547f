package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/atomicfile"
)

// output is a further report, written to a file.
type output struct {
	render       report.Renderer
	format, file string
}

var formatsByExtension = map[string]string{".md": "markdown", ".txt": "text"}

// parseOutputs reads each --output, as FORMAT=FILE or as a file whose extension says.
func parseOutputs(cmd *cobra.Command) ([]output, error) {
	specs, _ := cmd.Flags().GetStringArray("output") // none where the command lacks the flag
	var outputs []output
	for _, spec := range specs {
		format, file, explicit := strings.Cut(spec, "=")
		if !explicit {
			extension := strings.ToLower(filepath.Ext(spec))
			file = spec
			format = cmp.Or(formatsByExtension[extension], strings.TrimPrefix(extension, "."))
		}
		render, err := report.RendererFor(format)
		if err != nil {
			return nil, fmt.Errorf("--output %s: %w, as FORMAT=FILE", spec, err)
		}
		if snapshot.IsStored(file) {
			return nil, fmt.Errorf("--output %s: that file is a snapshot, which a report would replace; name another", spec)
		}
		outputs = append(outputs, output{render, format, file})
	}
	return outputs, nil
}

func writeOutputs(stdout io.Writer, outputs []output, r *report.Report, options report.Options) {
	options.Color = false
	options.Errors = true
	for _, o := range outputs {
		if err := o.write(stdout, r, options); err != nil {
			r.Fail("", fmt.Errorf("the report %s could not be written: %w", o.file, err))
		}
	}
}

// write takes the file "-" for standard output.
func (o output) write(stdout io.Writer, r *report.Report, options report.Options) error {
	var content bytes.Buffer
	if err := o.render(&content, r, options); err != nil {
		return err
	}
	if o.file == "-" {
		_, err := content.WriteTo(stdout)
		return err
	}
	return atomicfile.Write(o.file, content.Bytes())
}
