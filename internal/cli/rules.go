package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
)

func (a *app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "rules [ID]",
		Short:     "List the rules, or explain one",
		Args:      arguments(0, 1),
		ValidArgs: diff.RuleIDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			rules := diff.Rules()
			if len(args) == 1 {
				rule := diff.LookUp(finding.RuleID(strings.ToLower(args[0])))
				if rule == nil {
					return fmt.Errorf("no rule is called %q; %s", args[0], config.Suggest(args[0], diff.RuleIDs(), "`drift rules` lists them"))
				}
				rules = []*diff.Rule{rule}
			}
			if format, _ := cmd.Flags().GetString("format"); strings.EqualFold(format, "json") {
				return report.WriteIndented(a.Out, rules)
			}
			return a.printRules(rules)
		},
	}
}

func (a *app) printRules(rules []*diff.Rule) error {
	table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
	for _, rule := range rules {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	if len(rules) == 1 && rules[0].Advice != "" {
		fmt.Fprintf(table, "\nWhat to do: %s.\n", rules[0].Advice)
	}
	return table.Flush()
}
