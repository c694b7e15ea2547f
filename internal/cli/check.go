package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/config"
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
		in.offerAccept()
		return run(in, probes)
	})
	cmd.ValidArgsFunction = completeProbes
	cmd.Flags().String("shard", "", "run only part `I/N` of the probes, such as 2/5")
	addRunningFlags(cmd)
	return cmd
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
		run := in.beginAlerting(isSet(in.cmd, "notify"))
		r := in.Check(in.cmd.Context(), probes)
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
