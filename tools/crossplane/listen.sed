# Crossplane's metrics and health servers listen on every interface, and the RBAC
# manager's on a fixed port, so two sandboxes would collide. No flag changes that.
s|fmt.Sprintf(":%d", c.MetricsPort)|"0"|
s|fmt.Sprintf(":%d", c.HealthProbePort)|fmt.Sprintf("127.0.0.1:%d", c.HealthProbePort)|
/LeaderElectionID: *"crossplane-leader-election-rbac"/a\
Metrics: metricsserver.Options{BindAddress: "0"},
/rbaccontroller "github.com/a\
metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

# Use the edited copies of those two commands.
s|/v2/cmd/crossplane/core"|/v2/sandbox/core"|
s|/v2/cmd/crossplane/rbac"|/v2/sandbox/rbac"|
