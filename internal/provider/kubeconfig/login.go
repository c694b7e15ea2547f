package kubeconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// credential is what signs a user in, as a command's ExecCredential has it.
type credential struct {
	Token       string `json:"token"`
	Certificate string `json:"clientCertificateData"`
	Key         string `json:"clientKeyData"`
}

func (u namedUser) credential(ctx context.Context, search Search) (credential, error) {
	switch {
	case u.User.Exec != nil && search.RunsNoCommand:
		return credential{}, errors.New("it signs in with a command")
	case u.User.Exec != nil:
		return u.User.Exec.run(ctx, search.Env, u.dir)
	}
	token, tokenErr := dataOrFile("", u.User.TokenFile, u.dir)
	certificate, certificateErr := dataOrFile(u.User.CertificateData, u.User.Certificate, u.dir)
	key, keyErr := dataOrFile(u.User.KeyData, u.User.Key, u.dir)
	cached := u.User.AuthProvider.Config
	granted := credential{Certificate: string(certificate), Key: string(key)}
	granted.Token = cmp.Or(strings.TrimSpace(string(token)), u.User.Token, cached["id-token"], cached["access-token"])
	return granted, errors.Join(tokenErr, certificateErr, keyErr)
}

// execPlugin is a command that prints a credential. drift runs it in the provider's place: the
// credential may be a certificate, which only drift can present, and a replay must not sign in.
type execPlugin struct {
	APIVersion string   `yaml:"apiVersion"`
	Command    string   `yaml:"command"`
	Args       []string `yaml:"args"`
	Env        []struct {
		Name  string `yaml:"name"`
		Value string `yaml:"value"`
	} `yaml:"env"`
}

func (e *execPlugin) run(ctx context.Context, env process.Environment, dir string) (credential, error) {
	const info = `{"kind": "ExecCredential", "apiVersion": %q, "spec": {"interactive": false}}`
	env = env.With(process.Environment{"KUBERNETES_EXEC_INFO": fmt.Sprintf(info, e.APIVersion)})
	for _, variable := range e.Env {
		env[variable.Name] = variable.Value
	}
	command := e.Command
	if filepath.Base(command) != command {
		command = disk.Resolve(dir, command)
	}
	cmd := process.Command(ctx, env, command, e.Args...)
	defer cmd.Kill()
	output, err := cmd.Output()
	if err != nil {
		return credential{}, fmt.Errorf("its command %s failed (%w); run it yourself to see its messages, "+
			"which drift does not repeat", filepath.Base(command), err)
	}
	var answer struct {
		Status credential `json:"status"`
	}
	if json.Unmarshal(output, &answer) != nil || answer.Status == (credential{}) {
		return credential{}, fmt.Errorf("its command %s printed no ExecCredential", filepath.Base(command))
	}
	return answer.Status, nil
}
