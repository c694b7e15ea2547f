package demo

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"
)

// api is a cloud's servers, whose owner can make one change to it.
type api struct {
	imagesRetired atomic.Bool
}

func (a *api) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/servers/{id}", func(w http.ResponseWriter, r *http.Request) {
		image := `{"name": "debian-13", "size_gb": 10}`
		if a.imagesRetired.Load() && r.PathValue("id") == "102" {
			image = "null"
		}
		fmt.Fprintf(w, `{"server": {"name": "web-%d", "state": "running", "seen_at": %q, "image": %s}}`,
			rand.IntN(100), time.Now().Format(time.RFC3339Nano), image)
	})
	return mux
}
