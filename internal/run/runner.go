// Package run holds the order of work: which targets, how many at once, what
// waits for what, and what a plan allows.
package run

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"refplat.org/bootstrap/internal/access"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/issuer"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/state"
)

// Options steer a run. None of them changes what a target should hold.
type Options struct {
	Selection       Selection
	Parallel        int           // targets at once; 0 picks a number that suits the work
	Timeout         time.Duration // for each target
	AllowDestroy    Allowance
	SkipIssuerCheck bool
}

// Targets at once, by default. Reading only waits on the network, while each
// Terraform needs a core and more than half a gigabyte.
const (
	defaultReaders = 16
	defaultWriters = 4
)

// Runner runs commands on one config.
type Runner struct {
	cfg      *config.Config
	platform *model.Platform
	opts     Options
	picked   targets
	progress *report.Progress
	door     *access.Door

	sessions   memo[*access.Session]
	eksIssuers memo[string]
	published  memo[issuer.Documents]
}

// New checks the selection against the config. It reaches nothing yet.
func New(cfg *config.Config, opts Options, progress *report.Progress) (*Runner, error) {
	r := &Runner{cfg: cfg, platform: model.New(cfg), opts: opts, progress: progress, door: access.New(cfg)}
	var err error
	r.picked, err = opts.Selection.pick(r.platform)
	return r, err
}

// memo remembers what was found for each key, and tries again after a failure.
type memo[T any] struct{ found sync.Map }

func (m *memo[T]) get(key string, find func() (T, error)) (T, error) {
	if value, ok := m.found.Load(key); ok {
		if value, ok := value.(T); ok {
			return value, nil
		}
	}
	value, err := find()
	if err == nil {
		m.found.Store(key, value)
	}
	return value, err
}

func (r *Runner) enter(ctx context.Context, account string) (*access.Session, error) {
	return r.sessions.get(account, func() (*access.Session, error) {
		return r.door.Enter(ctx, account, r.platform.Scope(account, model.Facts{}))
	})
}

// facts asks AWS what the config leaves open about an account and these clusters.
func (r *Runner) facts(ctx context.Context, account string, clusters ...string) (model.Facts, error) {
	facts := model.Facts{EKSIssuers: map[string]string{}}
	for _, name := range clusters {
		cluster := r.cfg.Clusters[name]
		if cluster.Issuer != "" {
			continue
		}
		url, err := r.eksIssuers.get(name, func() (string, error) {
			session, err := r.enter(ctx, account)
			if err != nil {
				return "", err
			}
			return issuer.OfEKS(ctx, session.AWS, cluster.EKS)
		})
		if err != nil {
			return facts, err
		}
		facts.EKSIssuers[name] = url
	}
	return facts, nil
}

// account returns what an account should hold, and the way in.
func (r *Runner) account(ctx context.Context, name string) (model.Account, *access.Session, error) {
	session, err := r.enter(ctx, name)
	if err != nil {
		return model.Account{}, nil, err
	}
	active := slices.DeleteFunc(slices.Clone(r.platform.ClustersOf(name)), func(c string) bool { return r.cfg.Clusters[c].Retired })
	facts, err := r.facts(ctx, name, active...)
	return r.platform.Account(name, facts), session, err
}

func (r *Runner) publishedBy(ctx context.Context, url string) (issuer.Documents, error) {
	return r.published.get(url, func() (issuer.Documents, error) { return issuer.Fetch(ctx, http.DefaultClient, url) })
}

// stateBucket returns the bucket as the config describes it, not yet opened.
func (r *Runner) stateBucket() state.Bucket {
	name := r.cfg.State.Account
	scope := r.platform.Scope(name, model.Facts{})
	return state.Bucket{
		Name: scope.StateBucket(r.cfg.State.Bucket), Scope: scope,
		Region: r.cfg.Accounts[name].Region, Route: access.Configured(r.cfg.Accounts[name], scope),
	}
}

func (r *Runner) store(ctx context.Context) (state.Store, error) {
	if r.cfg.State.Local != "" {
		return state.Folder(r.cfg.Path(r.cfg.State.Local)), nil
	}
	return r.openBucket(ctx)
}

func (r *Runner) openBucket(ctx context.Context) (*state.Bucket, error) {
	session, err := r.enter(ctx, r.cfg.State.Account)
	if err != nil {
		return nil, fmt.Errorf("reach the state bucket's account: %w", err)
	}
	return r.stateBucket().Open(session), nil
}

// limited gives one target's work its time.
func (r *Runner) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, r.opts.Timeout, fmt.Errorf("timed out after %s (--timeout)", r.opts.Timeout))
}
