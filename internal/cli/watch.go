package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/alert"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schedule"
)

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
	if flags := in.cmd.Flags(); flags.Changed("resource") || flags.Changed("shard") {
		return errors.New("watch alerts on whole probes; name those to watch instead of using --resource or --shard")
	}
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
