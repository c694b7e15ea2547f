package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/alert"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schedule"
)

// probeCommand makes a command that runs the probes its arguments name.
func (a *app) probeCommand(cmd *cobra.Command, run func(*invocation, []*config.Probe) error) *cobra.Command {
	cmd.RunE = a.configured(func(in *invocation, names []string) error {
		if shard, _ := cmd.Flags().GetString("shard"); shard != "" {
			if err := in.Shard.UnmarshalText([]byte(shard)); err != nil {
				return fmt.Errorf("--shard: %w", err)
			}
			if isSet(cmd, "notify") {
				return errors.New("each shard would send its own alert; write their JSON reports, and use `drift merge --notify`")
			}
		}
		probes, err := in.Select(names)
		if err != nil {
			return err
		}
		in.options.Accept = "drift record"
		if cmd.Flags().Changed("config") {
			in.options.Accept += " --config " + in.Config.File
		}
		return run(in, probes)
	})
	cmd.ValidArgsFunction = completeProbes
	cmd.Flags().String("shard", "", "run only part `I/N` of the probes, such as 2/5")
	cmd.Flags().String("snapshots", "", "`folder` of snapshots (default snapshots, beside the configuration)")
	cmd.Flags().String("concurrency", "", "`number` of probes to run at once (default 8)")
	addReadingFlags(cmd)
	return cmd
}

func completeProbes(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	if c, err := config.Load(cmd.Flags()); err == nil {
		for _, probe := range c.Probes {
			names = append(names, probe.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) recordCommand() *cobra.Command {
	cmd := a.probeCommand(&cobra.Command{
		Use:   "record [PROBE...]",
		Short: "Run probes and write their snapshots, which accepts any change",
	}, func(in *invocation, probes []*config.Probe) error {
		in.finish(in.Record(in.cmd.Context(), probes, isSet(in.cmd, "reset")))
		return nil
	})
	cmd.Flags().Bool("reset", false, "forget whatever this run does not observe")
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	cmd := a.probeCommand(&cobra.Command{
		Use:   "check [PROBE...]",
		Short: "Run probes and compare them with their snapshots",
	}, func(in *invocation, probes []*config.Probe) error {
		in.conclude(in.Check(in.cmd.Context(), probes), isSet(in.cmd, "notify"))
		return nil
	})
	cmd.Flags().Bool("notify", false, "tell Slack what is new since the last alert")
	addComparisonFlags(cmd)
	addAlertFlags(cmd)
	// What it leaves out would be announced as cleared.
	cmd.MarkFlagsMutuallyExclusive("notify", "resource")
	return cmd
}

func addAlertFlags(cmd *cobra.Command) {
	cmd.Flags().Bool("dry-run", false, "print the Slack message instead of sending it")
	cmd.Flags().String("memory", "", "`file` that remembers what Slack was told (default in .drift, beside the configuration)")
}

// conclude alerts, if asked to, and writes the report.
func (in *invocation) conclude(r *report.Report, notify bool) {
	switch ctx := in.cmd.Context(); {
	case isSet(in.cmd, "dry-run"):
		in.preview(r)
	case notify && ctx.Err() == nil: // an interrupted run says nothing about the probes
		sent := alert.Notify(ctx, in.Config, r, in.options)
		if in.finish(r); sent != nil {
			fmt.Fprintln(in.Err, "Sent to Slack:", sent.Preview()[0])
		}
	default:
		in.finish(r)
	}
}

func (in *invocation) preview(r *report.Report) {
	draft := alert.Draft(in.Config, r, in.options)
	if draft != nil {
		// slack-go's blocks are written for encoding/json.
		payload, err := json.Marshal(draft)
		r.Slack = payload
		r.Fail("", err)
	}
	in.finish(r)
	out := in.Err
	if strings.EqualFold(in.Config.Format, "text") {
		out = in.Out
	}
	printDraft(out, draft)
}

func printDraft(out io.Writer, draft *alert.Message) {
	if draft == nil {
		fmt.Fprintln(out, "\nNothing is new, so Slack would get no message.")
		return
	}
	fmt.Fprintln(out, "\nSlack would get:")
	for _, line := range draft.Preview() {
		fmt.Fprintln(out, strings.TrimRight("  │ "+line, " "))
	}
}

func (a *app) watchCommand() *cobra.Command {
	cmd := a.probeCommand(&cobra.Command{
		Use:     "watch [PROBE...]",
		Short:   "Run `check --notify` on a schedule, until stopped",
		Example: "  drift watch --interval 15m\n  drift watch --cron '17 */6 * * *'",
	}, (*invocation).watch)
	cmd.Flags().String("interval", "", "`duration` from one run's start to the next (default 1h)")
	cmd.Flags().String("cron", "", "five-field cron `expression`, in local time")
	cmd.MarkFlagsMutuallyExclusive("interval", "cron")
	addComparisonFlags(cmd)
	addAlertFlags(cmd)
	return cmd
}

func (in *invocation) watch(probes []*config.Probe) (err error) {
	if err := alert.Ready(in.Config); err != nil && !isSet(in.cmd, "dry-run") {
		return err
	}
	plan := schedule.Every(time.Duration(in.Config.Watch.Interval))
	if in.Config.Watch.Cron != "" {
		if plan, err = schedule.Cron(in.Config.Watch.Cron); err != nil {
			return err
		}
	}
	ctx := in.cmd.Context()
	plan.Run(ctx, func() {
		if r := in.Check(ctx, probes); ctx.Err() == nil {
			in.conclude(r, true)
		}
	}, func(until time.Time) { fmt.Fprintln(in.Err, "Next check at", until.Format(time.RFC3339)) })
	in.progress.clear()
	in.status = report.ExitClean
	return nil
}
