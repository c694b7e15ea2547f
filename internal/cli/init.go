package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/scaffold"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write drift.yaml and the workflows for this repository",
		Long: `Look at this repository, and write drift.yaml, a scheduled GitHub workflow and one
for pull requests. It chooses what can see the API change: the plan of each
root module, a provider's own reads, its acceptance tests, the vendor's model, or
lists that were recorded.

It asks nothing, uses no credentials, and never overwrites a file. It downloads
the provider's SDK, and any model that the repository or the SDK names.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, _ := cmd.Flags().GetString("config")
			lines, err := scaffold.Init(cmd.Context(), file, a.progress.show)
			a.progress.clear()
			for _, line := range lines {
				fmt.Fprintln(a.Out, report.Printable(line))
			}
			return err
		},
	}
}
