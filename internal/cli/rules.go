package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
)

func (a *app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "rules [ID]",
		Short:     "List the rules, or explain one",
		Args:      arguments(0, 1),
		ValidArgs: rules.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			shown := rules.All()
			if len(args) == 1 {
				rule := rules.LookUp(finding.RuleID(strings.ToLower(args[0])))
				if rule == nil {
					advice := config.Suggest(args[0], rules.IDs(), "`drift rules` lists them")
					return fmt.Errorf("no rule is called %q; %s", args[0], advice)
				}
				shown = []*rules.Rule{rule}
			}
			if format, _ := cmd.Flags().GetString("format"); strings.EqualFold(format, "json") {
				return report.WriteIndented(a.Out, shown)
			}
			return a.printRules(shown)
		},
	}
}

func (a *app) printRules(shown []*rules.Rule) error {
	table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
	for _, rule := range shown {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	if len(shown) == 1 && shown[0].Advice != "" {
		fmt.Fprintf(table, "\nWhat to do: %s.\n", shown[0].Advice)
	}
	return table.Flush()
}
