package cli

import (
	"os"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// plainRunURL has no credentials, and nothing that could end a link.
var plainRunURL = lazy.Regexp(`^https?://[\w.-]+(?::\d+)?(?:/[\w.~-]+){2,}/actions/runs/\d+$`)

// runURL returns the page of the GitHub workflow's run that drift is part of, or "".
func runURL() string {
	server := strings.TrimSuffix(os.Getenv("GITHUB_SERVER_URL"), "/")
	url := server + "/" + os.Getenv("GITHUB_REPOSITORY") + "/actions/runs/" + os.Getenv("GITHUB_RUN_ID")
	if !plainRunURL().MatchString(url) {
		return ""
	}
	return url
}
