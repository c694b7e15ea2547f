package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/alert"
	"github.com/drift/drift/internal/cli/schedule"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"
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

// watcher is a watch, with what it has drawn from the last good configuration.
type watcher struct {
	*invocation
	selection monitor.Selection
	plan      schedule.Schedule
}

func (in *invocation) watch(monitor.Selection) error {
	if flags := in.cmd.Flags(); flags.Changed("resource") || flags.Changed("shard") {
		return errors.New("watch alerts on whole probes; name those to watch instead of using --resource or --shard")
	}
	w := &watcher{invocation: in}
	if err := w.adopt(in.config); err != nil {
		return err
	}
	announce := func(next time.Time) { fmt.Fprintln(in.Err, "Next check at", next.Format(time.RFC3339)) }
	w.plan.Run(in.cmd.Context(), w.round, announce)
	in.progress.clear()
	in.status = report.ExitClean
	return nil
}

// adopt switches to a configuration, or changes nothing if it cannot be watched.
func (w *watcher) adopt(c *config.Config) error {
	selection, err := monitor.Selector{Config: c}.Select(w.cmd.Flags().Args())
	if err != nil {
		return err
	}
	if err := alert.Ready(c); err != nil && !isSet(w.cmd, "dry-run") {
		return err
	}
	render, err := report.RendererFor(c.Format)
	if err != nil {
		return err
	}
	plan := schedule.Every(time.Duration(c.Watch.Interval))
	if c.Watch.Cron != "" {
		plan, err = schedule.Cron(c.Watch.Cron)
		if err != nil {
			return err
		}
	}
	w.config = c
	w.selection = selection
	w.plan = plan
	w.render = render
	w.options.All = isSet(w.cmd, "all") || c.FailOn == finding.Info
	return nil
}

// reload reads the configuration again, unless it came through a pipe, which can be read only once.
func (w *watcher) reload() error {
	if info, err := os.Stat(w.config.File); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	c, err := config.Load(w.cmd.Flags())
	if err != nil {
		return err
	}
	return w.adopt(c)
}

// round runs one check, and returns the schedule for the next.
func (w *watcher) round() schedule.Schedule {
	ctx := w.cmd.Context()
	stale := w.reload()
	run := w.beginAlerting(true)
	r := w.check(w.selection)
	if stale != nil {
		r.Notices = append(r.Notices, fmt.Sprintf("%s cannot be used as it is now, "+
			"so the last good configuration stays until it is fixed: %s",
			w.config.File, strings.Join(strings.Fields(stale.Error()), " ")))
	}
	if ctx.Err() == nil {
		w.conclude(r, run)
	}
	if run != nil {
		run.Withdraw() // a signal is how a watch is meant to end
	}
	return w.plan
}
