// Package provider reads the demo's API the way that many real providers do.
package provider

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
)

type image struct {
	Name string `json:"name"`
}

type server struct {
	ID    string `json:"id"`
	Zone  string `json:"zone"`
	Image *image `json:"image"`
}

// ReadServer refreshes a server's state.
func ReadServer(api string, state map[string]string) error {
	response, err := http.Get(api + "/v1/servers/" + state["id"])
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return setState(state, response.Body)
}

func setState(state map[string]string, answer io.Reader) error {
	var body struct{ Server server }
	if err := json.NewDecoder(answer).Decode(&body); err != nil {
		return err
	}
	server := body.Server
	state["image"] = server.Image.Name
	state["zone"] = server.Zone
	state["id"] = server.ID
	return nil
}

// CreateServer makes the server that a plan describes, and fills in the rest of its state.
func CreateServer(api string, state map[string]string) error {
	body, err := json.Marshal(map[string]string{"zone": state["zone"]})
	if err != nil {
		return err
	}
	response, err := http.Post(api+"/v1/servers", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return setState(state, response.Body)
}
