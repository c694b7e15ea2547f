package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"
)

// invocation is a command with its configuration loaded.
type invocation struct {
	*app
	*monitor.Monitor
	cmd     *cobra.Command
	render  report.Renderer
	outputs []output
	options report.Options
}

// configured loads the configuration before a command runs.
func (a *app) configured(run func(*invocation, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := config.Load(cmd.Flags())
		if err != nil {
			return err
		}
		render, err := report.RendererFor(c.Format)
		if err != nil {
			return err
		}
		outputs, err := parseOutputs(cmd)
		if err != nil {
			return err
		}
		resources, _ := cmd.Flags().GetStringSlice("resource") // none where the command lacks the flag
		states, _ := cmd.Flags().GetStringArray("state")
		focus, err := monitor.NewFocus(cmd.Context(), resources, states, a.In)
		if err != nil {
			return err
		}
		return run(&invocation{
			app: a, cmd: cmd, render: render, outputs: outputs,
			Monitor: &monitor.Monitor{Config: c, Stdin: a.In, Focus: focus, Progress: a.progress.show},
			options: report.Options{All: isSet(cmd, "all") || c.FailOn == finding.Info, Color: wantsColor(a.Out)},
		}, args)
	}
}

func isSet(cmd *cobra.Command, flag string) bool {
	value, _ := cmd.Flags().GetBool(flag) // false where the command lacks the flag
	return value
}

func addReportFlags(cmd *cobra.Command) {
	cmd.Flags().BoolP("all", "a", false, "also show harmless changes, and what was ignored or unobserved")
}

// addComparisonFlags adds the flags of the commands that compare two sides.
func addComparisonFlags(cmd *cobra.Command) {
	addReportFlags(cmd)
	cmd.Flags().String("source", "", "the provider's Go `module`, to name the lines that a change crashes")
	cmd.Flags().StringArray("state", nil, "`path` of a state file or a folder of .tf files, to list the resources and lines that each finding hits; repeatable")
	cmd.Flags().StringSlice("resource", nil, "report only on this `name`, where * is a wildcard; repeatable")
}

func addReadingFlags(cmd *cobra.Command) {
	cmd.Flags().String("timeout", "", "`duration` that one request, or one call to a provider, may take (default 30s)")
	cmd.Flags().Bool("follow-refs", false, "also follow a model's references out of its own folder or repository")
}

// finish writes a report, and sets the exit status from it.
func (in *invocation) finish(r *report.Report) {
	in.progress.clear()
	writeOutputs(in.Out, in.outputs, r, in.options)
	r.Fail("", in.render(in.Out, r, in.options))
	report.WriteErrors(in.Err, r, report.Options{Color: wantsColor(in.Err)})
	in.status = r.ExitStatus(in.Config.FailOn)
}

// abort reports an error that stopped a command from starting, also in the
// format asked for, so that a program reading the output still can.
func (a *app) abort(cmd *cobra.Command, err error) {
	a.progress.clear()
	r := &report.Report{}
	r.Fail("", err)
	outputs, _ := parseOutputs(cmd) // if they are what is wrong, there are none
	writeOutputs(a.Out, outputs, r, report.Options{})
	if format, _ := cmd.Flags().GetString("format"); format != "" {
		if render, err := report.RendererFor(format); err == nil {
			r.Fail("", render(a.Out, r, report.Options{}))
		}
	}
	for i := range r.Errors {
		// Cobra spreads its suggestions over several lines.
		r.Errors[i].Message = strings.Join(strings.Fields(r.Errors[i].Message), " ")
	}
	report.WriteErrors(a.Err, r, report.Options{Color: wantsColor(a.Err)})
	a.status = report.ExitUnchecked
}
