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
		Short: "Write drift.yaml and a scheduled workflow for this repository",
		Long: `Look at this repository, and write a commented drift.yaml and a scheduled GitHub
workflow. It asks nothing, calls no API, and never overwrites a file.`,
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
