package gate

import (
	"os"

	"github.com/go-json-experiment/json"
)

// isForksPullRequest reports whether this is a run to which GitHub gives no secrets.
func isForksPullRequest() bool {
	event, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	return err == nil && isFromFork(event)
}

// isFromFork takes the JSON of the event that started a workflow.
func isFromFork(event []byte) bool {
	type side struct {
		Repo struct {
			FullName string `json:"full_name"`
			Fork     bool   `json:"fork"`
		} `json:"repo"`
	}
	var parsed struct {
		PullRequest struct {
			Head side `json:"head"`
			Base side `json:"base"`
		} `json:"pull_request"`
	}
	if json.Unmarshal(event, &parsed) != nil {
		return false
	}
	head := parsed.PullRequest.Head.Repo
	base := parsed.PullRequest.Base.Repo
	// A repository that is itself a fork has its secrets for its own branches.
	if base.FullName != "" {
		return head.FullName != base.FullName
	}
	return head.Fork
}
