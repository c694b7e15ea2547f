package cli

import (
	"fmt"
	"slices"
	"strings"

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
			for _, o := range append(in.outputs, output{format: in.Config.Format}) {
				if !slices.Contains([]string{"text", "json"}, strings.ToLower(o.format)) {
					return fmt.Errorf("coverage has no findings to write as %s; use text or json", o.format)
				}
			}
			probes, err := in.SelectRecorded(names)
			if err == nil {
				in.finish(in.Coverage(in.cmd.Context(), probes))
			}
			return err
		}),
	}
	cmd.Flags().String("source", "", "the provider's Go `module`, to count its read calls")
	cmd.Flags().String("snapshots", "", "`folder` of snapshots (default snapshots, beside the configuration)")
	return cmd
}
