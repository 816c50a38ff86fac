package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// ClusterOptions describes a cluster to start.
type ClusterOptions struct {
	// Name is also the name of its kubeconfig context.
	Name string
	// Issuer of its service account tokens. Default: https://oidc.example.com/<Name>.
	Issuer string
	// Unpublished keeps the issuer's documents off the web.
	Unpublished bool
}

// Cluster is a real Kubernetes control plane with a stand-in for the kubelet.
type Cluster struct {
	Name   string
	Issuer string
	// Dir holds the logs. Those of the stand-ins are in stand-ins.log.
	Dir string

	sb     *Sandbox
	server string
	ca     keyPair
	tokens map[string]string // By user.
	log    *log.Logger

	// The kubelet stand-in's clients.
	kube    kubernetes.Interface
	dynamic dynamic.Interface

	stopOnce sync.Once
	cleanups []func()
}

// The users of a cluster.
const (
	// AdminUser is the kubeconfig's. It is bound to cluster-admin but, as on EKS, is not in system:masters.
	AdminUser = "admin"
	// TestUser is RESTConfig's, and is in system:masters.
	TestUser = "test"

	kubeletUser     = "kubelet-stand-in"
	controllersUser = "system:kube-controller-manager"
)

// StartCluster starts an empty cluster and adds its context to the kubeconfig.
// The first becomes the current context. It may be called concurrently.
func (sb *Sandbox) StartCluster(ctx context.Context, opts ClusterOptions) (*Cluster, error) {
	// An EKS context is usually an ARN, which has a slash.
	dir, err := os.MkdirTemp(sb.Dir, "cluster-"+filepath.Base(opts.Name)+"-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{
		Name: opts.Name, Issuer: cmp.Or(opts.Issuer, "https://oidc.example.com/"+opts.Name), Dir: dir,
		sb: sb, tokens: map[string]string{},
	}
	for _, user := range []string{AdminUser, TestUser, kubeletUser, controllersUser} {
		c.tokens[user] = SecretMarker + rand.Text()
	}
	if err := c.start(ctx, !opts.Unpublished); err != nil {
		c.Stop()
		return nil, fmt.Errorf("start cluster %s: %w", c.Name, err)
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, publish bool) error {
	logFile, err := os.Create(c.path("stand-ins.log"))
	if err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, func() { _ = logFile.Close() })
	c.log = log.New(logFile, "", log.Ltime|log.Lmicroseconds)

	if err := c.startControlPlane(ctx, publish); err != nil {
		return err
	}
	if publish {
		if err := c.publishIssuer(ctx); err != nil {
			return err
		}
	}
	c.cleanups = append(c.cleanups, background(context.WithoutCancel(ctx), c.runKubelet))
	return c.sb.register(c)
}

// Stop ends the cluster for good. Its context stays, leading nowhere, as after an outage.
func (c *Cluster) Stop() {
	c.stopOnce.Do(func() {
		for _, cleanup := range slices.Backward(c.cleanups) {
			cleanup()
		}
	})
}

// Cluster returns the cluster with this context name, or nil.
func (sb *Sandbox) Cluster(name string) *Cluster {
	sb.mu.Lock()
	defer sb.mu.Unlock()
	return sb.clusters[name]
}

// RESTConfig returns access as TestUser, whose writes Writes leaves out.
func (c *Cluster) RESTConfig() *rest.Config { return c.restConfig(c.tokens[TestUser]) }

func (c *Cluster) restConfig(token string) *rest.Config {
	return &rest.Config{
		Host: c.server, BearerToken: token,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.ca.cert},
		QPS:             -1, // No client-side rate limit.
		WarningHandler:  rest.NoWarnings{},
	}
}

func (c *Cluster) addContext(config *clientcmdapi.Config, token string) {
	config.Clusters[c.Name] = &clientcmdapi.Cluster{Server: c.server, CertificateAuthorityData: c.ca.cert}
	config.AuthInfos[c.Name] = &clientcmdapi.AuthInfo{Token: token}
	config.Contexts[c.Name] = &clientcmdapi.Context{Cluster: c.Name, AuthInfo: c.Name}
	config.CurrentContext = cmp.Or(config.CurrentContext, c.Name)
}

func (c *Cluster) writeKubeconfig(path, token, namespace string) error {
	config := clientcmdapi.NewConfig()
	c.addContext(config, token)
	config.Contexts[c.Name].Namespace = namespace
	return clientcmd.WriteToFile(*config, path)
}

func (sb *Sandbox) register(c *Cluster) error {
	sb.mu.Lock()
	defer sb.mu.Unlock()
	if sb.clusters[c.Name] != nil {
		return fmt.Errorf("the name %q is taken", c.Name)
	}
	config, err := clientcmd.LoadFromFile(sb.path("kubeconfig"))
	if err != nil {
		return err
	}
	c.addContext(config, c.tokens[AdminUser])
	content, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	sb.clusters[c.Name] = c
	return replaceFile(sb.path("kubeconfig"), content)
}

func (c *Cluster) publishIssuer(ctx context.Context) error {
	for _, path := range []string{DiscoveryPath, KeySetPath} {
		document, err := c.kube.Discovery().RESTClient().Get().AbsPath(path).DoRaw(ctx)
		if err != nil {
			return fmt.Errorf("get %s: %w", path, err)
		}
		c.sb.Web.Put(strings.TrimSuffix(c.Issuer, "/")+path, document)
	}
	return nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir, name) }

// command prepares one of the tools, with nothing of the user's environment.
func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.sb.Tools, "bin", program), args...)
	cmd.Dir = c.Dir
	cmd.Env = append(c.sb.Web.env(), "HOME="+c.Dir, "AWS_EC2_METADATA_DISABLED=true")
	return cmd
}
