package cli

import (
	"context"
	"strings"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"
)

// invocation is a command with its configuration loaded.
type invocation struct {
	*app
	config  *config.Config
	focus   *judge.Focus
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
		focus, err := a.readFocus(cmd, c)
		if err != nil {
			return err
		}
		return run(&invocation{
			app: a, config: c, focus: focus, cmd: cmd, render: render, outputs: outputs,
			options: report.Options{
				All: isSet(cmd, "all") || c.FailOn == finding.Info, Color: wantsColor(a.Out), RunURL: runURL(),
			},
		}, args)
	}
}

func (a *app) readFocus(cmd *cobra.Command, c *config.Config) (*judge.Focus, error) {
	resources, _ := cmd.Flags().GetStringSlice("resource") // none where the command lacks the flag
	states, _ := cmd.Flags().GetStringArray("state")
	observer := observe.New(c, a.In)
	defer observer.Close()
	return judge.NewFocus(resources, states, func(name string) ([]state.Instance, error) {
		return observer.Instances(cmd.Context(), name)
	})
}

// job is a command's work, with the parts that one run shares.
type job func(ctx context.Context, m *monitor.Monitor) *report.Report

// do runs a job, and then ends whatever that has started.
func (in *invocation) do(work job) *report.Report {
	observer := observe.New(in.config, in.In)
	defer observer.Close()
	observer.Progress = in.progress.show
	m := &monitor.Monitor{Config: in.config, Observer: observer, Judge: judge.New(in.config, in.focus, in.progress.show)}
	return work(in.cmd.Context(), m)
}

// complete runs a job, and writes its report.
func (in *invocation) complete(work job) error {
	in.finish(in.do(work))
	return nil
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
	cmd.Flags().StringArray("state", nil,
		"`path` of a state file, or a folder of .tf files, to list what each finding hits; "+
			"in a folder, what hits nothing is info; repeatable")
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
	in.status = r.ExitStatus(in.config.FailOn)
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
