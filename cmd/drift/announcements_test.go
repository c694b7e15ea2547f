package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

func TestAnAnnouncedRemovalIsReportedUntilItIsAccepted(t *testing.T) {
	w := newWorkspace(t)
	var daysLeft atomic.Int64
	w.configure("probes: [{name: vms, http: {url: %s/vms}}]", w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Sunset", time.Now().AddDate(0, 0, int(daysLeft.Load())).UTC().Format(http.TimeFormat))
		rw.Header().Set("Warning", `299 - "unknown field \"canary\""`)
		if daysLeft.Load() < 0 {
			rw.WriteHeader(http.StatusGone)
		}
		fmt.Fprint(rw, `{"a":1}`)
	}))
	daysLeft.Store(90)
	id := w.report(0, "record").Findings[0].ID
	w.drift(0, "accept", id).says("The endpoint is deprecated, with its removal on ")
	w.drift(0, "record", "--fail-on", "warning")
	w.drift(0, "check", "--fail-on", "warning")
	lacks(t, w.read("snapshots/vms.json"), "canary")

	daysLeft.Store(10)
	w.setenv("GITHUB_SERVER_URL", "https://git.test")
	w.setenv("GITHUB_REPOSITORY", "acme/infra")
	w.setenv("GITHUB_RUN_ID", "7")
	w.drift(1, "check", "--dry-run").says(id[:7], "<https://git.test/acme/infra/actions/runs/7|").hides("canary")
	daysLeft.Store(-1)
	w.drift(1, "check").says("[endpoint-deprecated]", "GET /vms 410")
}
