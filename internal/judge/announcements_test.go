package judge

import (
	"testing"
	"time"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/snapshot"
)

// announcing returns a set in which two endpoints end on a day, and one does not.
func announcing(date schema.Day) *schema.Set {
	set := schema.NewSet(schema.Responses)
	for _, route := range []string{"/vms", "/disks", "/keys"} {
		c := &schema.Contract{ID: schema.Call{Method: "GET", Route: route}.Answered(404)}
		if route != "/keys" {
			c.Announced = schema.Announcement{Deprecated: true, Date: date}
		}
		set.Add(c)
	}
	return set
}

func TestAnAnnouncementComesBackWhenItGetsWorse(t *testing.T) {
	j := New(config.Defaults(), &Focus{}, nil)
	known := announcing("")
	ids := map[string]bool{}
	for _, step := range []struct {
		what, today string
		date        schema.Day
		want        string
	}{
		{"it was there at record", "2027-01-01", "", "warning"},
		{"it was accepted", "2027-01-01", "", ""},
		{"it gets a date", "2027-01-01", "2027-07-31", "warning"},
		{"it is put off", "2027-01-01", "2027-12-31", ""},
		{"it moves closer", "2027-01-01", "2027-07-01", "warning"},
		{"31 days are left", "2027-05-31", "2027-07-01", ""},
		{"30 days are left", "2027-06-01", "2027-07-01", "breaking"},
		{"its day has passed", "2027-08-01", "2027-07-01", ""},
	} {
		j.now, _ = time.Parse(time.DateOnly, step.today)
		findings := j.Announced("vms", known, announcing(step.date)).Findings
		got := ""
		for _, f := range findings {
			got += f.Severity.String()
			ids[f.ID] = true
		}
		if got != step.want {
			t.Errorf("%s: got %q, want %q", step.what, got, step.want)
		}
		accept.WaiveAnnounced(known, findings)
		var err error
		known, err = snapshot.Reload(accept.All(known, announcing(step.date)))
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(ids) != 1 {
		t.Errorf("one announcement had the ids %v", ids)
	}
}

func TestAnOlderSnapshotHasAcceptedAnAnnouncementButNotItsDate(t *testing.T) {
	known, err := snapshot.Decode([]byte(`{"drift": "snapshot", "format": 2, "probe": "vms", "kind": "responses",
		"contracts": {"GET /vms 200": {"deprecated": true}, "GET /disks 200": {"deprecated": true}}}`))
	if err != nil {
		t.Fatal(err)
	}
	j := New(config.Defaults(), &Focus{}, nil)
	for date, want := range map[schema.Day]int{"": 0, "2999-01-01": 1} {
		if got := len(j.Announced("vms", known, announcing(date)).Findings); got != want {
			t.Errorf("with the date %q, there are %d findings", date, got)
		}
	}
}
