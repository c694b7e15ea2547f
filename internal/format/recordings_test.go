package format_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/difftest"
	"github.com/drift/drift/internal/support/formattest"
	"github.com/drift/drift/internal/support/recordingtest"
)

func TestEveryRecordingFormatHoweverSaved(t *testing.T) {
	get := recordingtest.Get
	for name, write := range map[string]func(...recordingtest.Call) string{
		"har":          recordingtest.HAR,
		"cassette":     recordingtest.Cassette,
		"old cassette": recordingtest.OldCassette,
		"json log":     recordingtest.JSONLog,
		"text log":     recordingtest.TextLog,
		"dump log":     recordingtest.DumpLog,
		"json lines":   recordingtest.JSONLines,
	} {
		before := write(get("/vms/1?a=b", `{"disk":{"gb":1},"note":"a \"b\" \\ c"}`))
		after := write(get("/vms/2", `{"disk":{"gb":1},"note":"x=y"}`), get("/vms/3", `{"disk":null,"note":"é"}`))
		for saving, save := range recordingtest.Savings {
			found := difftest.Findings(formattest.Read(t, before), formattest.Read(t, save(after)))
			got := formattest.Harmful(found)
			if got != "became-null $.disk" || !strings.Contains(found[0].Message, "1 of 2 responses") {
				t.Errorf("%s, %s: got %s", name, saving, got)
			}
		}
	}
}
