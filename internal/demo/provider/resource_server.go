// Package provider reads the demo's API the way that many real providers do.
package provider

import (
	"encoding/json"
	"net/http"
)

type image struct {
	Name string `json:"name"`
}

type server struct {
	Name  string `json:"name"`
	State string `json:"state"`
	Image *image `json:"image"`
}

func getServer(api, id string) (*server, error) {
	response, err := http.Get(api + "/v1/servers/" + id)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var body struct{ Server server }
	err = json.NewDecoder(response.Body).Decode(&body)
	return &body.Server, err
}

// ReadServer refreshes a server's state.
func ReadServer(api, id string, state map[string]string) error {
	server, err := getServer(api, id)
	if err != nil {
		return err
	}
	state["name"] = server.Name
	state["image"] = server.Image.Name
	return nil
}
