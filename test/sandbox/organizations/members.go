package organizations

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// Account is a member, as a test sees it.
type Account struct {
	ID, Name, Email string
	OU              string // Such as "Workloads/Prod"; empty for the root.
	State           types.AccountState
	Tags            map[string]string
}

func (n *node) view() Account {
	return Account{ID: n.id, Name: n.name, Email: n.email, OU: n.parent.path(), State: n.state, Tags: n.tags.view()}
}

// AddAccount adds an account that exists already, and the OUs above it. It needs an
// id or an email: the other follows, the name defaults to the id, the state to ACTIVE.
func (o *Organization) AddAccount(a Account) error {
	o.lock()
	defer o.mu.Unlock()
	a.ID = cmp.Or(a.ID, AccountID(a.Email))
	a.Name, a.Email = cmp.Or(a.Name, a.ID), cmp.Or(a.Email, a.ID+"@example.com")
	if o.byID[a.ID] != nil || o.hasEmail(a.Email) {
		return fmt.Errorf("the organization already has account %s or email %s", a.ID, a.Email)
	}
	parent := o.byID[RootID]
	for name := range strings.FieldsFuncSeq(a.OU, func(r rune) bool { return r == '/' }) {
		ou := o.byID[ouID(parent, name)]
		if ou == nil {
			ou = o.addOU(parent, name, nil)
		}
		parent = ou
	}
	o.addAccount(parent, a)
	return nil
}

// SetState changes an account's state, as AWS or its owner might.
func (o *Organization) SetState(id string, state types.AccountState) error {
	o.lock()
	defer o.mu.Unlock()
	n := o.account(id)
	if n == nil {
		return fmt.Errorf("the organization has no account %s", id)
	}
	n.state, n.closes = state, time.Time{}
	return nil
}

// Account returns the member with an id. One that is still being created is none.
func (o *Organization) Account(id string) (Account, bool) {
	o.lock()
	defer o.mu.Unlock()
	if n := o.account(id); n != nil {
		return n.view(), true
	}
	return Account{}, false
}

// Usable reports whether the account's state lets anyone in.
func (a Account) Usable() bool {
	return a.State == types.AccountStateActive || a.State == types.AccountStatePendingClosure
}

// AccessRole returns the role that CreateAccount made in an account, once
// Settings.RoleDelay has passed. An account from AddAccount has none.
func (o *Organization) AccessRole(id string) (name string, ready bool) {
	o.lock()
	defer o.mu.Unlock()
	if n := o.account(id); n != nil && n.accessRole != "" && o.due(n.roleReady) {
		return n.accessRole, true
	}
	return "", false
}
