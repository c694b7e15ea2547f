package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drift/drift/internal/alert"
	"github.com/drift/drift/internal/report"
)

func addAlertFlags(cmd *cobra.Command) {
	cmd.Flags().Bool("dry-run", false, "print the Slack message instead of sending it")
	cmd.Flags().String("memory", "",
		"`file` that remembers what Slack was told (default in .drift, beside the configuration)")
}

// beginAlerting returns nil unless Slack is to hear of this run.
func (in *invocation) beginAlerting(notify bool) *alert.Run {
	if !notify || isSet(in.cmd, "dry-run") {
		return nil
	}
	run, sent := alert.Begin(in.cmd.Context(), in.config)
	in.noteSent(sent)
	return run
}

func (in *invocation) noteSent(sent *alert.Message) {
	if sent != nil {
		fmt.Fprintln(in.Err, "Sent to Slack:", sent.Preview()[0])
	}
}

// conclude alerts, if there is a run to alert of, and writes the report.
func (in *invocation) conclude(r *report.Report, run *alert.Run) {
	ctx := in.cmd.Context()
	switch {
	case isSet(in.cmd, "dry-run"):
		in.preview(r)
	case run != nil && ctx.Err() == nil: // an interrupted run says nothing about the probes
		sent := run.Notify(ctx, r, in.options)
		in.finish(r)
		in.noteSent(sent)
	default:
		in.finish(r)
	}
}

func (in *invocation) preview(r *report.Report) {
	draft := alert.Draft(in.config, r, in.options)
	if draft != nil {
		// slack-go's blocks are written for encoding/json.
		payload, err := json.Marshal(draft)
		r.Slack = payload
		r.Fail("", err)
	}
	in.finish(r)
	out := in.Err
	if strings.EqualFold(in.config.Format, "text") {
		out = in.Out
	}
	printDraft(out, draft)
}

func printDraft(out io.Writer, draft *alert.Message) {
	if draft == nil {
		fmt.Fprintln(out, "\nNothing is new, so Slack would get no message.")
		return
	}
	fmt.Fprintln(out, "\nSlack would get:")
	for _, line := range draft.Preview() {
		fmt.Fprintln(out, strings.TrimRight("  │ "+line, " "))
	}
}
