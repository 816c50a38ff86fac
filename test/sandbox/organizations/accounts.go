package organizations

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// wireAccount leaves out Status, which AWS retires in favour of State.
func (n *node) wireAccount() object {
	method := types.AccountJoinedMethodInvited
	if n.accessRole != "" {
		method = types.AccountJoinedMethodCreated
	}
	return object{
		"Id": n.id, "Arn": n.arn(), "Name": n.name, "Email": n.email, "State": n.state,
		"JoinedMethod": method, "JoinedTimestamp": timestamp(n.joined), "Paths": []string{n.idPath()},
	}
}

func (o *Organization) addAccount(parent *node, a Account) *node {
	return o.add(&node{
		kind: types.TargetTypeAccount, id: a.ID, name: a.Name, parent: parent, tags: maps.Clone(a.Tags),
		email: a.Email, state: cmp.Or(a.State, types.AccountStateActive), joined: o.now,
	})
}

// account returns the account with an id, or nil.
func (o *Organization) account(id string) *node {
	if n := o.byID[id]; n != nil && n.isAccount() {
		return n
	}
	return nil
}

func (o *Organization) hasEmail(email string) bool {
	return slices.ContainsFunc(o.nodes, func(n *node) bool { return n.isAccount() && strings.EqualFold(n.email, email) })
}

func count[T any](all []T, matches func(T) bool) (n int) {
	for _, item := range all {
		if matches(item) {
			n++
		}
	}
	return n
}

func (o *Organization) describeAccount(in input) (object, *Fault) {
	account := o.account(in.AccountID)
	if account == nil {
		return nil, notFound("Account", in.AccountID)
	}
	return object{"Account": account.wireAccount()}, nil
}

func (o *Organization) listAccounts(in input) (object, *Fault) {
	return page(o, in, "Accounts", o.nodes, (*node).isAccount, (*node).wireAccount)
}

func (o *Organization) listAccountsForParent(in input) (object, *Fault) {
	parent := o.container(in.ParentID)
	if parent == nil {
		return nil, notFound("Parent", in.ParentID)
	}
	return page(o, in, "Accounts", o.nodes, func(n *node) bool { return n.isAccount() && n.parent == parent }, (*node).wireAccount)
}

func (o *Organization) moveAccount(in input) (object, *Fault) {
	account, from, to := o.account(in.AccountID), o.container(in.SourceParentID), o.container(in.DestinationParentID)
	switch {
	case account == nil:
		return nil, notFound("Account", in.AccountID)
	case from == nil:
		return nil, notFound("SourceParent", in.SourceParentID)
	case to == nil:
		return nil, notFound("DestinationParent", in.DestinationParentID)
	case account.parent == to:
		return nil, refuse("DuplicateAccountException", "That account is already present in the specified destination.")
	case account.parent != from:
		return nil, notFound("Account", in.AccountID+" in "+from.id)
	}
	account.parent = to
	return object{}, nil
}

func (n *node) isClosing() bool { return n.state == types.AccountStatePendingClosure }

func (o *Organization) closeAccount(in input) (object, *Fault) {
	account := o.account(in.AccountID)
	switch {
	case account == nil:
		return nil, notFound("Account", in.AccountID)
	case account.id == ManagementAccount:
		return nil, violation(types.ConstraintViolationExceptionReasonCannotCloseManagementAccount, "You attempted to close the management account.")
	case account.state == types.AccountStateClosed:
		return nil, refuse("AccountAlreadyClosedException", "You attempted to close an account that is already closed.")
	case account.state != types.AccountStateActive:
		return nil, refuse("ConflictException", "The request conflicts with the current state of the account.")
	case count(o.nodes, (*node).isClosing) >= MaxClosuresInProgress:
		return nil, violation(types.ConstraintViolationExceptionReasonCloseAccountRequestsLimitExceeded, "You attempted to exceed the number of accounts that you can close at a time.")
	}
	account.state, account.closes = types.AccountStatePendingClosure, o.now.Add(o.settings.ClosureTime)
	return object{}, nil
}

func (o *Organization) finishClosures() {
	for _, n := range o.nodes {
		if !n.closes.IsZero() && o.due(n.closes) {
			n.state, n.closes = types.AccountStateClosed, time.Time{}
		}
	}
}
