//go:build integration

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

const clusterToken = "cluster-token-canary"

// cluster is an API server of Kubernetes and its etcd, with no node.
type cluster struct {
	*workspace
	address, store string
	client         *http.Client
	server         *exec.Cmd
}

func newCluster(w *workspace) *cluster {
	c := &cluster{workspace: w, address: freeAddress(), store: "http://" + freeAddress()}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	own := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	signed := must(x509.CreateCertificate(rand.Reader, own, own, key.Public(), key))
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	w.write("tls.crt", string(certificate))
	keyBlock := &pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))}
	w.write("tls.key", string(pem.EncodeToMemory(keyBlock)))
	w.write("tokens.csv", clusterToken+",admin,1,system:masters\n")
	w.write("kubeconfig", fmt.Sprintf(`current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority-data: %s}}]
users: [{name: admin, user: {token: %s}}]
`, c.address, base64.StdEncoding.EncodeToString(certificate), clusterToken))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}

	peer := "http://" + freeAddress()
	w.start(exec.Command(tool(w, "etcd-3.4.16", "bin", "etcd"), "--data-dir", w.path("etcd"),
		"--listen-client-urls", c.store, "--advertise-client-urls", c.store, "--listen-peer-urls", peer,
		"--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer), c.store+"/health", "true")
	w.Cleanup(c.stop)
	return c
}

// run starts a release in the place of the one that is running.
func (c *cluster) run(release string) {
	c.stop()
	_, port, _ := net.SplitHostPort(c.address)
	c.server = exec.Command(tool(c.workspace, "kubernetes-server-"+release, "bin", "kube-apiserver"),
		"--etcd-servers="+c.store, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-account-key-file=tls.key",
		"--service-account-signing-key-file=tls.key", "--service-account-issuer=https://"+c.address,
		"--service-cluster-ip-range=127.77.0.0/16", "--disable-admission-plugins=ServiceAccount")
	c.server.Dir = c.dir
	c.check(c.server.Start())
	for deadline := time.Now().Add(3 * time.Minute); !c.isReady(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("Kubernetes", release, "did not start")
		}
	}
}

func (c *cluster) isReady() bool {
	request := must(http.NewRequest(http.MethodGet, "https://"+c.address+"/readyz", nil))
	request.Header.Set("Authorization", "Bearer "+clusterToken)
	response, err := c.client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (c *cluster) stop() {
	if c.server != nil {
		_ = c.server.Process.Kill() // it may have ended by itself
		_ = c.server.Wait()
	}
	c.server = nil
}

// providerBinary finds a provider wherever its package puts it.
func providerBinary(w *workspace, name string) string {
	prefix := tool(w, "terraform-provider-"+name)
	return append(glob(prefix+"/bin/terraform-provider-*"), glob(prefix+"/plugins/*/*/*/*/*/terraform-provider-*")...)[0]
}

// lostBy lists the resources that a plan would create again, or fails on.
func lostBy(plan string) (addresses []string) {
	for line := range strings.Lines(plan) {
		words := strings.Fields(line)
		switch {
		case strings.HasSuffix(line, " will be created\n"):
			addresses = append(addresses, words[1])
		case len(words) == 2 && words[0] == "with":
			addresses = append(addresses, strings.TrimSuffix(words[1], ","))
		}
	}
	return addresses
}

func TestIntegrationAKubernetesUpgradeLosesWhatAPlanLoses(t *testing.T) {
	c := newCluster(serialWorkspace(t))
	for _, file := range must(txtar.ParseFile("testdata/cluster.txtar")).Files {
		c.write(file.Name, string(file.Data))
	}
	binary := providerBinary(c.workspace, "kubernetes-2.11.0")
	c.run("1.24.3")
	c.overrideProvider("kubernetes", binary)
	c.runTofu("apply", "-auto-approve").exits(0)
	const probe = "probes: [{name: cluster, refresh: {provider: {binary: %s}, config: %s, %s}}]"

	// The other providers have their own ways to ask: for protobuf first, and through another client.
	c.configure(probe, providerBinary(c.workspace, "kubernetes-3.1.0"), "{config_path: kubeconfig}",
		"import: [{type: kubernetes_config_map_v1, id: shop/settings}]")
	c.drift(0, "record")
	contains(t, c.read("snapshots/cluster.json"), "$.metadata.resourceVersion")
	c.configure(probe, providerBinary(c.workspace, "kubectl-2.1.3"), "{config_path: kubeconfig}",
		"data: [{type: kubectl_server_version}]")
	c.drift(0, "record", "--reset")
	contains(t, c.read("snapshots/cluster.json"), "$.gitVersion")

	c.configure(probe, binary, "{config_path: kubeconfig}", "state: terraform.tfstate")
	c.drift(0, "record", "--reset")
	snapshot := c.read("snapshots/cluster.json")
	contains(t, snapshot, "/apis/batch/v1beta1/", "/apis/networking.k8s.io/v1/")
	lacks(t, snapshot, "canary", "/openapi/")
	if lines := strings.Count(snapshot, "\n"); lines >= 5000 {
		t.Errorf("the snapshot has %d lines", lines)
	}
	var warned []string
	for _, f := range c.report(0, "check").Findings {
		if f.Severity == "warning" {
			warned = append(warned, f.Addresses...)
			c.drift(0, "accept", f.ID).says("is deprecated, with its removal in v1.25")
		}
	}
	c.drift(0, "check", "--fail-on", "warning")

	c.run("1.25.3")
	c.drift(1, "check").says("Apply no plan, since this API had announced its removal. Move to batch/v1 CronJob")
	var named []string
	for _, f := range c.drift(1, "check", "--format", "json").hides("canary").report().Findings {
		if f.Severity == "breaking" {
			named = append(named, f.Addresses...)
		}
	}
	lost := lostBy(c.runTofu("plan").output())
	if len(lost) == 0 {
		t.Fatal("the upgrade should cost the plan some resources")
	}
	equal(t, sorted(named), sorted(lost))
	// The manifests are lost too, though their own APIs stay.
	equal(t, sorted(warned),
		"kubernetes_cron_job.old; kubernetes_pod_disruption_budget.old; kubernetes_pod_security_policy.old")
}
