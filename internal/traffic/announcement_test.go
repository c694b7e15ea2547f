package traffic

import (
	"net/http"
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
)

func TestWhatHeadersAnnounce(t *testing.T) {
	type says = schema.Announcement
	const cron = `299 - "batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob"`
	bare := says{Deprecated: true}
	june := says{Deprecated: true, Date: "2027-06-30"}
	jobs := says{Deprecated: true, API: "batch/v1beta1 CronJob", Successor: "batch/v1 CronJob", Release: "v1.25"}
	for _, c := range []struct {
		header string
		want   says
	}{
		{"Deprecation: true", bare},
		{"Deprecation: false", says{}},
		{"Deprecation: @1814313600", says{Deprecated: true, Since: "2027-06-30"}},
		{"Deprecation: Wed, 30 Jun 2027 00:00:00 GMT", says{Deprecated: true, Since: "2027-06-30"}},
		{"Deprecation: @99999999999999999999", bare},
		{"Sunset: canary", bare},
		{"Sunset: Wed, 30 Jun 2027 23:59:59 GMT", june},
		{"Sunset: Wed, 30 Jun 2027 23:59:59 UTC", june},
		{"Sunset: Thu, 1 Jul 2027 01:00:00 +0200", june},
		{"Sunset: Wednesday, 30-Jun-27 00:00:00 GMT", june},
		{"Sunset: Wed Jun 30 00:00:00 2027", june},
		{"Sunset: 2027-06-30T00:00:00Z", june},
		{"Sunset: 2028-01-01\nSunset: @1814313600", june},
		{"Warning: " + cron, jobs},
		{`Warning: 299 - "unknown field \"canary, 299 - \"", ` + cron + ` "Wed, 30 Jun 2027 00:00:00 GMT"`, jobs},
		{`Warning: 299 - "v1 ComponentStatus is deprecated in v1.19+"`, says{Deprecated: true, API: "v1 ComponentStatus"}},
		{
			`Warning: 299 - "canary.test/v1beta1 Canary is deprecated; use canary.test/v1 Canary"`,
			says{Deprecated: true, Successor: "v1"},
		},
		{`Warning: 299 - "canary.test/v1beta1 Canary is deprecated; use canary"`, bare},
		{`Warning: 299 api.test "Deprecated API"`, bare},
		{`Warning: 299 - "The endpoint /canary is deprecated, and will be removed on 2027-06-30"`, june},
		{`Warning: This API will be removed in version 8.0.`, says{Deprecated: true, Release: "8.0"}},
		{`Warning: 110 - "Response is Stale"`, says{}},
		{`Warning: 299 - "spec.api: deprecated since v1.19, unavailable in v1.27+"`, says{}},
		{`Warning: 299 - "annotation \"this API is deprecated\" is deprecated"`, says{}},
	} {
		header := http.Header{}
		for line := range strings.SplitSeq(c.header, "\n") {
			name, value, _ := strings.Cut(line, ": ")
			header.Add(name, value)
		}
		if got := AnnouncementIn(header); got != c.want {
			t.Errorf("%s\ngives %+v, want %+v", c.header, got, c.want)
		}
	}
}

func FuzzAnnouncement(f *testing.F) {
	f.Add(`299 - "batch/v1beta1 CronJob is deprecated; removed on 2027-06-30"`)
	f.Fuzz(func(t *testing.T, value string) {
		a := AnnouncementIn(http.Header{"Deprecation": {value}, "Sunset": {value}, "Warning": {value}})
		for _, day := range []schema.Day{a.Since, a.Date} {
			if day != "" && new(schema.Day).UnmarshalText([]byte(day)) != nil {
				t.Errorf("a snapshot could not be read with the day %q", day)
			}
		}
	})
}
