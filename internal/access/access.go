// Package access finds the way into each account, and makes sure that the
// credentials it ends with are that account's.
package access

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
)

// Route is the way into an account, for a program that finds its own credentials.
type Route struct {
	Profile string
	RoleARN string
}

// Session is access to one account.
type Session struct {
	AWS     aws.Config
	Account string
	Route   Route
}

// Door opens the accounts of one config.
type Door struct {
	cfg *config.Config

	mu      sync.Mutex
	callers map[string]func() (*Session, error) // by profile
}

// New returns a Door. It reads no credentials until it is first used.
func New(cfg *config.Config) *Door {
	return &Door{cfg: cfg, callers: map[string]func() (*Session, error){}}
}

// Configured returns the route that the config gives, without asking who calls.
func Configured(entry *config.Account, scope names.Scope) Route {
	route := Route{Profile: entry.Profile}
	if entry.AccessRole != "" {
		route.RoleARN = scope.RoleARN(entry.AccessRole)
	}
	return route
}

// Enter returns a session in the account with this entry name.
func (d *Door) Enter(ctx context.Context, name string, scope names.Scope) (*Session, error) {
	entry := d.cfg.Accounts[name]
	route := Configured(entry, scope)
	caller, err := d.caller(ctx, route.Profile)
	if err != nil {
		return nil, err
	}
	session := *caller
	if caller.Account != scope.Account {
		if route.RoleARN == "" {
			return nil, fmt.Errorf("the credentials are for account %s, not %s; use that account's, or set accounts.%s.profile or .accessRole",
				caller.Account, scope.Account, name)
		}
		if session, err = assume(ctx, caller, scope.Account, route.RoleARN); err != nil {
			return nil, err
		}
	}
	session.AWS.Region = entry.Region
	return &session, nil
}

// caller returns the session that a profile, or the default chain, starts in.
func (d *Door) caller(ctx context.Context, profile string) (*Session, error) {
	d.mu.Lock()
	if d.callers[profile] == nil {
		d.callers[profile] = sync.OnceValues(func() (*Session, error) { return d.identify(ctx, profile) })
	}
	load := d.callers[profile]
	d.mu.Unlock()
	return load()
}

func (d *Door) identify(ctx context.Context, profile string) (*Session, error) {
	cfg, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithRegion(d.cfg.Region), awsconfig.WithSharedConfigProfile(profile), awsconfig.WithAppID("bootstrap"),
		awsconfig.WithHTTPClient(httpClient()), awsconfig.WithRetryer(newRetryer), awsconfig.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("load AWS settings: %w", err)
	}
	cfg.HTTPClient = shared(cfg.HTTPClient)
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no usable AWS credentials; set AWS_PROFILE or sign in: %w", err)
	}
	who, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return nil, fmt.Errorf("ask AWS whose credentials these are: %w", err)
	}
	return &Session{AWS: cfg, Account: aws.ToString(who.Account), Route: Route{Profile: profile}}, nil
}

func assume(ctx context.Context, from *Session, account, roleARN string) (Session, error) {
	provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(from.AWS), roleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = "bootstrap", time.Hour
	})
	session := Session{AWS: from.AWS.Copy(), Account: account, Route: from.Route}
	session.Route.RoleARN = roleARN
	session.AWS.Credentials = aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) {
		o.ExpiryWindow = 30 * time.Minute // Whatever is handed to Terraform must outlast its run.
	})
	if _, err := session.AWS.Credentials.Retrieve(ctx); err != nil {
		return Session{}, fmt.Errorf("assume %s from account %s; check that the role exists and trusts the caller: %w", roleARN, from.Account, err)
	}
	return session, nil
}
