package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
)

func (c *Cluster) startControlPlane(ctx context.Context, publish bool) error {
	port := freePort()
	c.server = "https://127.0.0.1:" + port
	if err := c.writeControlPlaneFiles(); err != nil {
		return err
	}
	var err error
	if c.kube, err = kubernetes.NewForConfig(c.restConfig(c.tokens[kubeletUser])); err != nil {
		return err
	}
	if c.dynamic, err = dynamic.NewForConfig(c.restConfig(c.tokens[kubeletUser])); err != nil {
		return err
	}

	etcd, err := c.startEtcd(ctx)
	if err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, port, etcd, publish); err != nil {
		return err
	}
	if err := c.bindAdmin(ctx); err != nil {
		return err
	}
	return c.startControllers(ctx)
}

func (c *Cluster) writeControlPlaneFiles() error {
	var err error
	if c.ca, err = newAuthority("sandbox cluster"); err != nil {
		return err
	}
	serving, err := c.ca.issue("127.0.0.1")
	if err != nil {
		return err
	}
	signingKey, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	var users []byte
	for user, token := range c.tokens {
		groups := ""
		if user == TestUser || user == kubeletUser {
			groups = ",system:masters"
		}
		users = fmt.Appendf(users, "%s,%s,%[2]s%s\n", token, user, groups)
	}
	if err := c.writeKubeconfig(c.path("controllers.kubeconfig"), c.tokens[controllersUser], ""); err != nil {
		return err
	}
	return writeFiles(c.Dir, map[string][]byte{
		"serving.crt": serving.cert,
		"serving.key": serving.key,
		"signing.key": encodePEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(signingKey)),
		"users.csv":   users,
		"audit.yaml":  []byte(auditPolicy),
	})
}

// daemon starts a program that lives as long as the cluster, and waits until it is ready.
func (c *Cluster) daemon(ctx context.Context, ready func(context.Context) error, program string, args ...string) error {
	p, err := startProcess(c.command(program, args...), c.path(program+".log"))
	if err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, p.stop)
	return p.await(ctx, ready)
}

func (c *Cluster) startEtcd(ctx context.Context) (string, error) {
	port := freePort()
	client, peer := "http://127.0.0.1:"+port, "http://127.0.0.1:"+freePort()
	return client, c.daemon(ctx, listening(port), "etcd",
		"--data-dir=etcd",
		"--unsafe-no-fsync",
		"--listen-client-urls="+client,
		"--advertise-client-urls="+client,
		"--listen-peer-urls="+peer,
		"--initial-advertise-peer-urls="+peer,
		"--initial-cluster=default="+peer,
	)
}

func (c *Cluster) startAPIServer(ctx context.Context, port, etcd string, publish bool) error {
	args := []string{
		"--etcd-servers=" + etcd,
		"--bind-address=127.0.0.1",
		"--secure-port=" + port,
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", // An Endpoints object may not hold a loopback address.
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=serving.crt",
		"--tls-private-key-file=serving.key",
		"--token-auth-file=users.csv",
		"--authorization-mode=RBAC",
		"--service-account-issuer=" + c.Issuer,
		"--service-account-key-file=signing.key",
		"--service-account-signing-key-file=signing.key",
		"--audit-policy-file=audit.yaml",
		"--audit-log-path=" + auditLog,
		"--enable-priority-and-fairness=false",
	}
	if publish {
		args = append(args, "--service-account-jwks-uri="+strings.TrimSuffix(c.Issuer, "/")+KeySetPath)
	}
	ready := func(ctx context.Context) error {
		return c.kube.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	}
	return c.daemon(ctx, ready, "kube-apiserver", args...)
}

func (c *Cluster) bindAdmin(ctx context.Context) error {
	_, err := c.kube.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "sandbox-admin"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: AdminUser}},
	}, metav1.CreateOptions{})
	return err
}

func (c *Cluster) startControllers(ctx context.Context) error {
	ready := func(ctx context.Context) error {
		_, err := c.kube.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		return err
	}
	return c.daemon(ctx, ready, "kube-controller-manager",
		"--kubeconfig=controllers.kubeconfig",
		"--controllers=garbagecollector,namespace,clusterrole-aggregation,serviceaccount",
		// Each controller then acts under the name that admission rules must exempt.
		"--use-service-account-credentials",
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=500",
	)
}
