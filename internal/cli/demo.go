package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch drift catch a change in a small API on this machine",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Run(a.Out, func(want int, args ...string) error {
				if got := Run(cmd.Context(), args, a.Streams); got != want {
					return fmt.Errorf("`drift %s` exited %d in the demo, where it should exit %d", args[0], got, want)
				}
				return nil
			})
		},
	}
}
