package demo

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"
)

// api is a cloud's servers, whose owner can make two changes to it.
type api struct {
	hasChanged atomic.Bool
}

func (a *api) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/servers", func(w http.ResponseWriter, _ *http.Request) { a.answer(w, "104") })
	mux.HandleFunc("GET /v1/servers/{id}", func(w http.ResponseWriter, r *http.Request) { a.answer(w, r.PathValue("id")) })
	return mux
}

func (a *api) answer(w http.ResponseWriter, id string) {
	image := `{"name": "debian-13", "size_gb": 10}`
	if a.hasChanged.Load() && id == "102" {
		image = "null"
	}
	zone := `"paris"`
	if a.hasChanged.Load() && id == "103" {
		zone = "null"
	}
	fmt.Fprintf(w, `{"server": {"id": %q, "load": %d, "seen_at": %q, "zone": %s, "image": %s}}`,
		id, rand.IntN(100), time.Now().Format(time.RFC3339Nano), zone, image)
}
