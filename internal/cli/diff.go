package cli

import "github.com/spf13/cobra"

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two files, folders or snapshots; needs no configuration",
		Long: `Compare two files, folders, ** globs or snapshots. - is standard input.

Formats are told by content, gzipped or not:
  JSON and JSON Lines, go-vcr cassettes, HAR, Terraform debug logs (TF_LOG),
  and drift's own snapshots.`,
		Example: `  drift diff old/testdata new/testdata
  curl -s "$URL" | drift diff snapshots/servers.json -`,
		Args: arguments(2, 2),
		RunE: a.configured(func(in *invocation, args []string) error {
			in.finish(in.Diff(in.cmd.Context(), args[0], args[1]))
			return nil
		}),
	}
	addReportFlags(cmd)
	return cmd
}
