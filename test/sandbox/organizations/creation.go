package organizations

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// Creation is a CreateAccount request that was accepted.
type Creation struct {
	Name, Email string
	State       types.CreateAccountState
	Reason      types.CreateAccountFailureReason
	Requested   time.Time
	Ends        time.Time
}

type creation struct {
	Creation
	id, role string
	tags     tags
	doom     types.CreateAccountFailureReason // Known from the start, but told at the end.
}

func (c *creation) inProgress() bool { return c.State == types.CreateAccountStateInProgress }

// wire has no email and no tags, as at AWS: only the name says what a request is for.
func (c *creation) wire() object {
	status := object{"Id": c.id, "AccountName": c.Name, "State": c.State, "RequestedTimestamp": timestamp(c.Requested)}
	if c.inProgress() {
		return status
	}
	status["CompletedTimestamp"] = timestamp(c.Ends)
	if c.State == types.CreateAccountStateFailed {
		status["FailureReason"] = c.Reason
	} else {
		status["AccountId"] = AccountID(c.Email)
	}
	return status
}

// AccountID returns the id that CreateAccount gives to the account with an email.
func AccountID(email string) string { return digits(strings.ToLower(email)) }

var (
	accountNameForm = regexp.MustCompile(`^[ -~]+$`)
	roleNameForm    = regexp.MustCompile(`^[\w+=,.@-]+$`)
	// The request is checked loosely; the documented rules fail the creation later.
	emailForm  = regexp.MustCompile(`^[^\s@]+@[^\s@]+\.[^\s@]+$`)
	validEmail = regexp.MustCompile(`^[^.][^[:^ascii:]"'()<>\[\]:;,\\|%&]*@[a-zA-Z0-9][a-zA-Z0-9.-]*[a-zA-Z0-9]$`)
)

func (o *Organization) createAccount(in input) (object, *Fault) {
	c := &creation{
		Creation: Creation{Name: in.AccountName, Email: in.Email, State: types.CreateAccountStateInProgress, Requested: o.now},
		id:       fmt.Sprintf("car-%032x", len(o.creations)+1),
		role:     cmp.Or(in.RoleName, DefaultAccessRole),
		tags:     tags{},
	}
	if fault := cmp.Or(
		checkText("AccountName", c.Name, 1, 50, accountNameForm),
		checkText("Email", c.Email, 6, 64, emailForm),
		checkText("RoleName", c.role, 1, 64, roleNameForm),
		c.tags.set(in),
	); fault != nil {
		return nil, fault
	}
	if count(o.creations, (*creation).inProgress) >= MaxCreationsInProgress {
		return nil, violation(types.ConstraintViolationExceptionReasonAccountCreationRateLimitExceeded, "You attempted to exceed the number of accounts that can be in progress at a time.")
	}
	if o.isFull() {
		return nil, violation(types.ConstraintViolationExceptionReasonAccountNumberLimitExceeded, "You attempted to exceed the limit on the number of accounts in an organization.")
	}

	takes := o.settings.CreationTime
	if o.settings.CreationTimeFor != nil {
		takes = o.settings.CreationTimeFor(c.Email)
	}
	c.Ends, c.doom = o.now.Add(takes), o.doom(c)
	o.creations = append(o.creations, c)
	return object{"CreateAccountStatus": c.wire()}, nil
}

func (o *Organization) isFull() bool {
	return o.settings.AccountQuota > 0 && count(o.nodes, (*node).isAccount) >= o.settings.AccountQuota
}

// doom returns why a new request will fail, as far as that is known already.
func (o *Organization) doom(c *creation) types.CreateAccountFailureReason {
	if o.settings.FailCreation != nil {
		if reason := o.settings.FailCreation(c.Email); reason != "" {
			return reason
		}
	}
	sameEmail := func(email string) bool { return strings.EqualFold(email, c.Email) }
	repeats := func(other *creation) bool {
		return other.inProgress() && other.Name == c.Name && sameEmail(other.Email)
	}
	switch {
	case !validEmail.MatchString(c.Email):
		return types.CreateAccountFailureReasonInvalidEmail
	case slices.ContainsFunc(o.settings.TakenEmails, sameEmail):
		return types.CreateAccountFailureReasonEmailAlreadyExists
	case slices.ContainsFunc(o.creations, repeats):
		return types.CreateAccountFailureReasonConcurrentAccountModification
	}
	return ""
}

// finishCreations goes in order of ending, so that who wins an email or the last
// place doesn't depend on when someone looked.
func (o *Organization) finishCreations() {
	var ended []*creation
	for _, c := range o.creations {
		if c.inProgress() && o.due(c.Ends) {
			ended = append(ended, c)
		}
	}
	slices.SortStableFunc(ended, func(a, b *creation) int { return a.Ends.Compare(b.Ends) })
	for _, c := range ended {
		c.State = types.CreateAccountStateFailed
		switch {
		case c.doom != "":
			c.Reason = c.doom
		case o.hasEmail(c.Email):
			c.Reason = types.CreateAccountFailureReasonEmailAlreadyExists
		case o.isFull():
			c.Reason = types.CreateAccountFailureReasonAccountLimitExceeded
		default:
			c.State = types.CreateAccountStateSucceeded
			n := o.addAccount(o.byID[RootID], Account{ID: AccountID(c.Email), Name: c.Name, Email: c.Email, Tags: c.tags})
			n.joined, n.accessRole, n.roleReady = c.Ends, c.role, c.Ends.Add(o.settings.RoleDelay)
		}
	}
}

func (o *Organization) describeCreation(in input) (object, *Fault) {
	for _, c := range o.creations {
		if c.id == in.CreateAccountRequestID {
			return object{"CreateAccountStatus": c.wire()}, nil
		}
	}
	return nil, notFound("CreateAccountStatus", in.CreateAccountRequestID)
}

func (o *Organization) listCreations(in input) (object, *Fault) {
	wanted := func(c *creation) bool { return len(in.States) == 0 || slices.Contains(in.States, c.State) }
	return page(o, in, "CreateAccountStatuses", o.creations, wanted, (*creation).wire)
}

// Creations returns every accepted request, oldest first. It shows a repeated one,
// which leaves no trace in a Snapshot.
func (o *Organization) Creations() []Creation {
	o.lock()
	defer o.mu.Unlock()
	var all []Creation
	for _, c := range o.creations {
		all = append(all, c.Creation)
	}
	return all
}
