package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/coverage"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/report"

	"github.com/spf13/cobra"
)

func (a *app) coverageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "coverage [PROBE...]",
		Short: "List the provider's resources and read calls that the probes cover, and those that none does",
		Long: `List the provider's resources, data sources and read calls by how they are
watched: upstream, only in committed recordings, or not at all. It works from
the snapshots, the provider's schema and its source, and needs no credentials.`,
		ValidArgsFunction: completeProbes,
		RunE: a.configured(func(in *invocation, names []string) error {
			for _, o := range append(in.outputs, output{format: in.config.Format}) {
				if !slices.Contains([]string{"text", "json"}, strings.ToLower(o.format)) {
					return fmt.Errorf("coverage has no findings to write as %s; use text or json", o.format)
				}
			}
			selection, err := monitor.Selector{Config: in.config, Use: monitor.ToCount}.Select(names)
			if err != nil {
				return err
			}
			return in.complete(func(ctx context.Context, m *monitor.Monitor) *report.Report {
				return coverage.Run(ctx, m.Observer, m.Judge, selection)
			})
		}),
	}
	cmd.Flags().String("source", "", "the provider's Go `module`, to count its read calls")
	cmd.Flags().String("snapshots", "", "`folder` of snapshots (default snapshots, beside the configuration)")
	return cmd
}
