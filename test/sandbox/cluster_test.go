//go:build e2e

package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"refplat.org/bootstrap/test/sandbox"
)

const clusterAccount = "000000000008"

func TestCluster(t *testing.T) {
	config := filepath.Join(t.TempDir(), "platform.yaml")
	content := "accounts: {a: {id: '" + clusterAccount + "', profile: a}}\nclusters: {c: {account: a, eks: c}}"
	if err := os.WriteFile(config, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := sb.Provision(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	cluster := sb.Cluster("c")
	defer cluster.Stop()

	t.Run("writes are the kubeconfig's only", func(t *testing.T) {
		run(t, "kubectl", "create", "configmap", "real")
		run(t, "kubectl", "create", "configmap", "dry", "--dry-run=server")
		run(t, "kubectl", "auth", "can-i", "get", "pods")
		maps := must(kubernetes.NewForConfig(cluster.RESTConfig())).CoreV1().ConfigMaps("default")
		equal(t, "delete", nil, maps.Delete(t.Context(), "real", metav1.DeleteOptions{}))
		equal(t, "writes", []sandbox.Write{
			{Verb: "create", Resource: "configmaps", Namespace: "default", Name: "real", Status: 201},
		}, must(cluster.Writes()))
	})

	t.Run("RBAC binds an impersonated user", func(t *testing.T) {
		tenant := cluster.RESTConfig()
		tenant.Impersonate.UserName = "tenant"
		_, err := must(kubernetes.NewForConfig(tenant)).CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
		equal(t, "forbidden", true, apierrors.IsForbidden(err))
	})

	t.Run("web identity needs every link", func(t *testing.T) { testWebIdentity(t, cluster.Issuer) })
}

func testWebIdentity(t *testing.T, issuer string) {
	ctx, cfg, host := t.Context(), sb.AWS.Config(clusterAccount), strings.TrimPrefix(issuer, "https://")
	role := must(iam.NewFromConfig(cfg).CreateRole(ctx, &iam.CreateRoleInput{
		RoleName: new("deployer"),
		AssumeRolePolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRoleWithWebIdentity",
			"Principal":{"Federated":"arn:aws:iam::` + clusterAccount + `:oidc-provider/` + host + `"},
			"Condition":{"StringEquals":{"` + host + `:sub":"system:serviceaccount:default:default"}}}]}`),
	})).Role
	assume := func(account, audience string) string {
		token := strings.TrimSpace(run(t, "kubectl", "create", "token", account, "--audience", audience))
		return code(sts.NewFromConfig(cfg).AssumeRoleWithWebIdentity(ctx, &sts.AssumeRoleWithWebIdentityInput{
			RoleArn: role.Arn, RoleSessionName: new("test"), WebIdentityToken: &token,
		}))
	}

	equal(t, "no OIDC provider", "InvalidIdentityToken", assume("default", "sts"))
	must(iam.NewFromConfig(cfg).CreateOpenIDConnectProvider(ctx, &iam.CreateOpenIDConnectProviderInput{Url: &issuer, ClientIDList: []string{"sts"}}))
	equal(t, "all in place", "", assume("default", "sts"))
	equal(t, "another audience", "InvalidIdentityToken", assume("default", "other"))
	run(t, "kubectl", "create", "serviceaccount", "other")
	equal(t, "another subject", "AccessDenied", assume("other", "sts"))
	sb.Web.PublishIssuer(issuer)
	equal(t, "another key published", "InvalidIdentityToken", assume("default", "sts"))
}
