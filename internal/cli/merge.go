package cli

import (
	"math"

	"github.com/drift/drift/internal/monitor"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/report"
)

func (a *app) mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the JSON reports of shards into one report and one alert",
		Example: `  drift check --shard 1/2 --output json=1.json
  drift check --shard 2/2 --output json=2.json
  drift merge 1.json 2.json --notify`,
		Args: arguments(1, math.MaxInt),
		RunE: a.configured(func(in *invocation, files []string) error {
			in.offerAccept()
			run := in.beginAlerting(isSet(in.cmd, "notify"))
			expected := monitor.Selector{Config: in.config}.Expected()
			in.conclude(report.Merge(files, expected), run)
			return nil
		}),
	}
	cmd.Flags().Bool("notify", false, "tell Slack what is new since the last alert")
	addReportFlags(cmd)
	addAlertFlags(cmd)
	return cmd
}
