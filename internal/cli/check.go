package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/config"
)

// probeCommand makes a command that runs the probes its arguments name.
func (a *app) probeCommand(cmd *cobra.Command, run func(*invocation, monitor.Selection) error) *cobra.Command {
	cmd.RunE = a.configured(func(in *invocation, names []string) error {
		shard, err := parseShard(cmd)
		if err != nil {
			return err
		}
		selection, err := monitor.Selector{Config: in.config, Shard: shard}.Select(names)
		if err != nil {
			return err
		}
		in.offerAccept()
		return run(in, selection)
	})
	cmd.ValidArgsFunction = completeProbes
	cmd.Flags().String("shard", "", "run only part `I/N` of the probes, such as 2/5")
	addRunningFlags(cmd)
	return cmd
}

func parseShard(cmd *cobra.Command) (report.Shard, error) {
	var shard report.Shard
	text := cmd.Flag("shard").Value.String()
	if text == "" {
		return shard, nil
	}
	if err := shard.UnmarshalText([]byte(text)); err != nil {
		return shard, fmt.Errorf("--shard: %w", err)
	}
	if isSet(cmd, "notify") {
		return shard, errors.New("each shard would send its own alert; " +
			"write their JSON reports, and use `drift merge --notify`")
	}
	return shard, nil
}

// addRunningFlags adds the flags of the commands that run probes.
func addRunningFlags(cmd *cobra.Command) {
	cmd.Flags().String("snapshots", "", "`folder` of snapshots (default snapshots, beside the configuration)")
	cmd.Flags().String("concurrency", "", "`number` of probes to run at once (default 8)")
	addReadingFlags(cmd)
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
	}, func(in *invocation, selection monitor.Selection) error {
		purpose := observe.ToUpdate
		if isSet(in.cmd, "reset") {
			purpose = observe.ToReset
		}
		return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
			return m.Record(ctx, selection, purpose)
		})
	})
	cmd.Flags().Bool("reset", false, "forget whatever this run does not observe")
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	cmd := a.probeCommand(&cobra.Command{
		Use:   "check [PROBE...]",
		Short: "Run probes and compare them with their snapshots",
	}, func(in *invocation, selection monitor.Selection) error {
		run := in.beginAlerting(isSet(in.cmd, "notify"))
		r := in.check(selection)
		r.Resources, _ = in.cmd.Flags().GetStringSlice("resource") // the flag is added below
		in.conclude(r, run)
		return nil
	})
	cmd.Flags().Bool("notify", false, "tell Slack what is new since the last alert")
	addComparisonFlags(cmd)
	addAlertFlags(cmd)
	// What it leaves out would be announced as cleared.
	cmd.MarkFlagsMutuallyExclusive("notify", "resource")
	return cmd
}

func (in *invocation) check(selection monitor.Selection) *report.Report {
	return in.do(func(ctx context.Context, m *monitor.Monitor) *report.Report { return m.Check(ctx, selection) })
}
